"""Opening the ledger: one process at a time, migrated, and with the inbox folded in."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from donegate import state
from donegate.errors import GateError
from donegate.ledger import damage, fold, schema

T = TypeVar("T")

PATIENCE = 120  # seconds to wait for another process


def file() -> str:
    return state.path("ledger.db")


def use(work: Callable[[sqlite3.Connection], T], *, in_hook: bool = False) -> T:
    """Run `work` on the ledger. If that shows the file to be corrupt, run it on a rebuilt one.

    A hook does not wait for the lock, print or rebuild, and folds in one batch at most.
    """
    with state.Lock(state.path("ledger.lock"), 0 if in_hook else PATIENCE):
        try:
            try:
                return _run(work, in_hook)
            except (sqlite3.DatabaseError, fold.DamagedEntryError) as error:
                if in_hook or not _shows_corruption(error):
                    raise
                _replace(error)
                return _run(work, in_hook)
        except sqlite3.DatabaseError as error:
            raise GateError(f"the ledger {file()} cannot be used: {error}") from error
        finally:
            if not in_hook:
                damage.mention()


def _run(work: Callable[[sqlite3.Connection], T], in_hook: bool) -> T:
    if not os.path.exists(file()):
        state.write(file(), b"")  # SQLite would make it readable by everyone
    with closing(sqlite3.connect(file(), timeout=0 if in_hook else PATIENCE)) as db:
        schema.migrate(db, file())
        fold.fold_inbox(db, most=fold.BATCH if in_hook else None)
        return work(db)


def _replace(error: Exception) -> None:
    from donegate.ledger import salvage

    new = f"{file()}.new"
    saved = salvage.rebuild(file(), new)
    damage.set_aside(file(), f"{error}; {saved:,} of its decisions were saved")
    os.replace(new, file())


def _shows_corruption(error: Exception) -> bool:
    if isinstance(error, fold.DamagedEntryError) or str(error).startswith("Could not decode"):
        return True
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
