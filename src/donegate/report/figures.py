"""The figures of a report. `report --json` prints what `gather` returns."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from donegate.ledger.entry import CAUSES
from donegate.ledger.facts import Row
from donegate.ledger.fates import FATES
from donegate.report.scope import Source

OUTCOMES = ("verified", "review", "unverified", "broken", "skipped")
NEWEST_FIRST = "ORDER BY started DESC, request DESC"
CATCH_COLUMNS = (
    "request, repository, started, cause, subject, fate, stops, branch, snapshot, changed, detail"
)
FLAG_COLUMNS = "request, repository, started, kind, id, fate, path, line, message, judgment"

_COUNTS = ("blocks", "check_runs", "proof_runs", "cache_hits")
_SECONDS = ("gate_seconds", "saved_seconds")
_QUARTER_HOUR = 900  # every time zone's days start on one


def gather(source: Source, limit: int) -> dict[str, Any]:
    """The figures are over the whole scope. `limit` bounds only the lists of the latest."""
    groups = _request_groups(source, agents=True)
    causes = _fates(source, "catches", "cause")
    totals = {cause: causes.get(cause, dict.fromkeys(FATES, 0)) for cause in (*CAUSES, *causes)}
    catches = source.select(CATCH_COLUMNS, "catches", _latest("cause, subject", limit))
    return {
        **_totals(groups),
        "unconfirmed": {cause: sum(fates.values()) for cause, fates in totals.items()},
        "unconfirmed_fates": totals,
        "flag_fates": _fates(source, "flags", "kind"),
        "checks": checks(source),
        "days": _days(source),
        "repositories": _repositories(groups),
        "outside_requests": _totals(_request_groups(source, agents=False)),
        "latest_catches": [row | {"changed": row["changed"].splitlines()} for row in catches],
        "latest_flags": source.select(FLAG_COLUMNS, "flags", _latest("id, kind", limit)),
        "scope": asdict(source.scope),
    }


def checks(source: Source) -> list[Row]:
    """The costliest first."""
    sums = _sums("runs", "failures", "flaky", "cache_hits", "seconds", "saved_seconds")
    columns = f"repository, name, {sums}, max(slowest) AS slowest"
    rows = source.select(columns, "checks", "GROUP BY repository, name")
    for row in rows:
        row["mean_seconds"] = row["seconds"] / max(row["runs"], 1)
        for name in ("seconds", "saved_seconds", "slowest", "mean_seconds"):
            row[name] = round(row[name], 3)
    return sorted(rows, key=lambda row: (-row["seconds"], row["repository"], row["name"]))


def _latest(ties: str, limit: int) -> str:
    return f"{NEWEST_FIRST}, {ties} LIMIT {limit:d}"


def _sums(*names: str) -> str:
    return ", ".join(f"sum({name}) AS {name}" for name in names)


def _request_groups(source: Source, agents: bool) -> list[Row]:
    columns = f"repository, outcome, count(*) AS n, {_sums('unconfirmed', *_COUNTS, *_SECONDS)}"
    return source.select(columns, "requests", "GROUP BY repository, outcome", agents=agents)


def _outcomes(groups: Iterable[Row]) -> dict[str, int]:
    counts = Counter(dict.fromkeys(OUTCOMES, 0))
    for group in groups:
        if group["outcome"]:
            counts[group["outcome"]] += group["n"]
    return dict(counts)


def _totals(groups: list[Row]) -> dict[str, Any]:
    outcomes = _outcomes(groups)
    counts = {name: sum(group[name] for group in groups) for name in _COUNTS}
    return {
        "requests": sum(outcomes.values()),
        "outcomes": outcomes,
        "runs": counts["check_runs"] + counts["proof_runs"],
        **counts,
        **{name: round(sum(group[name] for group in groups), 3) for name in _SECONDS},
    }


def _repositories(groups: list[Row]) -> list[Row]:
    by_name = defaultdict(list)
    for group in groups:
        by_name[group["repository"]].append(group)
    rows = [
        {"repository": name, "unconfirmed": sum(g["unconfirmed"] for g in own), **_totals(own)}
        for name, own in by_name.items()
    ]
    return sorted(rows, key=lambda row: (-row["requests"], row["repository"]))


def _fates(source: Source, table: str, key: str) -> dict[str, dict[str, int]]:
    """The most frequent first."""
    found: dict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys(FATES, 0))
    for row in source.select(f"{key}, fate, count(*) AS n", table, f"GROUP BY {key}, fate"):
        found[row[key]][row["fate"]] = row["n"]
    return dict(sorted(found.items(), key=lambda item: (-sum(item[1].values()), item[0])))


def _days(source: Source) -> dict[str, dict[str, int]]:
    """The outcomes of each local day that has any."""
    columns = f"started / {_QUARTER_HOUR} AS quarter, outcome, count(*) AS n"
    by_day = defaultdict(list)
    for row in source.select(columns, "requests", "AND outcome <> '' GROUP BY 1, 2"):
        day = time.strftime("%Y-%m-%d", time.localtime(row["quarter"] * _QUARTER_HOUR))
        by_day[day].append(row)
    return {day: _outcomes(rows) for day, rows in sorted(by_day.items())}
