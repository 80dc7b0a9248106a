"""Starting a program and reading what it prints.

Importing `subprocess` and `threading` takes as long as Python's own start, so where there is
`posix_spawn` a hook does without them.
"""

from __future__ import annotations

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable, Mapping, Sequence
else:
    import _signal as signal  # the wrapper imports enum

CUT = b"\n[... output cut ...]\n"


class Task:
    """A function that runs in a thread of its own."""

    def __init__(self, work: Callable[[], object]) -> None:
        self._running = _thread.allocate_lock()
        self._running.acquire()
        _thread.start_new_thread(self._run, (work,))

    def _run(self, work: Callable[[], object]) -> None:
        try:
            work()
        finally:
            self._running.release()

    def join(self, timeout: float) -> bool:
        """Has it ended?"""
        if ended := self._running.acquire(timeout=max(timeout, 0)):
            self._running.release()
        return ended


class Capture:
    """Drains one stream. Past a limit on bytes or on lines, only its start and end are kept."""

    def __init__(self, descriptor: int, limits: tuple[int, int]) -> None:
        self._head, self._tail = _Part(limits), _Part(limits)
        self.cut = False
        self.task = Task(lambda: self._drain(descriptor))

    def _drain(self, descriptor: int) -> None:
        while chunk := os.read(descriptor, 2**15):
            (self._tail if self._head.is_full else self._head).add(chunk)
            while self._tail.is_full and len(self._tail.chunks) > 1:
                self._tail.drop_oldest()
                self.cut = True
        os.close(descriptor)

    def take(self) -> bytes:
        """What has come so far. It is given only once, so that it is not held twice."""
        head, tail = self._head.chunks[:], self._tail.chunks[:]
        self._head.chunks.clear()
        self._tail.chunks.clear()
        if self.cut:  # at line ends, so that no secret is cut in two and missed by masking
            head = [b"".join(head).rpartition(b"\n")[0], CUT]
            tail = [b"".join(tail).partition(b"\n")[2]]
        return b"".join([*head, *tail])


class _Part:
    """One half of a stream's output."""

    def __init__(self, limits: tuple[int, int]) -> None:
        self.chunks: list[bytes] = []
        self._bytes_left, self._lines_left = (limit // 2 for limit in limits)

    @property
    def is_full(self) -> bool:
        return min(self._bytes_left, self._lines_left) < 0

    def add(self, chunk: bytes) -> None:
        self.chunks.append(chunk)
        self._bytes_left -= len(chunk)
        self._lines_left -= chunk.count(b"\n")

    def drop_oldest(self) -> None:
        chunk = self.chunks.pop(0)
        self._bytes_left += len(chunk)
        self._lines_left += chunk.count(b"\n")


class Program:
    """Runs in a session of its own, so it has no terminal. Its standard input is our pipe."""

    def __init__(
        self,
        argv: Sequence[str],
        env: Mapping[str, str],
        *,
        merge_errors: bool = False,
        limits: tuple[int, int] = (sys.maxsize, sys.maxsize),
        into: int | None = None,
    ) -> None:
        """`into` is a file that takes its standard output instead of us."""
        stdin, *outputs = (os.pipe() for _ in range(2 if merge_errors else 3))
        self.input = open(stdin[1], "wb", 0)  # noqa: SIM115 (open for as long as it runs)
        self.captures = [Capture(ours, limits) for ours, _ in outputs]
        self._code: list[int] = []
        try:
            stdout = outputs[0][1] if into is None else into
            self.pid, wait = _start(argv, env, (stdin[0], stdout, outputs[-1][1]))
        except BaseException:
            self.input.close()
            raise
        finally:
            for end in (stdin[0], *(its for _, its in outputs)):
                os.close(end)
        self._waiter = Task(lambda: self._code.append(wait()))

    def feed(self, data: bytes) -> None:
        """Its whole input."""

        def write() -> None:
            unsent = memoryview(data)
            with self.input:
                try:
                    while unsent:
                        unsent = unsent[self.input.write(unsent) :]
                except OSError:
                    pass  # it has ended, and its exit code says why

        Task(write) if data else write()

    @property
    def has_ended(self) -> bool:
        return bool(self._code)

    def wait(self, timeout: float) -> int | None:
        """The exit code, or None while it still runs."""
        return self._code[0] if self._waiter.join(timeout) else None

    def has_printed_all(self, timeout: float) -> bool:
        """False while something still holds one of its streams open."""
        return all(capture.task.join(timeout) for capture in self.captures)

    def kill(self) -> None:
        """With its process group, where there are groups."""
        kill(self.pid if sys.platform == "win32" else -self.pid)


def kill(pid: int) -> None:
    try:
        os.kill(pid, 9)
    except OSError:
        pass


def _start(
    argv: Sequence[str], env: Mapping[str, str], streams: tuple[int, int, int]
) -> tuple[int, Callable[[], int]]:
    """The process id, and a function that waits for the exit code."""
    if sys.platform == "win32":
        import subprocess

        started = subprocess.Popen(
            argv, env=env, stdin=streams[0], stdout=streams[1], stderr=streams[2]
        )
        return started.pid, started.wait
    pid = os.posix_spawnp(
        argv[0],
        list(argv),
        env,
        file_actions=[(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(streams)],
        setsid=True,
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these, and children must not
    )
    return pid, lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
