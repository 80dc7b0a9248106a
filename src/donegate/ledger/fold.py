"""Moving entries from the inbox into the database."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from typing import Any

from donegate import fastjson, state
from donegate.ledger import codec, damage, inbox
from donegate.ledger.entry import Entry, Verdict

BATCH = 500  # entries to a transaction


def fold_inbox(db: sqlite3.Connection) -> None:
    """The caller holds the ledger's lock. A file goes only after the commit that holds it."""
    waiting = inbox.waiting()
    if not waiting:
        return
    outlines = {str(line.get("id")): line for line in state.entries(inbox.arrivals_file())}
    places = {entry_id: place for place, entry_id in enumerate(outlines)}
    # An entry with no line was posted while the last fold ran, so before all that have one.
    waiting.sort(key=lambda entry_id: (places.get(entry_id, -1), entry_id))
    for start in range(0, len(waiting), BATCH):
        batch = waiting[start : start + BATCH]
        entries, faults = [], {}
        for entry_id in batch:
            try:
                entries.append(parse(state.read(inbox.file_of(entry_id)).decode()))
            except (ValueError, RecursionError, IsADirectoryError) as fault:
                faults[entry_id] = fault
                entries += _stand_in(outlines.get(entry_id))
        add(db, entries)
        for entry_id in batch:
            if entry_id in faults:
                damage.set_aside(inbox.file_of(entry_id), faults[entry_id])
            else:
                state.remove(inbox.file_of(entry_id))
    state.remove(inbox.arrivals_file())


def parse(body: str) -> Entry:
    return codec.decode(Entry, fastjson.loads(body))


def _stand_in(outline: dict[str, Any] | None) -> list[Entry]:
    """Without this, the verdict before a damaged one would pass for the latest."""
    try:
        entry = codec.decode(Entry, outline)
    except ValueError:
        return []
    reason = f"the record of this decision was damaged; it is kept in {damage.folder()}"
    verdict = Verdict(outcome="broken", summary=reason)
    return [entry.replace(decision="broken", reason=reason, verdict=verdict)]


def add(db: sqlite3.Connection, entries: Iterable[Entry]) -> None:
    """One transaction. An entry that is there already changes nothing."""
    with db:
        touched = {entry.request.id: None for entry in entries if _insert(db, entry)}
        for request_id in touched:
            _summarise(db, request_id)


def _insert(db: sqlite3.Connection, entry: Entry) -> bool:
    keys = map(codec.storable, (entry.id, entry.request.id, entry.request.checkout))
    added = db.execute(
        "INSERT OR IGNORE INTO entries (id, request, checkout, body) VALUES (?, ?, ?, ?)",
        (*keys, fastjson.dumps(entry)),
    )
    return added.rowcount > 0


def _summarise(db: sqlite3.Connection, request_id: str) -> None:
    rows = db.execute("SELECT arrival, body FROM entries WHERE request = ?", (request_id,))
    entries = [(arrival, parse(body)) for arrival, body in rows]
    finals = [
        (e.sequence, arrival, e.verdict, e) for arrival, e in entries if e.final and e.verdict
    ]
    if finals:
        _, arrival, verdict, entry = max(finals, key=lambda final: final[:2])
        db.execute(
            "REPLACE INTO requests VALUES (?, ?, ?, ?)",
            (request_id, codec.storable(entry.request.checkout), verdict.outcome, arrival),
        )
