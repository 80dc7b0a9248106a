"""One round of checks on one snapshot: what is known already is not run again."""

from __future__ import annotations

from donegate import config
from donegate.ledger.entry import CheckResult
from donegate.record import Record
from donegate.runs import passes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from donegate.checks.drift import Watch
    from donegate.runs.execute import Run
    from donegate.runs.results import Results
    from donegate.tree.content import Diff


class Policy(Record):
    deadline: float
    guard: config.Guard = config.Guard()
    blame: bool = True  # compare failures with the base
    owed: Mapping[str, Sequence[str]] = {}  # failures that this session caused earlier
    fail_fast: bool = False  # end the others at the first new failure
    defer_slow: bool = False  # leave `background` checks to a later round
    narrow: bool = True  # honour `affected`
    learn: bool = True  # take files that appear during the run for outputs
    unattended: bool = False  # the agent or the person may be at work during the run


class Job:
    """One check in one round."""

    def __init__(self, check: config.Check, keys: passes.Keys) -> None:
        self.check, self.root = check, keys.root
        self.surroundings = passes.fingerprint(keys.root, check)
        self.key = keys.of(check, self.surroundings)
        self.result = CheckResult(name=check.name, command=check.run, state="waiting")
        self.run: Run | None = None

    def serve(self, policy: Policy) -> bool:
        """Take a recorded pass, if there is one."""
        narrowed = policy.narrow and self.check.affected
        for affected in (False, True) if narrowed else (False,):
            if found := passes.find(self.root, pass_key(self.key, affected)):
                known = {"state": "passed", "passed": True, "cached": True, "affected": affected}
                self.result = self.result.replace(**known, **found)
                return True
        return False

    @property
    def results(self) -> Results | None:
        """Of the whole check, test by test."""
        if self.result.affected:
            return None
        return self.run.results if self.run else passes.results(self.root, self.key)


def pass_key(key: str, affected: bool) -> str:
    """A narrowed run never stands in for a whole one."""
    return f"{key}.affected" if affected else key


def run_round(
    checks: Sequence[config.Check], diff: Diff, watch: Watch, policy: Policy
) -> list[Job]:
    """If anything ran, `watch` has looked at the tree again afterwards."""
    keys = passes.Keys(diff.root, watch.now)
    jobs = [Job(check, keys) for check in checks]
    due = [job for job in jobs if not job.serve(policy)]
    deferred = {job.check.name for job in due if policy.defer_slow and job.check.background}
    for _ in due:  # and whatever waits for them
        deferred |= {job.check.name for job in due if deferred.intersection(job.check.after)}
    for job in due:
        if job.check.name in deferred:
            job.result = job.result.replace(state="pending")
    watch.drift = []
    if due := [job for job in due if job.check.name not in deferred]:
        from donegate.checks import schedule

        schedule.run_jobs(due, diff, watch, policy)
    return jobs
