"""Several checks side by side, in the order that the config and the last failure ask for."""

from __future__ import annotations

import threading
import time

from donegate import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.checks.single import CheckRun

HEAD_START = 1.0  # seconds at most that what failed last has the machine to itself
GRACE = 0.25  # seconds for the others to finish after a failure, so that quick ones are reported


class Schedule:
    def __init__(self, runs: list[CheckRun], fail_fast: bool) -> None:
        self.runs, self.fail_fast = runs, fail_fast
        self.finished = {run.job.check.name: threading.Event() for run in runs}
        self.cancelled = threading.Event()
        self.news = threading.Event()
        self.errors: list[BaseException] = []
        self.executing: set[str] = set()
        self.gave_way = False

    def run(self) -> bool:
        """Are some left for later, since another process has their turn?"""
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
        return self.gave_way and not (self.fail_fast and self._is_red())

    def _is_red(self) -> bool:
        return any(run.job.result.state == "failed" for run in self.runs)

    def _work(self, run: CheckRun) -> None:
        try:
            if run.job.result.state == "waiting" and self._may_start(run):
                self._take_turn(run)
        except Exception as error:
            if not self.cancelled.is_set():
                self.errors.append(error)
        finally:
            self.executing.discard(run.job.check.name)
            self.finished[run.job.check.name].set()
            self.news.set()

    def _take_turn(self, run: CheckRun) -> None:
        if run.turn.take(self._may_wait):
            self.executing.add(run.job.check.name)
            run.execute(self.cancelled.is_set)
        else:
            self.gave_way = True

    def _may_wait(self) -> bool:
        """Not idly while we hold a turn, since the other process may be waiting for that."""
        holds_one = any(run.turn.is_ours for run in self.runs)
        return not self.cancelled.is_set() and bool(self.executing or not holds_one)

    def _may_start(self, run: CheckRun) -> bool:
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
