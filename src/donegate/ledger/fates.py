"""What became of a catch or a flag by the end of its request: fixed, judged or open.

Only a later verdict that shows it counts as a fix. One that says nothing of it changes nothing.
"""

from __future__ import annotations

from collections.abc import Iterable

from donegate.flags import Flag
from donegate.ledger.entry import Catch, Entry, Verdict

FATES = ("fixed", "judged", "open")

_OF_CHECK = {"passed": "fixed", "old": "fixed", "failed": "open", "broken": "open"}
_OF_REQUIREMENT = {"proved": "fixed", "dismissed": "judged"}


def flag_behind(catch: Catch, verdict: Verdict | None) -> Flag | None:
    if verdict is None or catch.cause == "failed_check":
        return None
    return next((flag for flag in verdict.flags if flag.id == catch.subject), None)


def of_catch(catch: Catch, since: list[Entry]) -> str:
    """`since` starts with the entry that last made the catch."""
    if flag := flag_behind(catch, since[0].verdict):
        return of_flag(flag, since)
    verdicts = [entry.verdict for entry in since[1:] if entry.verdict]
    if catch.cause == "failed_check":
        # A pass on the inputs that had failed is luck, not a fix.
        return _last(
            "open" if check.flaky else _OF_CHECK.get(check.state)
            for verdict in verdicts
            for check in verdict.checks
            if check.name == catch.subject
        )
    return _last(
        _OF_REQUIREMENT.get(item.state, "open")
        for verdict in verdicts
        for item in verdict.requirements
        if item.id == catch.subject
    )


def of_flag(flag: Flag, entries: list[Entry]) -> str:
    return _last(_flag_fate(flag, entry) for entry in entries)


def _flag_fate(flag: Flag, entry: Entry) -> str | None:
    if entry.verdict is None:
        return None
    for standing in entry.verdict.flags:
        if standing.fingerprint == flag.fingerprint:
            return "open" if standing.judgment is None else "judged"
    # Beside a red check the gate may not have looked for flags at all.
    return "fixed" if entry.final and entry.verdict.outcome in ("verified", "review") else None


def _last(fates: Iterable[str | None]) -> str:
    return ["open", *filter(None, fates)][-1]
