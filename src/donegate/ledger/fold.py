"""Moving entries from the inbox into the database."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from typing import Any

from donegate import fastjson, state
from donegate.errors import GateError
from donegate.ledger import codec, damage, facts, inbox, texts
from donegate.ledger.entry import EXIT_CODES, Entry, Verdict

BATCH = 500  # entries to a transaction


class DamagedEntryError(GateError):
    """In the inbox, the file is at fault; in the database, the database is."""


def fold_inbox(db: sqlite3.Connection, most: int | None = None) -> None:
    """The caller holds the ledger's lock. A file goes only after the commit that holds it."""
    waiting = inbox.waiting()
    if not waiting:
        return
    outlines = {str(line.get("id")): line for line in state.entries(inbox.arrivals_file())}
    places = {entry_id: place for place, entry_id in enumerate(outlines)}
    # An entry with no line was posted while the last fold ran, so before all that have one.
    waiting.sort(key=lambda entry_id: (places.get(entry_id, -1), entry_id))
    taken = waiting[:most]
    for start in range(0, len(taken), BATCH):
        batch = taken[start : start + BATCH]
        entries, faults = [], {}
        for entry_id in batch:
            try:
                entries.append(parse(state.read(inbox.file_of(entry_id))))
            except (DamagedEntryError, IsADirectoryError) as fault:
                faults[entry_id] = fault
                entries += _stand_in(outlines.get(entry_id))
        add(db, entries)
        for entry_id in batch:
            if entry_id in faults:
                damage.set_aside(inbox.file_of(entry_id), faults[entry_id])
            else:
                state.remove(inbox.file_of(entry_id))
    if taken == waiting:
        state.remove(inbox.arrivals_file())


def parse(body: str | bytes) -> Entry:
    """Raises DamagedEntryError."""
    try:
        entry = codec.decode(
            Entry, fastjson.loads(body if isinstance(body, str) else body.decode())
        )
    except (ValueError, RecursionError) as fault:
        raise DamagedEntryError(f"an entry cannot be read: {fault}") from fault
    if entry.verdict and entry.verdict.outcome not in EXIT_CODES:
        raise DamagedEntryError(f"{entry.verdict.outcome!r} is no outcome")
    return entry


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
        new = {entry.id: entry.request.id for entry in entries if _insert(db, entry)}
        touched = dict.fromkeys(new.values())
        requests = [entries_of(db, codec.storable(request)) for request in touched]
        facts.store(db.executemany, requests)
        for entry in map(facts.deciding, requests):
            if entry and entry.verdict and entry.id in new:
                db.execute(
                    "REPLACE INTO standings SELECT request, checkout, ?, arrival FROM entries "
                    "WHERE id = ?",
                    (entry.verdict.outcome == "skipped", codec.storable(entry.id)),
                )


def entries_of(db: sqlite3.Connection, request: str) -> list[Entry]:
    bodies = db.execute("SELECT body FROM entries WHERE request = ?", (request,))
    return facts.in_order(parse(body) for (body,) in bodies)


def _insert(db: sqlite3.Connection, entry: Entry) -> bool:
    request = entry.request
    keys = map(codec.storable, (entry.id, request.id, request.checkout, request.repository))
    added = db.execute(
        "INSERT OR IGNORE INTO entries (id, request, checkout, repository, time, long_text, body) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        (*keys, entry.time, texts.long_text(entry), fastjson.dumps(entry)),
    )
    return added.rowcount > 0
