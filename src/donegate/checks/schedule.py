"""Running checks side by side, once however many agents ask at the same time."""

from __future__ import annotations

import os
import threading
import time
from contextlib import ExitStack

from donegate import process, state
from donegate.checks import single
from donegate.checks.runner import pass_key
from donegate.runs import passes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.checks.drift import Watch
    from donegate.checks.runner import Job, Policy
    from donegate.tree.content import Diff

HEAD_START = 1.0  # seconds at most that what failed last has the machine to itself
GRACE = 0.25  # seconds for the others to finish after a failure, so that quick ones are reported


def run_jobs(jobs: Sequence[Job], diff: Diff, watch: Watch, policy: Policy) -> None:
    runs = [single.CheckRun(job, diff, policy) for job in jobs]
    with ExitStack() as held:
        for file in sorted({run.notes.file for run in runs}):
            held.enter_context(state.Lock(f"{file}.guard", policy.deadline - time.monotonic()))
        if not (runs := [run for run in runs if not run.job.serve(policy)]):
            return
        drop_bytecode(diff)
        _Schedule(runs, policy.fail_fast).run()
        watch.rescan(policy.learn)
        keys = passes.Keys(diff.root, watch.now)
        for run in runs:
            job = run.job
            if job.run and not any(passes.is_input(job.check, change) for change in watch.drift):
                job.key = keys.of(job.check, job.surroundings)
                run.record(pass_key(job.key, job.result.affected), watch.now)


def drop_bytecode(diff: Diff) -> None:
    """After a same-size edit within one second, Python would run the stale bytecode."""
    stems: dict[str, set[str]] = {}
    for change in diff.changes:
        folder, name = os.path.split(change.path)
        if name.endswith(".py"):
            stems.setdefault(folder, set()).add(name.partition(".")[0])
    for folder, names in stems.items():
        cache = os.path.join(diff.root, folder, "__pycache__")
        if os.access(cache, os.W_OK) and os.path.isdir(cache):
            for name in os.listdir(cache):
                if name.partition(".")[0] in names:
                    state.remove(os.path.join(cache, name))


class _Schedule:
    def __init__(self, runs: list[single.CheckRun], fail_fast: bool) -> None:
        self.runs, self.fail_fast = runs, fail_fast
        self.finished = {run.job.check.name: threading.Event() for run in runs}
        self.cancelled = threading.Event()
        self.news = threading.Event()
        self.errors: list[BaseException] = []

    def run(self) -> None:
        if len(self.runs) == 1:
            self.runs[0].execute(self.cancelled)
            return
        for run in self.runs:
            threading.Thread(target=self._work, args=(run,), daemon=True).start()
        give_up_at = None
        while not all(event.is_set() for event in self.finished.values()):
            self.news.wait(None if give_up_at is None else 0.02)
            self.news.clear()
            if give_up_at is None and (self.errors or (self.fail_fast and self._is_red())):
                give_up_at = time.monotonic() + GRACE
            if give_up_at is not None and time.monotonic() >= give_up_at:
                self.cancelled.set()
                process.end_all()
        if self.errors:
            raise self.errors[0]

    def _is_red(self) -> bool:
        return any(run.job.result.state == "failed" for run in self.runs)

    def _work(self, run: single.CheckRun) -> None:
        try:
            if self._may_start(run):
                run.execute(self.cancelled)
        except Exception as error:
            if not self.cancelled.is_set():
                self.errors.append(error)
        finally:
            self.finished[run.job.check.name].set()
            self.news.set()

    def _may_start(self, run: single.CheckRun) -> bool:
        earlier = [other for other in self.runs if other.job.check.name in run.job.check.after]
        for other in earlier:
            self.finished[other.job.check.name].wait()
        if self.fail_fast and not run.failed_last:
            started = time.monotonic()
            for other in self.runs:
                if other.failed_last and not other.job.check.after:
                    left = HEAD_START - (time.monotonic() - started)
                    self.finished[other.job.check.name].wait(max(left, 0))
            if any(other.failed_last and other.job.result.state == "failed" for other in self.runs):
                return False
        # An old failure must not hide what the checks after it would find.
        return all(other.job.result.state in ("passed", "old") for other in earlier)
