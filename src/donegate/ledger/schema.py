"""The ledger's tables. A released step is never edited: add one to the end of the list."""

from __future__ import annotations

import sqlite3

from donegate.errors import GateError

# What `facts` derives from the entries. A team's database has the same tables, so this is
# written in what SQLite and PostgreSQL have in common. Each table repeats the columns that a
# report selects by (repository, started, client): joining would take longer than counting.
FACTS_1 = """
    CREATE TABLE requests (
        request TEXT PRIMARY KEY, repository TEXT, started BIGINT, client TEXT,
        outcome TEXT, blocks INTEGER, unconfirmed INTEGER,
        check_runs INTEGER, proof_runs INTEGER, cache_hits INTEGER,
        gate_seconds DOUBLE PRECISION, saved_seconds DOUBLE PRECISION,
        branch TEXT, summary TEXT, prompt TEXT
    );
    CREATE TABLE checks (
        repository TEXT, name TEXT, request TEXT, started BIGINT, client TEXT,
        runs INTEGER, failures INTEGER, flaky INTEGER, cache_hits INTEGER,
        seconds DOUBLE PRECISION, slowest DOUBLE PRECISION, saved_seconds DOUBLE PRECISION,
        PRIMARY KEY (repository, name, request)
    ) WITHOUT ROWID;
    CREATE TABLE catches (
        request TEXT, repository TEXT, started BIGINT, client TEXT,
        cause TEXT, subject TEXT, fate TEXT, stops INTEGER,
        branch TEXT, snapshot TEXT, changed TEXT, detail TEXT
    );
    CREATE TABLE flags (
        request TEXT, repository TEXT, started BIGINT, client TEXT,
        kind TEXT, id TEXT, fate TEXT, path TEXT, line INTEGER, message TEXT, judgment TEXT
    );
    CREATE INDEX requests_by_time ON requests (started);
    CREATE INDEX catches_by_time ON catches (started);
    CREATE INDEX checks_of_request ON checks (request);
    CREATE INDEX catches_of_request ON catches (request);
    CREATE INDEX flags_of_request ON flags (request)
"""

MIGRATIONS = [
    f"""
    CREATE TABLE entries (
        arrival INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
        request TEXT, checkout TEXT, repository TEXT,
        time DOUBLE PRECISION, long_text INTEGER, body TEXT
    );
    CREATE INDEX entries_of_request ON entries (request);
    CREATE INDEX entries_of_checkout ON entries (checkout);
    CREATE INDEX entries_of_repository ON entries (repository);
    CREATE INDEX entries_to_shorten ON entries (checkout, time, long_text) WHERE long_text > 0;
    CREATE TABLE standings (
        request TEXT PRIMARY KEY, checkout TEXT, skipped INTEGER, arrival INTEGER
    ) WITHOUT ROWID;
    CREATE INDEX standings_of_checkout ON standings (checkout, skipped, arrival);
    {FACTS_1}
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
