"""Running one check, and reading its result."""

from __future__ import annotations

import time

from donegate.checks import haste
from donegate.checks.turn import Turn
from donegate.runs import execute, passes
from donegate.runs.execute import Run
from donegate.tree.content import Diff
from donegate.tree.snapshot import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from donegate.checks.runner import Job, Policy
    from donegate.ledger.entry import CheckResult


class CheckRun:
    def __init__(self, job: Job, diff: Diff, policy: Policy) -> None:
        self.job, self.diff, self.policy = job, diff, policy
        self.notes = passes.Notes(diff.root, job.check)  # as they were before waiting for a turn
        self.failed_last = bool(self.notes.saved.get("failed"))
        self.turn = Turn(self.notes.file, policy.deadline)
        self._is_cancelled: Callable[[], bool] = lambda: False

    def execute(self, is_cancelled: Callable[[], bool]) -> None:
        """Call it in our turn. Another process may have run the check while we waited for that."""
        job, self._is_cancelled = self.job, is_cancelled
        if is_cancelled() or job.serve(self.policy):
            return
        if run := self.turn.failure_meanwhile(job.key):
            result = self._read(run).replace(cached=True)
        elif run := self._run_affected():
            result = self._read(run).replace(affected=True)
        elif hasty := self._decide_in_haste():
            run, result = hasty
        else:
            result = self._read(run := self._run(job.check.run))
        if run.code is not None or not is_cancelled():
            job.run, job.result = run, result

    def record(self, key: str, snapshot: Snapshot) -> None:
        """Call it once the inputs are known to have held still during the run."""
        run, result = self.job.run, self.job.result
        assert run is not None
        if run.passed:
            known = {"seconds": run.seconds, "flaky": result.flaky, "failures": result.failures}
            passes.record(self.diff.root, key, run.results, known)
            whole = {"passed_on": snapshot, "in": self.job.surroundings, "seconds": run.seconds}
            self.notes.keep(failed="", try_first={}, **({} if result.affected else whole))
        elif not result.cached:
            self.turn.leave_failure(self.job.key, run)
            if run.results.incomplete != haste.ALONE:
                self.notes.keep(try_first=haste.to_try_first(run, result.failures))
            self.notes.keep(
                failed=self.job.key,
                finished=run.code is not None and not run.missing_tool,
                failures=run.results.failures[:20],
                had_old=bool(result.old_failures) or not result.compared,
            )

    def _run_affected(self) -> Run | None:
        """Only the tests that can reach what changed since the last whole pass, if that tells."""
        saved = self.notes.saved
        if not (self.policy.narrow and self.job.check.affected):
            return None
        if saved.get("in") != self.job.surroundings:
            return None
        from donegate.checks import affected

        since_pass = Diff(self.diff.root, Snapshot(**saved["passed_on"]), self.diff.now)
        command = affected.narrow(since_pass, self.job.check)
        run = self._run(command) if command else None
        return None if run is None or affected.is_inconclusive(run) else run

    def _decide_in_haste(self) -> tuple[Run, CheckResult] | None:
        """The block need not wait for the rest of a suite once a failure is known to be new."""
        saved, run = self.notes.saved, None
        if not self.policy.fail_fast or (self.failed_last and saved.get("had_old")):
            return None

        def attempt(env: Mapping[str, str]) -> Run:
            return self._run(self.job.check.run, env)

        if first := saved.get("try_first"):
            run = haste.still_failing(attempt, self.diff.root, first)
        if run is None and saved.get("seconds", 0) > haste.WORTH_CUTTING:
            run = haste.until_first_failure(attempt)
        if run is None:
            return None
        is_cut_short = bool(run.code and run.results.incomplete)
        result = self._read(run, look_behind=not is_cut_short)
        is_new = result.state == "failed" and (result.compared or not self.policy.blame)
        return (run, result) if is_new or not is_cut_short else None

    def _run(self, command: str, env: Mapping[str, str] | None = None) -> Run:
        if self._is_cancelled():
            return Run(passed=False, code=None, output="", seconds=0)
        check = self.job.check
        return execute.run(
            command,
            root=self.diff.root,
            cwd=check.cwd,
            timeout=min(check.timeout, self.policy.deadline - time.monotonic()),
            junit=check.junit,
            guard=self.policy.guard,
            env=env,
        )

    def _read(self, run: Run, look_behind: bool = True) -> CheckResult:
        result, saved = (
            self.job.result.replace(seconds=run.seconds, note=run.problem),
            self.notes.saved,
        )
        if not run.passed:
            return self._blamed(result.replace(output=run.excerpt, log=run.log), run, look_behind)
        flaky = saved.get("failed") == self.job.key and bool(saved["finished"])
        names = saved["failures"] if flaky else ()
        return result.replace(state="passed", passed=True, flaky=flaky, failures=names)

    def _blamed(self, result: CheckResult, run: Run, look_behind: bool) -> CheckResult:
        """Whose failure it is."""
        removed = [change.path for change in self.diff.changes if not change.new]
        if run.missing_tool and not any(run.missing_tool.endswith(path) for path in removed):
            note = f"{run.missing_tool} is not installed or not on PATH"
            return result.replace(state="broken", note=note)
        result = result.replace(state="failed", failures=run.results.failures)
        if not self.policy.blame or run.code is None:
            return result
        from donegate.checks import blame

        found = blame.compare(self.diff, self.job.check, run, self.policy.deadline, look_behind)
        if not found.compared:
            doubt = f"could not compare with the code before the request: {found.why_not}"
            return result.replace(note="; ".join(filter(None, (run.problem, doubt))))
        mine = set(self.policy.owed.get(self.job.check.name, ()))
        if mine and not run.results.failures:  # with no single results, it is owed as a whole
            mine.update(found.old)
        new = [*found.new, *(failure for failure in found.old if failure in mine)]
        return result.replace(
            state="failed" if new or not found.old else "old",
            failures=new,
            old_failures=[failure for failure in found.old if failure not in mine],
            compared=True,
            may_hide=bool(found.may_hide),
            note=found.may_hide or run.problem,
            output=found.excerpt or run.excerpt,
        )
