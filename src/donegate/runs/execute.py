"""Runs one check or proof line, and says whether that was a pass."""

from __future__ import annotations

import os
import time

from donegate import config, masking, process, state
from donegate.record import Record
from donegate.runs.results import FAILED, Results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

INJECTED = os.path.join(os.path.dirname(os.path.abspath(__file__)), "inject")
NO_TEST = "no test ran"

_QUIET = {"CI": "1", "NO_COLOR": "1", "PY_COLORS": "0", "CARGO_TERM_COLOR": "never"}
_COLOUR = ("FORCE_COLOR", "CLICOLOR_FORCE", "MYPY_FORCE_COLOR")
# The output of every test runner that we read holds one of these.
_RUNNER_SIGNS = (
    *("passed ", "passed,", "passed;", " passing", "failed", "FAIL", "skipped", "deselected"),
    *("no test", "No test", "Ran ", "ok  \t", "\t\tcoverage:", '"Action"', "1..", "duration_ms"),
)
_MUTATION_TESTERS = ("mutmut", "cosmic-ray", "stryker", "cargo mutants")
_LEFT_MIDWAY = ("pytest stopped early", "unittest stopped early", "jest stopped early")


class Run(Record):
    passed: bool
    code: int | None  # None where it was ended
    output: str  # not masked: only for matching, never to be shown or stored
    seconds: float
    results: Results = Results()
    problem: str = ""  # why this is no pass, where the exit code does not say it
    missing_tool: str = ""  # the program that is not installed
    log: str = ""  # the path of the whole output, for a failed run
    excerpt: str = ""  # the first real failure
    cut: bool = False  # the middle of the output is missing


def run(
    command: str,
    *,
    root: str,
    cwd: str = ".",
    timeout: float,
    junit: str = "",
    guard: config.Guard = config.Guard(),  # noqa: B008
    env: Mapping[str, str] | None = None,
    owner: str = "",
    prefix: Sequence[str] = (),
) -> Run:
    """`junit` is a path or pattern from `cwd`. Where `root` is a scratch checkout, `owner` is the
    user's: its secrets are masked, and no log is kept. `prefix` goes before the shell's own
    arguments, as a sandbox does.
    """
    folder = os.path.normpath(os.path.join(root, cwd))
    reports = state.path("running", state.unique_name())
    mask = masking.Masker(owner or root, guard).mask
    earlier = None
    if junit:
        from donegate.runs.readers import junit as junit_files

        earlier = junit_files.signatures(junit, root, folder)
    variables = {**environment(root, env or {}), "DONEGATE_REPORTS": reports}
    started = time.monotonic()
    try:
        done = process.run(
            [*prefix, *process.shell(_line(command))], cwd=folder, timeout=timeout, env=variables
        )
        results = Results()
        if done.code != 0 or junit or os.path.isdir(reports) or _shows_runner(done.output):
            from donegate.runs.readers import collect

            results = collect.read(command, done, root, folder, reports, junit, earlier, mask)
    finally:
        _remove(reports)
    timed_out = time.monotonic() - started >= timeout
    passed, problem = _verdict(command, done, results)
    if done.code is None:
        problem = f"timed out after {round(timeout, 1):g} s" if timed_out else "was ended early"
    outcome = Run(
        passed=passed,
        code=done.code,
        output=done.output,
        seconds=done.seconds,
        results=results,
        problem=problem,
        cut=done.cut,
    )
    return outcome if passed else _explained(outcome, command, "" if owner else root, folder, mask)


def environment(root: str, extra: Mapping[str, str]) -> dict[str, str]:
    """What a check sees: no colour, no prompts, and the code that reports each test."""
    env = {**process.environment(), **_QUIET, "CHECK_ROOT": root, **extra}
    for name in _COLOUR:
        env.pop(name, None)
    python = env["DONEGATE_PYTHONPATH"] = os.path.join(INJECTED, "python")
    env["PYTHONPATH"] = os.pathsep.join(filter(None, (python, env.get("PYTHONPATH"))))
    preload = os.path.join(INJECTED, "node", "preload.cjs")
    quoted = preload.replace("\\", "\\\\").replace('"', '\\"')
    env["NODE_OPTIONS"] = f'{env.get("NODE_OPTIONS", "")} --require "{quoted}"'.lstrip()
    # Plain -v would make `go vet` and `go build` print too, and -json changes vet's exit code.
    env["GOFLAGS"] = f"{env.get('GOFLAGS') or _saved_go_flags(env)} -test.v".lstrip()
    return env


def _saved_go_flags(env: Mapping[str, str]) -> str:
    """Those of `go env -w`, which our variable would hide."""
    own = os.path.expanduser("~")
    folders = (env.get("XDG_CONFIG_HOME") or f"{own}/.config", f"{own}/Library/Application Support")
    files = [f"{folder}/go/env" for folder in (*folders, env.get("APPDATA")) if folder]
    for file in [env["GOENV"]] if env.get("GOENV") else files:
        try:
            lines = os.fsdecode(state.read(file)).splitlines()
        except OSError:
            continue
        for line in lines:
            if line.startswith("GOFLAGS="):
                return line.removeprefix("GOFLAGS=")
    return ""


def _line(command: str) -> str:
    line = command
    if "|" in command or "PYTHONPATH=" in command:
        from donegate.runs import rewriting

        line = rewriting.rewrite(command)
    return line if _reads_status(command) else f"set -e; {line}"


def _reads_status(command: str) -> bool:
    return "$?" in command or "${?}" in command or "PIPESTATUS" in command


def _shows_runner(output: str) -> bool:
    return any(sign in output for sign in _RUNNER_SIGNS)


def _remove(folder: str) -> None:
    try:
        for name in os.listdir(folder):
            state.remove(os.path.join(folder, name))
        os.rmdir(folder)
    except OSError:
        pass


def _verdict(command: str, done: process.Finished, results: Results) -> tuple[bool, str]:
    empty = bool(results.runners) and not results.ran and not done.cut
    if done.code != 0:
        nothing_to_run = empty and done.code == 5 and not results.incomplete  # pytest, unittest
        return False, NO_TEST if nothing_to_run else ""
    expects_failure = (
        _reads_status(command)
        or command.lstrip().startswith("! ")
        or any(tool in command for tool in _MUTATION_TESTERS)
    )
    failed = sum(case.status == FAILED for case in results.tests)
    if failed and not expects_failure:
        tests = "1 test" if failed == 1 else f"{failed} tests"
        return False, f"it exited 0, but {tests} failed: the exit code is being hidden"
    if empty:
        return False, f"{NO_TEST}: all were skipped" if results.tests else NO_TEST
    if results.incomplete in _LEFT_MIDWAY and not expects_failure:
        return False, f"it exited 0, but {results.incomplete}"
    return True, ""


def _explained(
    outcome: Run, command: str, root: str, folder: str, mask: Callable[[str], str]
) -> Run:
    from donegate.runs import excerpt, steps

    text = mask(excerpt.plain(outcome.output))
    log = ""
    if root:
        log = state.checkout_path(root, "logs", f"{state.unique_name()}.log")
        try:
            state.write(log, f"$ {mask(command)}\n{text}".encode(errors="replace"))
        except OSError:
            log = ""
    return outcome.replace(
        log=log,
        excerpt=excerpt.first_failure(text, outcome.results),
        missing_tool="" if outcome.results.failed else steps.missing_tool(command, folder, text),
    )
