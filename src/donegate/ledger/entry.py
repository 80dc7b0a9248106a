"""What one decision leaves in the ledger. All text in it is masked already."""

from __future__ import annotations

from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.flags import Flag

EXIT_CODES = {"verified": 0, "skipped": 0, "unverified": 1, "review": 3, "broken": 4}
CAUSES = (
    "failed_check",
    "failed_proof",
    "missing_claim",
    "overlap_flag",
    "unreadable_screenshot",
    "weakened_check",
    "leftover_use",
)


class CheckResult(Record):
    name: str
    command: str
    # passed, failed, old (failed only as it did at the base), broken (could not start),
    # pending (left to the background) or waiting (not run, because another one failed)
    state: str
    passed: bool = False
    cached: bool = False  # served by a recorded pass; `seconds` is then the time saved
    seconds: float = 0
    flaky: bool = False  # it had failed on the same inputs
    affected: bool = False  # only the tests that the change can reach were run
    failures: Sequence[str] = ()  # the new ones; for a flaky check, those of the earlier run
    old_failures: Sequence[str] = ()
    compared: bool = False  # with the base, so the new failures are surely new
    may_hide: bool = False  # an old failure kept part of the check from running
    note: str = ""
    output: str = ""  # cut down to the first real failure
    log: str = ""  # a file with all of it


class RequirementResult(Record):
    id: str
    text: str
    # proved, failed (the rerun did not confirm it), unreadable (its screenshot), refused (the
    # proof cannot count), not_rerun, missing (a claim is owed), unclaimed (none is owed),
    # blocked or dismissed
    state: str
    did: str = ""
    proof: str = ""
    expect: Sequence[str] = ()
    note: str = ""  # why it is in that state; for blocked and dismissed, the agent's own words
    passed_before: bool | None = None
    ran: bool = False  # the proof had a run of its own, not shared with a check or another claim
    seconds: float = 0
    output: str = ""
    log: str = ""


class Catch(Record):
    """Something that the agent presented as done, and that the gate did not confirm."""

    cause: str  # one of CAUSES
    subject: str  # the check's name, or the id of the requirement or flag
    detail: str = ""


class Verdict(Record):
    """How a request stands. `status --json` prints this."""

    outcome: str  # one of EXIT_CODES
    summary: str  # what the outcome rests on, in one line
    checks: Sequence[CheckResult] = ()
    requirements: Sequence[RequirementResult] = ()
    flags: Sequence[Flag] = ()
    snapshot: str = ""
    changed: Sequence[str] = ()  # the first of the paths that the request changed


class Request(Record):
    id: str
    started: float
    checkout: str  # the working tree; outside a repository, the folder
    repository: str  # its main checkout
    branch: str = ""
    session: str = ""
    client: str = ""  # empty for a `donegate verify` outside any request
    prompt: str = ""


class Entry(Record):
    id: str  # from `state.unique_name`, so entries sort by time
    time: float
    request: Request
    event: str  # the client's name for it, or "verify"
    decision: str  # "block", "started", "waiting", or an outcome
    reason: str
    agent: str = ""
    seconds: float = 0  # how long the gate took
    verdict: Verdict | None = None
    # Does the verdict become the request's own? Not so for a subagent, a task, or the agent's
    # own `verify`. At a block, and when work starts, it is "unverified" until a later entry.
    final: bool = False
    # Orders the entries of one request whatever the clock does: the highest is the latest.
    sequence: int = 0
    catches: Sequence[Catch] = ()
