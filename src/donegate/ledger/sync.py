"""Pushing the ledger to a team's database, a batch of whole requests to a transaction.

How far a ledger has come is kept on the server, in that same transaction. So a cut connection
loses nothing and repeats nothing, and a new or restored server is filled from the start.
"""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable
from functools import partial

from donegate import fastjson, state
from donegate.ledger import codec, database, facts, fold, team, texts
from donegate.ledger.entry import Entry

BATCH = 500  # entries
RECONNECTS = 3  # in a row, with no batch pushed in between


class Push:
    def __init__(self, name_of: Callable[[str], str], with_text: bool, again: bool) -> None:
        """`name_of` turns a repository's path into the name that all machines know it by."""
        self._name_of, self._with_text, self._again = name_of, with_text, again
        self.requests: set[str] = set()
        self._restarted: set[str] = set()
        self._batches = 0

    def run(self, url: str | None, repository: str | None) -> None:
        """With no `repository`, all of them."""
        cuts: list[int] = []
        while True:
            try:
                with team.connect(url) as server:
                    return self._push(server, repository)
            except team.ConnectionLostError as error:
                cuts.append(self._batches)
                if cuts.count(self._batches) > RECONNECTS:
                    raise team.ConnectionLostError(
                        f"{error}. Nothing is lost: `donegate sync` goes on where it stopped."
                    ) from None
                time.sleep(0.2 * cuts.count(self._batches))

    def _push(self, server: team.Team, only: str | None) -> None:
        server.migrate()
        # The first entry's id names this ledger, and any copy of it.
        for repository, first in database.use(_first_entries):
            if only is None or codec.storable(only) == repository:
                self._push_repository(server, repository, first)

    def _push_repository(self, server: team.Team, repository: str, first: str) -> None:
        ledger = state.digest(first, state.home())
        if self._again and ledger not in self._restarted:
            with server.writing(first):
                server.execute_many("DELETE FROM progress WHERE ledger = ?", [[ledger]])
            self._restarted.add(ledger)
        while True:
            with server.writing(first):
                pushed = self._push_batch(server, repository, ledger)
            if not pushed:
                return
            self.requests.update(pushed)
            self._batches += 1

    def _push_batch(self, server: team.Team, repository: str, ledger: str) -> list[str]:
        # What went with its text need not go again without it.
        marks = server.query(
            "SELECT arrival, entry FROM progress WHERE ledger = ? AND with_text >= ?",
            [ledger, self._with_text],
        )
        mark, local = database.use(partial(_next_batch, repository, marks))
        if not local:
            return []
        requests = [[self._shared(entry) for entry in entries] for entries in local]
        server.execute_many(
            "INSERT INTO entries VALUES (?, ?, ?) "
            "ON CONFLICT (request, id) DO UPDATE SET body = excluded.body",
            [
                [codec.storable(entry.request.id), codec.storable(entry.id), fastjson.dumps(entry)]
                for entries in requests
                for entry in entries
            ],
        )
        facts.store(server.execute_many, requests)
        server.execute_many(
            "INSERT INTO progress VALUES (?, ?, ?, ?) ON CONFLICT (ledger, with_text) "
            "DO UPDATE SET arrival = excluded.arrival, entry = excluded.entry",
            [[ledger, self._with_text, *mark]],
        )
        return [entries[0].request.id for entries in requests]

    def _shared(self, entry: Entry) -> Entry:
        return texts.for_team(entry, self._name_of(entry.request.repository), self._with_text)


def _first_entries(db: sqlite3.Connection) -> list[tuple[str, str]]:
    firsts = "SELECT min(arrival) FROM entries GROUP BY repository"
    return db.execute(f"SELECT repository, id FROM entries WHERE arrival IN ({firsts})").fetchall()


def _id_at(arrival: int, db: sqlite3.Connection) -> str | None:
    row = db.execute("SELECT id FROM entries WHERE arrival = ?", (arrival,)).fetchone()
    return row[0] if row else None


def _next_batch(
    repository: str, marks: list[tuple[int, str]], db: sqlite3.Connection
) -> tuple[tuple[int, str], list[list[Entry]]]:
    """The new mark, and each request with an entry before it that the server lacks.

    A mark that names another entry than ours was left by a copy of this ledger, and is ignored.
    """
    start = max((arrival for arrival, entry in marks if _id_at(arrival, db) == entry), default=0)
    new = db.execute(
        "SELECT arrival, id, request FROM entries WHERE repository = ? AND arrival > ? "
        "ORDER BY arrival LIMIT ?",
        (repository, start, BATCH),
    ).fetchall()
    requests = dict.fromkeys(request for _, _, request in new)
    return new[-1][:2] if new else (start, ""), [fold.entries_of(db, each) for each in requests]
