"""Cuts a failed run's output down to what is needed to mend it."""

from __future__ import annotations

import re

from donegate.runs.results import FAILED, Results

MAX_LINES = 35
MAX_WIDTH = 240
MAX_NAMED = 8

_ESCAPES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\(B|[\0-\x08\x0e-\x1f]"
)
# Where the account of a failed test begins, and what ends it.
_ACCOUNTS = {
    "pytest": (r"_{2,} \S.* _{2,}$|_ \S.* _$", r"_{2,} \S.* _{2,}$|={3,}|-{3,} Captured"),
    "unittest": (r"(?:FAIL|ERROR): \S", r"={70}$|Ran \d+ test"),
    "jest": (r"  ● (?!Console)", r"  ● |(?:PASS|FAIL) |Test Suites:"),
    "vitest": (r" FAIL  |⎯+ Un", r"⎯+\[\d+/| Test Files "),
    "node": (r" *not ok \d|✖ failing tests", r" *\.\.\.$|test at .*\n"),
    "cargo test": (r"---- .* ----$", r"---- .* ----$|failures:$"),
}
_NOISE = re.compile(
    r"=== (?:RUN|PAUSE|CONT|NAME) | *--- (?:PASS|SKIP)|PASS$|test .* \.\.\. ok$| *duration_ms:"
    r"| *(?:Compiling|Checking|Downloading|Downloaded|Finished) \S|note: run with `RUST_BACKTRACE"
    r"|.*\(?node:(?:internal|async_hooks)"
)
_TROUBLE = re.compile(
    r"\b(?:error|fail(?:ed|ure)?|fatal|panic|exception)\b|Error\b|^Traceback", re.I
)


def plain(text: str) -> str:
    """Without colours, and with only the last state of a line that was drawn over."""
    text = _ESCAPES.sub("", text).replace("\r\n", "\n")
    if "\r" not in text:
        return text
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))


def first_failure(text: str, results: Results, *, whole: bool = True) -> str:
    """Without `whole`, the text also tells of failures that `results` leaves out."""
    lines = [line.rstrip() for line in text.split("\n") if line.strip() and not _NOISE.match(line)]
    names = _names(results)
    room = MAX_LINES - len(names)
    if names:
        shown = _account(lines, results, room)
    elif results.findings and not whole:
        shown = _findings(results, room)
    elif results.findings and len(lines) > room and results.linters != ["rustc"]:
        shown = _findings(results, room - 2) + lines[-2:]
    else:
        shown = _around_trouble(lines, room)
    clipped = (
        line if len(line) <= MAX_WIDTH else f"{line[:MAX_WIDTH]} …" for line in names + shown
    )
    return "\n".join(clipped)


def _names(results: Results) -> list[str]:
    failed = [case for case in results.tests if case.status == FAILED]
    names = []
    for case in failed[:MAX_NAMED]:
        reason = case.message.strip().partition("\n")[0]
        names.append(
            f"FAILED {' '.join(case.id.splitlines())}" + (f" - {reason}" if reason else "")
        )
    if len(failed) > MAX_NAMED:
        names.append(f"... and {len(failed) - MAX_NAMED} more")
    return names


def _findings(results: Results, room: int) -> list[str]:
    shown = [
        f"{case.path}{f':{case.line}' if case.line else ''}: {case.message}"
        for case in results.findings[: room - 1]
    ]
    left = len(results.findings) - len(shown)
    return shown + [f"... and {left} more"] * (left > 0)


def _account(lines: list[str], results: Results, room: int) -> list[str]:
    first = results.failed[0]
    title = re.split("::| > ", first.name or first.id)[-1]
    for runner in dict.fromkeys(results.runners):
        if runner not in _ACCOUNTS:
            continue
        begins, ends = map(re.compile, _ACCOUNTS[runner])
        starts = [at for at, line in enumerate(lines) if begins.match(line)]
        if starts:
            named = re.compile(rf"{re.escape(title)}(?![\w\[])")
            start = next((at for at in starts if named.search(lines[at])), starts[0])
            rest = range(start + 1, len(lines))
            end = next((at for at in rest if ends.match(lines[at])), len(lines))
            return _shorten(
                lines[start:end], room, ends_with_cause=runner in ("pytest", "unittest")
            )
    if "go test" in results.runners and first.name:
        said = (line for case in results.failed for line in case.message.split("\n") if line)
        crash = next(
            (at for at, line in enumerate(lines) if line.startswith("panic: ")), len(lines)
        )
        return [*said, *lines[crash + 1 :]][:room]
    return _around_trouble(lines, room)


def _shorten(lines: list[str], room: int, *, ends_with_cause: bool) -> list[str]:
    if len(lines) <= room:
        return lines
    if not ends_with_cause:
        return [*lines[: room - 1], "..."]
    cause = next((at for at, line in enumerate(lines) if line.startswith("E  ")), len(lines))
    start = max(1, min(cause - room // 2, len(lines) - room + 2))
    return [lines[0], "...", *lines[start : start + room - 2]]


def _around_trouble(lines: list[str], room: int) -> list[str]:
    """The first line that speaks of a failure with what follows it, and the end."""
    first = next((at for at, line in enumerate(lines) if _TROUBLE.search(line)), len(lines))
    start = max(first - 4, 0)
    if len(lines) - start <= room:
        return lines[-room:]
    tail = room // 3
    return [*lines[start : start + room - tail - 1], "...", *lines[-tail:]]
