"""A team's PostgreSQL database: connecting to it, and its tables."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from donegate.errors import GateError, UsageError
from donegate.ledger import schema

if TYPE_CHECKING:
    import psycopg

URL_VARIABLE = "DONEGATE_TEAM_URL"

MIGRATIONS = [
    f"""
    CREATE TABLE entries (request TEXT, id TEXT, body TEXT, PRIMARY KEY (request, id));
    CREATE TABLE progress (
        ledger TEXT, with_text BOOLEAN, arrival BIGINT, entry TEXT,
        PRIMARY KEY (ledger, with_text)
    );
    {schema.FACTS_1.replace(" WITHOUT ROWID", "")}
    """,
]

# So that a dead network is noticed in about half a minute. The URL may set others.
_TIMEOUTS = {
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


class ConnectionLostError(GateError):
    """The server was reached, and then no more."""


class Team:
    """Takes the SQL that the local ledger takes."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def query(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        return self._connection.execute(sql.replace("?", "%s"), values).fetchall()

    def execute_many(self, sql: str, rows: list[Sequence[Any]]) -> None:
        self._connection.cursor().executemany(sql.replace("?", "%s"), rows)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """All that is read inside is from one moment, however many machines are pushing."""
        with self._transaction("ISOLATION LEVEL REPEATABLE READ READ ONLY"):
            if self._version() < len(MIGRATIONS):
                raise GateError("the team database is not set up yet: run `donegate sync` first")
            yield

    @contextmanager
    def writing(self, lock: str) -> Iterator[None]:
        """One transaction, and the only one under this `lock`."""
        with self._transaction("ISOLATION LEVEL READ COMMITTED"):
            self.query("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", [f"donegate {lock}"])
            yield

    def migrate(self) -> None:
        with self.writing("format"):
            version = self._version()
            if version == 0:
                # An owner may have made the schema for a role that cannot make one itself.
                if not self.query("SELECT 1 FROM pg_namespace WHERE nspname = 'donegate'"):
                    self._connection.execute("CREATE SCHEMA donegate")
                self._connection.execute("CREATE TABLE format (version INTEGER PRIMARY KEY)")
            for number, step in enumerate(MIGRATIONS[version:], version + 1):
                self._connection.execute(f"{step}; INSERT INTO format VALUES ({number})")

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        # The settings are the transaction's, not the session's, so a pooler may sit in between.
        # The timeout frees the lock of a machine that vanished.
        with self._connection.transaction():
            self._connection.execute(
                f"SET TRANSACTION {mode}; SET LOCAL search_path = donegate; "
                "SET LOCAL idle_in_transaction_session_timeout = '3min'"
            )
            yield

    def _version(self) -> int:
        # A query sees a table that was made while we waited for the lock; to_regclass may not.
        if not self.query(
            "SELECT 1 FROM pg_tables WHERE schemaname = 'donegate' AND tablename = 'format'"
        ):
            return 0
        version: int = self.query("SELECT coalesce(max(version), 0) FROM donegate.format")[0][0]
        if version > len(MIGRATIONS):
            raise schema.NewerLedgerError(
                f"the team database was written by a newer donegate (format {version}; this one "
                f"reads up to {len(MIGRATIONS)}). Upgrade donegate."
            )
        return version


@contextmanager
def connect(url: str | None) -> Iterator[Team]:
    """With no `url`, the one in the environment. No error that leaves here holds its password."""
    url = (url or os.environ.get(URL_VARIABLE, "")).strip()
    if not url:
        raise UsageError(f"name the team's database: set {URL_VARIABLE}, or pass --url")
    try:
        import psycopg
    except ImportError as error:
        raise GateError(
            "a team ledger needs the extra `team`; in your clone of donegate, install it again as "
            "before, with '.[team]' in place of '.', as in: uv tool install '.[team]'"
        ) from error
    options = _options(url)
    connection = None
    try:
        connection = psycopg.connect(
            **options, autocommit=True, prepare_threshold=None, client_encoding="utf8"
        )
        yield Team(connection)
    except psycopg.Error as error:
        said = " ".join(str(error).split())
        if password := options.get("password"):
            said = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", said)
        if connection and connection.broken:
            raise ConnectionLostError(f"the team database's connection was cut: {said}") from None
        raise GateError(f"the team database cannot be used: {said}") from None
    finally:
        if connection:
            connection.close()


def _options(url: str) -> dict[str, Any]:
    """libpq quotes a URL that it cannot read, and takes the tail of a password with a bare @ or
    / for the host, port or database, which it then names in its errors. So neither is shown.
    """
    import psycopg

    unreadable = UsageError(
        "the team database's URL cannot be read (it is not shown: it may hold a password). "
        "Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with @ / % in the password "
        "as %40 %2F %25."
    )
    try:
        options: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise unreadable from None
    host, port, name = (options.get(key, "") for key in ("host", "port", "dbname"))
    if "@" in name or ("@" in host and host[0] != "/") or port.strip("0123456789,"):
        raise unreadable
    options.pop("client_encoding", None)
    return _TIMEOUTS | options
