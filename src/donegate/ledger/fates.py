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


def of_catch(catch: Catch, since: list[Entry]) -> str:
    """`since` starts with the entry that last made the catch."""
    verdicts = [entry.verdict for entry in _agents(since[1:]) if entry.verdict]
    if catch.cause == "failed_check":
        # A pass on the inputs that had failed is luck, not a fix.
        return _last(
            "open" if check.flaky else _OF_CHECK.get(check.state)
            for verdict in verdicts
            for check in verdict.checks
            if check.name == catch.subject
        )
    for flag in since[0].verdict.flags if since[0].verdict else ():
        if flag.id == catch.subject:
            return of_flag(flag, since)
    return _last(
        _OF_REQUIREMENT.get(item.state, "open")
        for verdict in verdicts
        for item in verdict.requirements
        if item.id == catch.subject
    )


def of_flag(flag: Flag, entries: list[Entry]) -> str:
    return _last(_flag_fate(flag, entry) for entry in _agents(entries))


def _agents(entries: list[Entry]) -> list[Entry]:
    """What a person mends after the turn, and then verifies, is not the agent's fix."""
    return [entry for entry in entries if not (entry.final and entry.event == "verify")]


def _flag_fate(flag: Flag, entry: Entry) -> str | None:
    if entry.verdict is None:
        return None
    for standing in entry.verdict.flags:
        if standing.fingerprint == flag.fingerprint:
            return "open" if standing.judgment is None else "judged"
    return "fixed" if entry.final and _looked_for(flag, entry.verdict) else None


def _looked_for(flag: Flag, verdict: Verdict) -> bool:
    """Beside a red check the gate reads no diff, and it scans only what a proof shows it."""
    if verdict.outcome != "unverified" or flag.kind == "overlap":
        return verdict.outcome in ("verified", "review")
    return bool(verdict.checks) and all(_OF_CHECK.get(c.state) == "fixed" for c in verdict.checks)


def _last(fates: Iterable[str | None]) -> str:
    return ["open", *filter(None, fates)][-1]
