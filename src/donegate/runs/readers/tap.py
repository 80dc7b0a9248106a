"""TAP, as `node file.test.js`, tape and bats print it. It does not say where a test is."""

from __future__ import annotations

import re
from collections.abc import Callable

from donegate.runs.results import FAILED, PASSED, SKIPPED, Case, Results, number_repeats

_POINT = re.compile(r"( *)(not )?ok \d+(?: -)? ?(.*?)(?: # ((?i:skip|todo)).*)?$")


def read(text: str, clean: Callable[[str], str]) -> Results:
    plans = re.findall(r"^1\.\.(\d+)(?: #.*)?$", text, re.M)
    if not plans and not re.search(r"^TAP version \d+$", text, re.M):
        return Results()
    tests: list[Case] = []
    parents: list[tuple[int, str]] = []
    suites: set[int] = set()
    points, in_details = 0, False
    for line in text.split("\n"):
        body = line.lstrip()
        indent = len(line) - len(body)
        if in_details or (body == "---" and tests):
            in_details = body != "..."
            if body == "type: 'suite'":
                suites.add(len(tests) - 1)
            elif tests[-1].status == FAILED and re.match(r"(error|name|actual): (?![|>]-?$)", body):
                tests[-1].message = f"{tests[-1].message} {clean(body)}".strip()
        elif body.startswith("# Subtest: "):
            parents = [*(each for each in parents if each[0] < indent), (indent, body[11:])]
        elif point := _POINT.match(line):
            name = " > ".join([*(title for depth, title in parents if depth < indent), point[3]])
            status = SKIPPED if point[4] else FAILED if point[2] else PASSED
            tests.append(Case(f"tap::{clean(name) if '/' in name else name}", status))
            points += not indent
    tests = [case for at, case in enumerate(tests) if at not in suites or case.status == FAILED]
    number_repeats(tests)
    whole = plans and points >= sum(map(int, plans)) and "\nBail out!" not in text
    return Results(tests=tests, runners=["node"], incomplete="" if whole else "the TAP ends early")
