"""The findings of linters, type checkers, compilers and formatters.

An id holds the file and the words but no line number, so it survives edits around it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from donegate.runs.readers.places import Places
from donegate.runs.results import FAILED, Case, Results, number_repeats

_FILE = r"(?P<file>(?:[A-Za-z]:)?[^\s:][^:\n]{0,400}\.\w+)"
_LINE = r":(?P<line>\d+)"
_SAID = r"(?P<said>.*)"
_CODED = r"(?P<said>(?:[A-Z]{1,5}\d{1,4}:?|[a-z]+(?:-[a-z]+)+:|SyntaxError:) .*)"

# A format's name, the tools that print it, and its patterns. The first to match a place wins.
FORMATS: dict[str, tuple[str, ...]] = {
    "coded": (
        "ruff check, flake8, pylint, pycodestyle",
        rf"^{_FILE}(?::cell \d+)?{_LINE}:\d+: {_CODED}$",
        rf"^{_CODED}\n *--> {_FILE}(?::cell \d+)?{_LINE}",
    ),
    "mypy": (
        "mypy, dmypy",
        rf"^{_FILE}(?:{_LINE}(?::\d+){{0,3}})?: (?:fatal )?error: {_SAID}$",
    ),
    "pyright": ("pyright", rf"^ +{_FILE}{_LINE}:\d+ - (?P<said>(?:error|warning): .*)$"),
    "tsc": (
        "tsc, tsgo",
        rf"^{_FILE}[(:](?P<line>\d+)[,:]\d+(?:\):| -) error (?P<said>TS\d+: .*)$",
    ),
    "biome": (
        "biome check, biome ci, biome lint, biome format",
        rf"^{_FILE}(?:{_LINE}:\d+)? (?P<rule>[\w/]+) [ A-Z]*━+\n\n +(?P<said>[×✖!⚠] .*)$",
    ),
    "unformatted": (
        "ruff format, black, prettier, cargo fmt, isort",
        rf"^(?:Would reformat:|would reformat|\[warn\]) {_FILE}$",
        rf"^unformatted: .*\n *--> {_FILE}(?::.*)?$",
        rf"^{_FILE}:\d+:\d+: unformatted: .*$",
        rf"^Diff in {_FILE}(?::| at line )\d+:$",
        rf"^ERROR: {_FILE} Imports are incorrectly sorted",
        rf"^(?:error: (?:cannot format|Failed to parse)|\[error\]) {_FILE}:(?P<said>.*[a-z].*)$",
    ),
    "rustc": (
        "cargo check, cargo build, cargo clippy, rustc, ty",
        rf"^(?P<said>(?:error|warning)(?:\[[\w-]+\])?: .*)\n *--> {_FILE}{_LINE}",
        rf"^(?P<file>\S+\.rs){_LINE}:\d+: (?P<said>(?:error|warning).*)$",
    ),
    "go": (
        "go vet, go build, staticcheck, golangci-lint",
        rf"^(?:vet: )?(?P<file>[^\s:][^:\n]*\.go){_LINE}:\d+: {_SAID}$",
    ),
}
ESLINT = "eslint"
_ESLINT_FILE = re.compile(rf"^{_FILE}\n(?P<list>(?: +\d+:\d+ +(?:error|warning) .*\n?)+)", re.M)
# Past one of these a tool stops looking, so there may be more than it printed.
_STOPS = re.compile(
    r"errors prevented further checking|too many errors|Diagnostics not shown|"
    r"^error: could not compile|^vet: |error TS1\d\d\d:",
    re.M,
)
_WARNING = re.compile(r" ?(?:warning\b|\S+ [!⚠] )")
_MOVING = re.compile(r"\b(lines?|row|column|col) \d+(?:-\d+)?|:\d+(?::\d+)?\b|\[\*\] ")


def format_of(tool: str) -> str:
    """The name under which a tool's findings appear in `Results.linters`."""
    return next((name for name, (tools, *_) in FORMATS.items() if tool in tools.split(", ")), tool)


def read(text: str, places: Places, clean: Callable[[str], str]) -> Results:
    found: dict[int, tuple[str, Case]] = {}
    warnings_fail = "too many warnings" in text
    for at, name, file, line, said in _matches(text):
        if _WARNING.match(said) and not warnings_fail:
            continue
        path, message = places.relative(file), clean(said.strip())
        words = " ".join(_MOVING.sub(r"\1", message).split())
        found.setdefault(at, (name, Case(f"{path}::{words}", FAILED, path, "", message, line)))
    findings = [case for _, (_, case) in sorted(found.items())]
    number_repeats(findings)
    stop = _STOPS.search(text) if findings else None
    return Results(
        findings=findings,
        linters=list(dict.fromkeys(name for name, _ in found.values())),
        incomplete="the tool stopped before it had looked at everything" if stop else "",
    )


def _matches(text: str) -> Iterator[tuple[int, str, str, int, str]]:
    for name, (_, *patterns) in FORMATS.items():
        for pattern in patterns:
            for match in re.finditer(pattern, text, re.M):
                parts = match.groupdict("")
                said = f"{parts.get('rule', '')} {parts.get('said', 'is not formatted')}"
                yield match.start(), name, parts["file"], int(parts.get("line") or 0), said
    for block in _ESLINT_FILE.finditer(text):
        for entry in re.finditer(r"(\d+):\d+ +(.*)", block["list"]):
            at = block.start("list") + entry.start()
            yield at, ESLINT, block["file"], int(entry[1]), " ".join(entry[2].split())
