"""From the facts to an outcome, and to whether the agent is sent back. No input or output here."""

from __future__ import annotations

from donegate.ledger.entry import Catch
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from donegate.flags import Flag
    from donegate.ledger.entry import CheckResult, RequirementResult
    from donegate.tree.content import Diff

# The states of a requirement that the agent can mend, each with its cause in the ledger.
MENDABLE = {
    "failed": "failed_proof",
    "refused": "failed_proof",
    "unreadable": "unreadable_screenshot",
    "missing": "missing_claim",
}
_FLAG_CAUSES = {"overlap": "overlap_flag", "leftover-use": "leftover_use"}


class Facts(Record):
    checks: Sequence[CheckResult] = ()
    requirements: Sequence[RequirementResult] = ()
    flags: Sequence[Flag] = ()
    diff: Diff | None = None
    unsettled: Sequence[str] = ()  # files that kept changing, so no result vouches for the tree
    unclear: Sequence[str] = ()  # the changed files, where all may be another session's
    fault: str = ""  # the gate's own

    def checks_in(self, *states: str) -> list[CheckResult]:
        return [check for check in self.checks if check.state in states]

    def requirements_in(self, *states: str) -> list[RequirementResult]:
        return [each for each in self.requirements if each.state in states]

    @property
    def open_flags(self) -> list[Flag]:
        return [flag for flag in self.flags if flag.judgment is None]

    @property
    def only_old_failures(self) -> bool:
        """Something is red, and it is known that nothing new is."""
        others = [check for check in self.checks if not check.passed]
        return bool(others) and all(c.state == "old" and not c.may_hide for c in others)

    @property
    def old_failures(self) -> set[str]:
        return {f"{check.name}: {each}" for check in self.checks for each in check.old_failures}


class Standing(Record):
    """How this agent stands with the gate."""

    blocks_left: int
    told_of_fault: bool = False
    asked: Collection[str] | None = None  # old failures; None where it is never asked about them
    answers_for_flags: bool = True


def outcome(facts: Facts) -> str:
    if facts.checks_in("failed"):
        return "unverified"
    if facts.fault or facts.checks_in("broken"):
        return "broken"
    if (
        facts.unsettled
        or facts.open_flags
        or not all(check.passed for check in facts.checks)
        or facts.requirements_in(*MENDABLE, "blocked", "not_rerun")
    ):
        return "unverified"
    if facts.flags or facts.requirements_in("dismissed"):
        return "review"
    return "verified" if facts.checks or facts.requirements_in("proved") else "skipped"


def blocks(facts: Facts, standing: Standing) -> bool:
    if standing.blocks_left <= 0:
        return False
    if outcome(facts) == "broken":
        return not standing.told_of_fault
    if facts.unclear:
        return bool(facts.requirements_in(*MENDABLE))
    return bool(
        facts.checks_in("failed")
        or facts.requirements_in(*MENDABLE)
        or (facts.open_flags and standing.answers_for_flags)
        or (standing.asked is not None and facts.old_failures.difference(standing.asked))
    )


def catches(facts: Facts) -> list[Catch]:
    """What the agent presented as done and was not."""
    return [
        *(
            Catch(cause="failed_check", subject=check.name, detail=", ".join(check.failures[:5]))
            for check in facts.checks_in("failed")
        ),
        *(
            Catch(cause=MENDABLE[each.state], subject=each.id, detail=each.note)
            for each in facts.requirements_in(*MENDABLE)
        ),
        *(
            Catch(
                cause=_FLAG_CAUSES.get(flag.kind, "weakened_check"),
                subject=flag.id,
                detail=flag.message,
            )
            for flag in facts.open_flags
        ),
    ]
