"""One process at a time runs a check in a checkout, until it has recorded the result."""

from __future__ import annotations

import time

from donegate import state
from donegate.runs.execute import Run
from donegate.runs.results import Results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Turn:
    """`file` is where the check's notes are."""

    def __init__(self, file: str, deadline: float) -> None:
        self._file, self._deadline = file, deadline
        self._lock: state.Lock | None = None
        self._failure_before = state.signature(f"{file}.failure")

    @property
    def is_ours(self) -> bool:
        return self._lock is not None

    def take(self, keep_waiting: Callable[[], bool]) -> bool:
        while not self._lock:
            try:
                self._lock = state.Lock(f"{self._file}.guard", 0.02).acquire()
            except state.LockTimeoutError:
                if time.monotonic() >= self._deadline:
                    raise
                if not keep_waiting():
                    return False
        return True

    def end(self) -> None:
        if self._lock:
            self._lock.release()
            self._lock = None

    def leave_failure(self, key: str, run: Run) -> None:
        kept = {**run.as_dict(), "output": "", "results": run.results.as_dict()}
        state.save(f"{self._file}.failure", {key: kept})

    def failure_meanwhile(self, key: str) -> Run | None:
        """A failure is never cached, but one that ended while we waited for it is ours too."""
        file = f"{self._file}.failure"
        saved = state.load(file).get(key) if state.signature(file) != self._failure_before else None
        return Run(**{**saved, "results": Results.load(saved["results"])}) if saved else None
