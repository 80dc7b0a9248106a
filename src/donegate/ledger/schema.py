"""The ledger's tables. A released step is never edited: add one to the end of the list."""

from __future__ import annotations

import sqlite3

from donegate.errors import GateError

MIGRATIONS = [
    """
    CREATE TABLE entries (
        arrival INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        request TEXT NOT NULL,
        checkout TEXT NOT NULL,
        body TEXT NOT NULL
    );
    CREATE INDEX entries_of_request ON entries (request);
    CREATE INDEX entries_of_checkout ON entries (checkout);
    CREATE TABLE requests (
        id TEXT PRIMARY KEY,
        checkout TEXT NOT NULL,
        outcome TEXT NOT NULL,
        decided INTEGER NOT NULL
    );
    CREATE INDEX requests_of_checkout ON requests (checkout, outcome = 'skipped', decided);
    """,
]


class NewerLedgerError(GateError):
    """Its format is one that this version does not know."""


def migrate(db: sqlite3.Connection, file: str) -> None:
    """Each step commits together with its number, so a crash leaves a whole version."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise NewerLedgerError(
            f"{file} was written by a newer donegate (format {version}; this one reads up to "
            f"{len(MIGRATIONS)}). Upgrade donegate. The file is untouched, and new decisions "
            "wait beside it."
        )
    for number, step in enumerate(MIGRATIONS[version:], version + 1):
        db.executescript(f"BEGIN; {step}; PRAGMA user_version = {number}; COMMIT")
