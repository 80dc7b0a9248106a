"""Which requests a report is about, and asking a ledger for their rows."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from donegate.errors import UsageError
from donegate.ledger import codec

# Runs SQL with ? for each value, on the local ledger or on a team's.
Query = Callable[[str, Sequence[Any]], list[Any]]

_SPAN = re.compile(r"(\d+(?:\.\d+)?)\s*([a-z]*)(?:\s+ago)?")
_UNITS = {
    name: seconds
    for seconds, names in {
        1: "s sec second",
        60: "min minute",
        3600: "h hour",
        86400: "d day",
        7 * 86400: "w week",
        30 * 86400: "mo month",
        365 * 86400: "y year",
    }.items()
    for name in names.split()
}
_DAYS_BACK = {"today": 0, "yesterday": 1}


@dataclass(frozen=True)
class Scope:
    repository: str | None = None  # None: all of them
    since: int | None = None
    until: int | None = None  # the first second that is left out


@dataclass(frozen=True)
class Source:
    query: Query
    scope: Scope

    def select(
        self, columns: str, table: str, rest: str = "", *, agents: bool = True
    ) -> list[dict[str, Any]]:
        """The rows in scope, from agents' requests or else from those of `donegate verify`.

        `rest` continues the WHERE clause. A column is named by its last word.
        """
        repository = self.scope.repository and codec.storable(self.scope.repository)
        bounds = {
            "repository = ?": repository,
            "started >= ?": self.scope.since,
            "started < ?": self.scope.until,
            "client <> ?" if agents else "client = ?": "",
        }
        given = {test: value for test, value in bounds.items() if value is not None}
        sql = f"SELECT {columns} FROM {table} WHERE {' AND '.join(given)} {rest}"
        names = [column.split()[-1] for column in columns.split(",")]
        return [dict(zip(names, row, strict=True)) for row in self.query(sql, [*given.values()])]


def moment(text: str, *, end: bool = False) -> int:
    """Seconds since the epoch. With `end`, a day stands for its end rather than its start."""
    words = text.strip().lower()
    if span := _SPAN.fullmatch(words):
        unit = span[2] or ("d" if len(span[1]) < 4 else "")  # 2026 is no count of days
        if seconds := _UNITS.get(unit) or _UNITS.get(unit.removesuffix("s")):
            return int(max(time.time() - float(span[1]) * seconds, 0))
    try:
        day = _day(words)
        if day is None:
            return int(datetime.fromisoformat(text.strip()).timestamp())
        return int(datetime.combine(day + timedelta(days=end), datetime.min.time()).timestamp())
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"{text!r} is no time that I can read. Give a span back from now (45min, 12h, 7d, 4w, "
            "6mo), a day (2026-03-31, today, yesterday) or a moment (2026-03-31T14:00)."
        ) from None


def _day(words: str) -> date | None:
    if words in _DAYS_BACK:
        return date.today() - timedelta(days=_DAYS_BACK[words])
    try:
        return date.fromisoformat(words)
    except ValueError:
        return None
