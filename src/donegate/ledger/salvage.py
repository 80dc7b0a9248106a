"""A new ledger from whatever can still be read of a corrupt one."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from donegate import state
from donegate.ledger import fold, schema
from donegate.ledger.entry import Entry

_LONGEST_JUMP = 2**32


def rebuild(corrupt: str, new: str) -> int:
    """Returns how many entries were saved. The corrupt file is only read."""
    state.remove(f"{new}-journal")
    state.write(new, b"")
    with closing(sqlite3.connect(new)) as db:
        schema.migrate(db, new)
        entries = _readable(corrupt)
        while batch := list(islice(entries, fold.BATCH)):
            fold.add(db, batch)
        # A later verdict may be among the lost ones, so none of these may pass for the latest.
        with db:
            db.execute("DELETE FROM standings")
        return int(db.execute("SELECT count(*) FROM entries").fetchone()[0])


def _readable(file: str) -> Iterator[Entry]:
    """In their order of arrival. At a bad page it jumps ahead, further each time."""
    sql = "SELECT arrival, CAST(body AS BLOB) FROM entries WHERE arrival > ? ORDER BY 1 LIMIT 1"
    arrival, jump = 0, 1
    with closing(sqlite3.connect(f"{Path(file).as_uri()}?mode=ro", uri=True)) as db:
        with suppress(sqlite3.DatabaseError):
            db.execute("PRAGMA writable_schema = ON")  # or SQLite refuses a file that is cut short
        while jump < _LONGEST_JUMP:
            try:
                row = db.execute(sql, (arrival,)).fetchone()
            except sqlite3.DatabaseError:
                arrival, jump = arrival + jump, jump * 2
                continue
            if row is None:
                return
            arrival, jump = max(row[0], arrival + 1), 1
            with suppress(fold.DamagedEntryError):
                yield fold.parse(row[1] or b"")
