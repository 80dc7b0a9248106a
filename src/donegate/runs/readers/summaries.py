"""Runners that our code could not reach (in a container, under tox, with `python -I`).

Their closing lines give the counts, and mostly the names of what failed.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from donegate.runs.readers.places import Places
from donegate.runs.results import FAILED, Case, Results, number_repeats

_COUNT = r"\d+ [a-z ]+"
# For each runner: its counts, the name and message of a failure, and a sign that it stopped early.
_FORMATS = {
    "pytest": (
        rf"^(?:=+ )?(no tests ran|{_COUNT}(?:, {_COUNT})*) in [\d.]+s(?: \(\S+\))?(?: =+)?$",
        r"^(?:FAILED|ERROR) (\S+?\.\w+(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - (.*))?$",
        r"^!+ .*(?:Interrupted|stopping after|Exit).* !+$",
    ),
    "unittest": (
        r"^(Ran \d+ tests?) in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(.*)$",
        r"^(?:FAIL|ERROR): (\S+ \(.*)()$",
        r"_FailedTest|^ERROR: setUp",
    ),
    "jest": (
        r"^(?:Tests: +(.*\d+ total)|No tests found.*)$",
        r"^  ● (?!Console$)(.*)\n\n +(.*)$",
        r"Test suite failed to run|^Test Suites:.* of \d+ total",
    ),
    "vitest": (
        r"^(?: +Tests  (.*)|No test files found.*)$",
        r"^ FAIL  (.*)\n(?=(.*))",
        r"Failed Suites|Unhandled Error",
    ),
    "mocha": (
        r"^  (\d+ passing) \(\d+m?s?\)((?:\n  \d+ (?:pending|failing))*)$",
        r"^  \d+\) (.*(?:\n {5,}\S.*){0,9}?):\n\n? +(.*)$",
        r'"(?:before|after) (?:all|each)" hook',
    ),
    "node": (
        r"^ℹ (pass \d+)\nℹ (fail \d+)$",
        r"^test at .*\n✖ (.*?)(?: \([\d.]+ms\))?\n +(.*)$",
        "$^",
    ),
}


def read(text: str, places: Places, clean: Callable[[str], str]) -> Iterator[Results]:
    for runner, (summary, failure, stopped) in _FORMATS.items():
        totals = [" ".join(found.groups("")) for found in re.finditer(summary, text, re.M)]
        if runner == "pytest":
            totals = [each for each in totals if re.search("pass|fail|skip|error|desel|no t", each)]
        if not totals:
            continue
        passed, failed = _counts(" ".join(totals))
        named = dict(re.findall(failure, text, re.M)) if failed or re.search(stopped, text) else {}
        tests = [_case(runner, name, clean(why), places) for name, why in named.items()]
        incomplete = f"{runner} stopped early" if re.search(stopped, text, re.M) else ""
        if len(tests) < failed:
            tests.append(Case(runner, FAILED, message=f"{failed} failed"))
            incomplete = f"{runner} did not name each test that failed"
        number_repeats(tests)
        yield Results(
            tests=tests, runners=[runner] * len(totals), incomplete=incomplete, unnamed=passed
        )


def _counts(totals: str) -> tuple[int, int]:
    def total(pattern: str) -> int:
        return sum(int("".join(found.groups(""))) for found in re.finditer(pattern, totals))

    failed = total(
        r"(\d+) (?:failed|failing|errors?)\b|(?:(?<!expected )failures=|errors=|fail )(\d+)"
    )
    passed = total(r"(\d+) (?:x?passed|passing)|pass (\d+)")
    if ran := total(r"Ran (\d+)"):
        passed = max(ran - failed - total(r"(?:skipped|expected failures)=(\d+)"), 0)
    return passed, failed


def _case(runner: str, name: str, message: str, places: Places) -> Case:
    file, _, rest = name.partition({"pytest": "::", "vitest": " > "}.get(runner, "\0"))
    if runner not in ("pytest", "vitest"):
        return Case(f"{runner}::{' '.join(name.split())}", FAILED, message=message)
    path = places.relative(file)
    return Case(f"{path}::{rest}" if rest else path, FAILED, path, "", message)
