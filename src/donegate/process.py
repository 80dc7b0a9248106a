"""Child processes: started without the client's credentials, and ended with all they started."""

from __future__ import annotations

import os
import sys
import time

from donegate import spawning
from donegate.errors import GateError
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Self

OUTPUT_LIMIT = 4 * 2**20  # bytes kept of one stream: half from its start, half from its end
LINE_LIMIT = 60_000  # likewise; short lines cost far more to read than their bytes
MARKER = "DONEGATE_RUN"  # inherited by every descendant, also by one that leaves the group

_CLIENT_PREFIXES = ("ANTHROPIC_", "CLAUDE", "CODEX_", "GEMINI_", "COPILOT_", "CURSOR_")
_CLIENT_NAMES = ("OPENAI_API_KEY", "GOOGLE_API_KEY", "AWS_BEARER_TOKEN_BEDROCK")
# `git rev-parse --local-env-vars`, less the GIT_CONFIG ones, which are the caller's choice.
_REPOSITORY_NAMES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
# Standard input is a pipe that only we hold. If we are killed, it closes and ends the group.
_LIFELINE = "exec 3<&0; ( (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec 3<&-; "
_ENTER = 'cd -P "$1" && exec <"$2" && shift 2 && exec "$@"'
_LAST_WORDS = 2  # seconds to wait for the output of something that escaped being ended

_running: set[Child] = set()


class Finished(Record):
    code: int | None  # None where it was ended: by its timeout, or on request
    output: str  # standard output, with standard error unless that was kept apart
    seconds: float
    errors: str = ""
    cut: bool = False  # the middle of the output is missing


def environment() -> dict[str, str]:
    """Ours, less the client's credentials and whatever points git at one repository."""
    return {
        name: value
        for name, value in os.environ.items()
        if name == "CLAUDE_PROJECT_DIR"  # hand-written check scripts use it
        or not (
            name.startswith(_CLIENT_PREFIXES) or name in _CLIENT_NAMES or name in _REPOSITORY_NAMES
        )
    }


def search_folders(search_path: str | None = None) -> list[str]:
    return (search_path or os.environ.get("PATH", os.defpath)).split(os.pathsep)


def which(program: str, search_path: str | None = None) -> str | None:
    """`shutil.which`, whose import would take a tenth of a stop."""
    endings = os.environ.get("PATHEXT", "").split(";") if sys.platform == "win32" else [""]
    for folder in search_folders(search_path):
        for ending in endings:
            file = os.path.join(folder, program + ending)
            if os.path.isfile(file) and os.access(file, os.X_OK):
                return file
    return None


def shell(command: str) -> list[str]:
    """The arguments that run a command line, in which no pipe hides an exit code."""
    bash = which("bash")
    if bash is None:
        raise GateError("bash is not on PATH; donegate runs commands with it")
    return [bash, "-o", "pipefail", "-c", command]


class Child:
    """A running process with no terminal. Leaving the `with` block ends it and its descendants."""

    def __init__(
        self,
        argv: Sequence[str],
        *,
        cwd: str,
        env: Mapping[str, str] | None = None,
        stdin: str = os.devnull,
        merge_errors: bool = True,
    ) -> None:
        self._mark = os.urandom(8).hex()
        env = dict(environment() if env is None else env)
        env[MARKER] = f"{env.get(MARKER, '')}{self._mark}"
        if not os.path.isdir(cwd):
            raise GateError(f"the folder {cwd} does not exist")
        windows = sys.platform == "win32"
        launcher = ["bash", "-c", _ENTER] if windows else ["/bin/sh", "-c", _LIFELINE + _ENTER]
        given = "/dev/null" if stdin == os.devnull else os.path.abspath(stdin)
        self._started, self._ended_early = time.monotonic(), False
        self._program = spawning.Program(
            [*launcher, "donegate", os.path.abspath(cwd), given, *argv],
            env,
            merge_errors=merge_errors,
            limits=(OUTPUT_LIMIT, LINE_LIMIT),
        )
        _running.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()
        self._program.wait(_LAST_WORDS)

    @property
    def failed(self) -> bool:
        return bool(self._program.wait(0))

    def wait(self, timeout: float) -> Finished:
        code = self._program.wait(timeout)
        seconds = time.monotonic() - self._started
        self.end()
        self._program.has_printed_all(_LAST_WORDS)
        output, *errors = self._program.captures
        return Finished(
            code=None if self._ended_early else code,
            output=output.take().decode(errors="replace"),
            errors="".join(each.take().decode(errors="replace") for each in errors),
            cut=output.cut,
            seconds=seconds,
        )

    def end(self) -> None:
        """It never waits, so it is safe in a signal handler, in any thread, and twice."""
        try:
            _running.remove(self)
        except KeyError:
            return
        self._ended_early = not self._program.has_ended
        self._program.kill()
        for _ in range(5):  # one may fork while we look
            if not (strays := _marked(self._mark)):
                break
            for pid in strays:
                spawning.kill(pid)
        self._program.input.close()


def run(
    argv: Sequence[str],
    *,
    cwd: str,
    timeout: float,
    env: Mapping[str, str] | None = None,
    stdin: str = os.devnull,
    merge_errors: bool = True,
) -> Finished:
    """Run to the end or the timeout. `stdin` names a file. A missing program exits 127."""
    with Child(argv, cwd=cwd, env=env, stdin=stdin, merge_errors=merge_errors) as child:
        return child.wait(timeout)


def end_all() -> None:
    """End everything that this process has started and not yet ended."""
    for child in list(_running):
        child.end()


def _marked(mark: str) -> list[int]:
    """The live processes that carry `mark` in their environment."""
    if sys.platform != "linux":
        import psutil

        found = psutil.process_iter(["environ"])
        return [each.pid for each in found if mark in (each.info["environ"] or {}).get(MARKER, "")]
    pids = []  # psutil takes as long to import as the rest of a stop
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/environ", "rb", buffering=0) as stream:
                if mark.encode() in stream.read():
                    pids.append(int(name))
        except OSError:
            continue
    return pids
