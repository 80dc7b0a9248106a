"""The rows that reports count, derived from all the entries of one request.

They depend on the entries alone, not on their order of arrival, and are made anew whenever one
is added. docs/report.md says in words what is counted here.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from donegate.flags import Flag
from donegate.ledger import codec, fates
from donegate.ledger.entry import Catch, CheckResult, Entry

Row = dict[str, Any]
ExecuteMany = Callable[[str, list[Sequence[Any]]], object]

TABLES = ("requests", "checks", "catches", "flags")
_EXCERPT = 200  # characters; no more than retention leaves
_CHANGED = 10  # paths
_RAN = ("passed", "failed", "old")


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.sequence, entry.id))


def deciding(entries: list[Entry]) -> Entry | None:
    """The entry whose verdict is the request's outcome. `entries` are in order."""
    return next((entry for entry in reversed(entries) if entry.final and entry.verdict), None)


def prompt(entries: list[Entry]) -> str:
    """It grows when the person types in mid-turn."""
    return next((entry.request.prompt for entry in reversed(entries) if entry.request.prompt), "")


def store(execute: ExecuteMany, requests: Iterable[list[Entry]]) -> None:
    """Replace the rows of these requests, each given as its entries in order."""
    derived = [rows(entries) for entries in requests]
    for table in TABLES:
        ids: list[Sequence[Any]] = [[each["requests"][0]["request"]] for each in derived]
        execute(f"DELETE FROM {table} WHERE request = ?", ids)
        if new := [row for each in derived for row in each[table]]:
            columns, marks = ", ".join(new[0]), ", ".join("?" * len(new[0]))
            values: list[Sequence[Any]] = [list(row.values()) for row in new]
            execute(f"INSERT INTO {table} ({columns}) VALUES ({marks})", values)


def rows(entries: list[Entry]) -> dict[str, list[Row]]:
    request = (deciding(entries) or entries[-1]).request
    scope = {
        "request": request.id,
        "repository": request.repository,
        "started": int(request.started),
        "client": request.client,
    }
    checks, catches = _checks(entries), _catches(entries)
    tables = {
        "requests": [_request(entries, checks) | {"unconfirmed": len(catches)}],
        "checks": checks,
        "catches": catches,
        "flags": _flags(entries),
    }
    return {name: [_storable(scope | row) for row in own] for name, own in tables.items()}


def _request(entries: list[Entry], checks: list[Row]) -> Row:
    last = deciding(entries)
    verdict = last.verdict if last else None
    proofs = [item for entry in entries if entry.verdict for item in entry.verdict.requirements]
    return {
        "outcome": verdict.outcome if verdict else "",
        "blocks": sum(entry.decision == "block" for entry in entries),
        "check_runs": sum(check["runs"] for check in checks),
        "proof_runs": sum(item.ran for item in proofs),
        "cache_hits": sum(check["cache_hits"] for check in checks),
        "gate_seconds": sum(entry.seconds for entry in entries),
        "saved_seconds": sum(check["saved_seconds"] for check in checks),
        "branch": (last or entries[-1]).request.branch,
        "summary": _excerpt(verdict.summary if verdict else ""),
        "prompt": _excerpt(prompt(entries)),
    }


def _checks(entries: list[Entry]) -> list[Row]:
    by_name = defaultdict(list)
    for entry in entries:
        for check in entry.verdict.checks if entry.verdict else ():
            if check.cached or check.state in _RAN:
                by_name[codec.storable(check.name)].append(check)
    return [{"name": name} | _check(results) for name, results in by_name.items()]


def _check(results: list[CheckResult]) -> Row:
    runs = [result for result in results if not result.cached]
    return {
        "runs": len(runs),
        "failures": sum(run.state != "passed" for run in runs),
        "flaky": sum(run.flaky for run in runs),
        "cache_hits": len(results) - len(runs),
        "seconds": sum(run.seconds for run in runs),
        "slowest": max((run.seconds for run in runs), default=0),
        "saved_seconds": sum(result.seconds for result in results if result.cached),
    }


def _catches(entries: list[Entry]) -> list[Row]:
    seen: dict[tuple[str, str], dict[int, Catch]] = defaultdict(dict)
    for place, entry in enumerate(entries):
        for catch in entry.catches:
            seen[catch.cause, catch.subject].setdefault(place, catch)
    return [_catch(entries, places) for places in seen.values()]


def _catch(entries: list[Entry], places: dict[int, Catch]) -> Row:
    catch, first = places[min(places)], entries[min(places)]
    return {
        "cause": catch.cause,
        "subject": catch.subject,
        "fate": fates.of_catch(catch, entries[max(places) :]),
        "stops": len(places),
        "branch": first.request.branch,
        "snapshot": first.verdict.snapshot if first.verdict else "",
        "changed": "\n".join(first.verdict.changed[:_CHANGED]) if first.verdict else "",
        "detail": _excerpt(catch.detail),
    }


def _flags(entries: list[Entry]) -> list[Row]:
    latest: dict[str, Flag] = {
        flag.fingerprint: flag for entry in entries if entry.verdict for flag in entry.verdict.flags
    }
    return [
        {
            "kind": flag.kind,
            "id": flag.id,
            "fate": fates.of_flag(flag, entries),
            "path": flag.path,
            "line": flag.line,
            "message": _excerpt(flag.message),
            "judgment": flag.judgment or "",
        }
        for flag in latest.values()
    ]


def _excerpt(text: str) -> str:
    return " ".join(text[:_EXCERPT].split()) + ("…" if len(text) > _EXCERPT else "")


def _storable(row: Row) -> Row:
    return {key: codec.storable(cell) if type(cell) is str else cell for key, cell in row.items()}
