"""A report's rows as CSV: all that are in scope, oldest first."""

from __future__ import annotations

import csv
import io
import re
import time

from donegate.report import figures
from donegate.report.scope import Source

_COLUMNS = {
    "requests": "request, repository, started, client, branch, outcome, blocks, unconfirmed, "
    "check_runs, proof_runs, cache_hits, gate_seconds, saved_seconds, summary, prompt",
    "catches": figures.CATCH_COLUMNS,
    "flags": figures.FLAG_COLUMNS,
    "checks": "request, repository, started, name, runs, failures, flaky, cache_hits, seconds, "
    "slowest, saved_seconds",
}
# Where a cell could start: a spreadsheet may be set to split at semicolons or tabs, and then
# does not honour our quotes.
_FORMULA = re.compile(r'[;\t\n](?=[ "]*[-=+@－＝＋＠\t])')


def render(source: Source, table: str) -> str:
    rest = "AND outcome <> '' " * (table == "requests") + "ORDER BY started, request"
    names = _COLUMNS[table].split(", ")
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(names)
    for row in source.select(_COLUMNS[table], table, rest):
        row["started"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(row["started"]))
        writer.writerow(map(_cell, row.values()))
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return _FORMULA.sub(_disarm, "\n" + value.replace("\r", "\n"))[1:]
    return round(value, 3) if isinstance(value, float) else value


def _disarm(start: re.Match[str]) -> str:
    return f"{start[0]}'"
