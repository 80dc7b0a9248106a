"""The output of `go test`, plain or as JSON. Only the last line of a package names it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator

from donegate import fastjson, state
from donegate.runs.readers.places import Places
from donegate.runs.results import FAILED, PASSED, SKIPPED, Case, Results

_STATUS = {"PASS": PASSED, "FAIL": FAILED, "SKIP": SKIPPED}
_TURN = re.compile(r"=== (?:RUN|CONT|NAME) +(\S*)")
_VERDICT = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_PACKAGE = re.compile(r"(ok  |FAIL|\?   )\t(\S+)[\t ](.*)")
_BENCHMARK = re.compile(r"Benchmark\S*\s+\d+\s+[\d.]+ ns/op")


def read(text: str, places: Places, clean: Callable[[str], str]) -> Results:
    if not any(
        sign in text for sign in ("ok  \t", "FAIL\t", "?   \t", "\t\tcoverage:", '"Action":')
    ):
        return Results()
    tests: list[Case] = []
    statuses: dict[str, str] = {}
    said: dict[str, list[str]] = {}
    current = incomplete = ""
    seen, crashed, unnamed = False, False, 0
    for line in _lines(text):
        if turn := _TURN.match(line):
            current = turn[1]
        elif "--- " in line and (verdict := _VERDICT.search(line)):
            current = verdict[2]
            if statuses.get(current) != FAILED:  # -count runs a test several times
                statuses[current] = _STATUS[verdict[1]]
        elif package := _PACKAGE.match(line):
            seen, folder = True, _folder(package[2], places)
            if package[1] != "FAIL":  # any failure here was printed by a test that passed
                statuses = {name: each for name, each in statuses.items() if each != FAILED}
                unnamed += package[1] == "ok  " and not statuses and "[no test" not in package[3]
            elif crashed or FAILED not in statuses.values():
                incomplete = f"the package {package[2]} did not build or did not run to its end"
                tests.append(
                    Case(folder, FAILED, message=clean(re.sub(r"[\d.]+s$", "", package[3])))
                )
            tests += _cases(folder, statuses, said, places, clean)
            statuses, said, current, crashed = {}, {}, "", False
        elif "\t\tcoverage:" in line:  # a package without tests, under -cover
            seen = True
        elif _BENCHMARK.match(line):
            unnamed += 1
        else:
            crashed |= line.startswith(("panic: ", "fatal error: "))
            if line.startswith(("    ", "panic: ")) and len(said.setdefault(current, [])) < 8:
                said[current].append(line.strip())
    return Results(tests=tests, runners=["go test"] * seen, incomplete=incomplete, unnamed=unnamed)


def _lines(text: str) -> Iterator[str]:
    """JSON events of packages that run side by side are interleaved."""
    packages: dict[str, list[str]] = {}
    for line in text.split("\n"):
        if not line.startswith(('{"Time":', '{"Action":')):
            yield line
            continue
        try:
            event = fastjson.loads(line)
        except ValueError:
            continue
        packages.setdefault(event.get("Package", ""), []).append(event.get("Output", ""))
    for pieces in packages.values():
        yield from "".join(pieces).split("\n")


def _cases(
    folder: str,
    statuses: dict[str, str],
    said: dict[str, list[str]],
    places: Places,
    clean: Callable[[str], str],
) -> Iterator[Case]:
    defined = _definitions(folder, places) if statuses else {}
    for name, status in statuses.items():
        path, line = defined.get(name.partition("/")[0], ("", 0))
        message = clean("\n".join(said[name])) if status != PASSED and name in said else ""
        yield Case(f"{folder}::{name}", status, path, "", message, line)


def _folder(package: str, places: Places) -> str:
    """A package's folder, or its import path where that is not found."""
    start = places.folder
    while not os.path.isfile(f"{start}/go.mod") and len(start) > len(places.root):
        start = os.path.dirname(start)
    module = re.search(rb'^module\s+"?([^\s"]+)', state.read(f"{start}/go.mod"), re.M)
    if module and f"{package}/".startswith(prefix := f"{os.fsdecode(module[1])}/"):
        return places.relative(os.path.join(start, package[len(prefix) :]))
    return package


def _definitions(folder: str, places: Places) -> dict[str, tuple[str, int]]:
    full = os.path.join(places.root, folder)
    found = {}
    for name in os.listdir(full) if os.path.isdir(full) else ():
        if name.endswith("_test.go") and os.path.isfile(file := os.path.join(full, name)):
            for number, line in enumerate(state.read(file).split(b"\n"), 1):
                if line.startswith((b"func Test", b"func Example", b"func Fuzz")):
                    found[os.fsdecode(line[5:].partition(b"(")[0])] = places.relative(file), number
    return found
