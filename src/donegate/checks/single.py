"""Running one check, and reading its result."""

from __future__ import annotations

import time

from donegate import state
from donegate.checks import haste
from donegate.runs import execute, passes
from donegate.runs.execute import Run
from donegate.runs.results import Results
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
        self._failure_file = f"{self.notes.file}.failure"
        self._turn: state.Lock | None = None

    @property
    def has_turn(self) -> bool:
        return self._turn is not None

    def take_turn(self, keep_waiting: Callable[[], bool]) -> bool:
        """One process at a time runs a check in a checkout, until it has recorded the result."""
        while not self._turn:
            try:
                self._turn = state.Lock(f"{self.notes.file}.guard", 0.02).acquire()
            except state.LockTimeoutError:
                if time.monotonic() >= self.policy.deadline:
                    raise
                if not keep_waiting():
                    return False
        return True

    def end_turn(self) -> None:
        if self._turn:
            self._turn.release()
            self._turn = None

    def execute(self, is_cancelled: Callable[[], bool]) -> None:
        job = self.job
        if is_cancelled() or job.serve(self.policy):
            return
        if shared := self._failure_of_another_process():
            self._accept(shared, is_cancelled, cached=True)
        elif narrowed := self._run_affected():
            self._accept(narrowed, is_cancelled, affected=True)
        elif not self._is_decided_in_haste(is_cancelled):
            self._accept(self._run(job.check.run), is_cancelled)

    def _accept(self, run: Run, is_cancelled: Callable[[], bool], **how: bool) -> None:
        job = self.job
        if is_cancelled() and run.code is None:
            return
        job.run = run
        result = job.result.replace(seconds=run.seconds, note=run.problem, **how)
        if run.passed:
            flaky = self.notes.saved.get("failed") == job.key and self.notes.saved["finished"]
            names = self.notes.saved["failures"] if flaky else ()
            job.result = result.replace(
                state="passed", passed=True, flaky=bool(flaky), failures=names
            )
        else:
            job.result = self._blamed(result.replace(output=run.excerpt, log=run.log), run)

    def record(self, key: str, snapshot: Snapshot) -> None:
        """Call it once the inputs are known to have held still during the run."""
        run, result = self.job.run, self.job.result
        assert run is not None
        if run.passed:
            known = {"seconds": run.seconds, "flaky": result.flaky, "failures": result.failures}
            passes.record(self.diff.root, key, run.results, known)
            whole = {"passed_on": snapshot, "in": self.job.surroundings, "seconds": run.seconds}
            self.notes.keep(failed="", **({} if result.affected else whole))
        elif not result.cached:
            kept = {**run.as_dict(), "output": "", "results": run.results.as_dict()}
            state.save(self._failure_file, kept)
            finished = run.code is not None and not run.missing_tool
            self.notes.keep(
                failed=self.job.key,
                finished=finished,
                failures=run.results.failures[:20],
                old=bool(result.old_failures) or not result.compared,
                try_first=haste.to_try_first(run, result.failures) or self._tried_first(run),
                run=state.unique_name(),
            )

    def _tried_first(self, run: Run) -> object:
        return self.notes.saved.get("try_first") if run.results.incomplete == haste.ALONE else None

    def _failure_of_another_process(self) -> Run | None:
        """A failure is never cached, but one that ended while we waited for it is ours too."""
        now = passes.Notes(self.diff.root, self.job.check).saved
        if now.get("failed") != self.job.key or now.get("run") == self.notes.saved.get("run"):
            return None
        saved = state.load(self._failure_file)
        return Run(**{**saved, "results": Results.load(saved["results"])}) if saved else None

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

    def _is_decided_in_haste(self, is_cancelled: Callable[[], bool]) -> bool:
        """The block need not wait for the rest of a suite once a failure is known to be new."""
        job, saved = self.job, self.notes.saved
        if not self.policy.fail_fast:
            return False

        def attempt(env: Mapping[str, str]) -> Run:
            return self._run(job.check.run, env)

        first = saved.get("try_first") if self.failed_last else None
        run = haste.still_failing(attempt, job.root, first) if first else None
        had_old_failures = self.failed_last and saved.get("old")
        if not (run or had_old_failures) and saved.get("seconds", 0) > haste.WORTH_CUTTING:
            run = None if is_cancelled() else haste.until_first_failure(attempt)
        if run is None:
            return is_cancelled()
        unjudged = job.result
        self._accept(run, is_cancelled)
        is_new = job.result.state == "failed" and (job.result.compared or not self.policy.blame)
        if run.passed or run.code is None or is_new or not run.results.incomplete:
            return True
        job.run, job.result = None, unjudged
        return is_cancelled()

    def _run(self, command: str, env: Mapping[str, str] | None = None) -> Run:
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

    def _blamed(self, result: CheckResult, run: Run) -> CheckResult:
        """Whose failure it is."""
        removed = [change.path for change in self.diff.changes if not change.new]
        if run.missing_tool and not any(run.missing_tool.endswith(path) for path in removed):
            note = f"{run.missing_tool} is not installed or not on PATH"
            return result.replace(state="broken", note=note)
        result = result.replace(state="failed", failures=run.results.failures)
        if not self.policy.blame or run.code is None:
            return result
        from donegate.checks import blame

        found = blame.compare(self.diff, self.job.check, run, self.policy.deadline)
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
