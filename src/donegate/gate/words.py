"""What the person is told: one line that starts with the outcome, then whatever is not in order."""

from __future__ import annotations

from donegate.gate import decide
from donegate.ledger.entry import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from donegate.ledger.entry import CheckResult, RequirementResult

FAILURES_KEPT = 200
CHANGES_KEPT = 50
IN_BACKGROUND = "still running in the background"
CUT_OFF = "did not finish in the background (`donegate verify` runs it)"

_REQUIREMENT_STATES = {
    "failed": "the proof failed",
    "refused": "the proof does not count",
    "unreadable": "not confirmed",
    "not_rerun": "not confirmed",
    "missing": "no claim",
    "blocked": "the agent is blocked",
    "dismissed": "dismissed by the agent",
}


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], limit: int = 5) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(name[:200] for name in names[:limit]) + more


def verdict(facts: decide.Facts, place: str = "") -> Verdict:
    """`place` names the working tree, where that is not the obvious one."""
    outcome = decide.outcome(facts)
    kept = slice(FAILURES_KEPT)
    return Verdict(
        outcome=outcome,
        summary=_summary(facts, outcome) + (f" (in {place})" if place else ""),
        checks=[
            check.replace(failures=check.failures[kept], old_failures=check.old_failures[kept])
            for check in facts.checks
        ],
        requirements=facts.requirements,
        flags=facts.flags,
        snapshot=facts.diff.now.id if facts.diff else "",
        changed=[change.path for change in facts.diff.changes[:CHANGES_KEPT]] if facts.diff else (),
    )


def _summary(facts: decide.Facts, outcome: str) -> str:
    if facts.fault and outcome == "broken":
        return facts.fault
    if outcome == "skipped":
        return "no check is switched on, and no claim was made"
    passed, proved = len(facts.checks_in("passed")), facts.requirements_in("proved")
    checks = count(len(facts.checks), "check")
    parts = [checks if passed == len(facts.checks) else f"{passed} of {checks} passed"]
    if len(facts.requirements_in("unclaimed")) < len(facts.requirements):
        parts.append(f"{len(proved)} of {count(len(facts.requirements), 'requirement')}")
    else:
        parts.append("no claims")
    if facts.open_flags:
        parts.append(f"{count(len(facts.open_flags), 'flag')} open")
    if judged := len(facts.flags) - len(facts.open_flags):
        parts.append(f"{count(judged, 'flag')} judged")
    if facts.only_old_failures:
        parts.append("no new failure")
    remarks = {
        IN_BACKGROUND: [check.name for check in facts.checks_in("pending")],
        "only the affected tests": [check.name for check in facts.checks if check.affected],
        "flaky (failed, then passed on the same tree)": [
            some(check.failures) or check.name for check in facts.checks if check.flaky
        ],
        "passed before the change too": [each.id for each in proved if each.passed_before],
        "kept changing while the checks ran": list(facts.unsettled),
        "another session may have changed": list(facts.unclear) if outcome != "verified" else [],
    }
    said = (f"{remark}: {some(names)}" for remark, names in remarks.items() if names)
    return "; ".join([", ".join(parts), *said, *filter(None, [facts.fault])])


def notice(judged: Verdict) -> str:
    items = (f"  {line}" for item in _items(judged) for line in item.splitlines())
    return "\n".join([f"{judged.outcome}: {judged.summary}", *items])


def _items(judged: Verdict) -> Iterator[str]:
    for check in judged.checks:
        if check.state in ("failed", "old", "broken"):
            yield check_line(check)
    for each in judged.requirements:
        if each.state in _REQUIREMENT_STATES:
            yield requirement_line(each)
    for flag in judged.flags:
        yield f"{flag.id} {flag.message}" + (f" ({flag.crop})" if flag.crop else "")
        if flag.judgment is not None:
            yield f"   the agent's judgment: {flag.judgment}"


def check_line(check: CheckResult) -> str:
    old = f"failing before this request too: {some(check.old_failures)}"
    if check.state == "old":
        return f"check {check.name}: {'; '.join(filter(None, (old, check.note)))}"
    what = "could not run" if check.state == "broken" else "failed"
    names = some([each for each in check.failures if each != check.name])
    details = filter(None, (names, check.note, old if check.old_failures else ""))
    return f"check {check.name} {what}: {'; '.join(details) or _last_line(check.output)}".rstrip(
        ": "
    )


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2][:200]


def requirement_line(result: RequirementResult) -> str:
    why = f": {result.note}" if result.note else ""
    return f"{result.id} ({result.text[:120]}): {_REQUIREMENT_STATES[result.state]}{why}"
