"""The output of `cargo test`. With `-q` it names only the tests that fail."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable

from donegate import state
from donegate.runs.readers.places import Places
from donegate.runs.results import FAILED, PASSED, SKIPPED, Case, Results, number_repeats

_TARGET = re.compile(
    r" +(?:Running (?:unittests )?(\S+) \(.*[/\\]([^/\\]+)-[0-9a-f]{16}(?:\.exe)?\)"
    r"|Doc-tests (\S+))$"
)
_TEST = re.compile(
    r"test (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. (ok$|FAILED$|ignored)"
)
_OUTPUT = re.compile(r"---- (.+) stdout ----$")
_TOTAL = re.compile(
    r"test result: (ok|FAILED)\. (\d+) passed; (\d+) failed; \d+ ignored; (\d+) measured"
)
_STATUS = {"ok": PASSED, "FAILED": FAILED, "ignored": SKIPPED}


def read(text: str, places: Places, clean: Callable[[str], str]) -> Results:
    if not re.search(r"^running \d+ tests?$", text, re.M):
        return Results()
    tests: list[Case] = []
    statuses: dict[str, str] = {}
    said: dict[str, list[str]] = {}
    scope = speaker = incomplete = ""
    listing, running, unnamed = False, False, 0
    packages = _packages(places.folder)
    for line in text.split("\n"):
        if (target := _TARGET.match(line)) and not speaker:
            incomplete = "a test program crashed" if running else incomplete
            source, crate = target[1] or "", target[2] or target[3]
            scope = source and (_target(source, crate, packages, places) or f"{crate}/{source}")
        elif line in ("failures:", "successes:"):  # first their output, then their names
            listing, speaker = line == "failures:", ""
        elif output := _OUTPUT.match(line):
            speaker = output[1]
        elif speaker:
            if (
                line
                and not line.startswith("note: run with")
                and len(said.setdefault(speaker, [])) < 8
            ):
                said[speaker].append(re.sub(r"^(thread '.*') \(\d+\)", r"\1", line))
        elif line.startswith("running "):
            running = True
        elif test := _TEST.match(line):
            statuses[test[1]] = _STATUS[test[2]]
        elif listing and line.startswith("    "):
            statuses[line.strip()] = FAILED
        elif total := _TOTAL.match(line):
            if total[1] == "ok":
                statuses = {name: each for name, each in statuses.items() if each != FAILED}
            counted = int(total[2]) + int(total[4])
            unnamed += max(counted - [*statuses.values()].count(PASSED), 0)
            for name, status in statuses.items():
                message = clean("\n".join(said[name])) if name in said else ""
                tests.append(_case(name, status, message, scope, places))
            statuses, said, listing, running = {}, {}, False, False
    number_repeats(tests)
    if running:
        incomplete = "a test program crashed"
        tests += [_case(name, each, "", scope, places) for name, each in statuses.items()]
    elif "to rerun pass" in text and not re.search(r"^error: \d+ targets? failed", text, re.M):
        incomplete = incomplete or "cargo test stops at the first target that fails"
    return Results(tests=tests, runners=["cargo test"], incomplete=incomplete, unnamed=unnamed)


def _case(name: str, status: str, message: str, scope: str, places: Places) -> Case:
    if doc := re.fullmatch(r"(.+\.rs) - (.*?) ?\(line (\d+)\)", name):
        path = places.relative(doc[1])
        return Case(f"{path}::doc {doc[2]}".rstrip(), status, path, "", message, int(doc[3]))
    is_file = os.path.isfile(os.path.join(places.root, scope))
    path = _module_file(scope, name, places) if is_file else ""
    return Case(f"{scope or 'cargo'}::{name}", status, path, "", message)


def _packages(folder: str) -> dict[str, str]:
    """The crate name of each package at or near the folder."""
    found = {}
    for depth in range(4):
        for manifest in glob.glob(f"{glob.escape(folder)}/{'*/' * depth}Cargo.toml"):
            name = re.search(rb'^name *= *"(.+?)"', state.read(manifest), re.M)
            if name and "/target/" not in manifest.removeprefix(folder):
                found[os.path.dirname(manifest)] = os.fsdecode(name[1]).replace("-", "_")
        if found and b"[workspace" not in state.read(f"{folder}/Cargo.toml"):
            break
    return found


def _target(source: str, crate: str, packages: dict[str, str], places: Places) -> str:
    """Cargo names a source from its package's folder, and does not say which package that is."""
    found = [each for each in packages if os.path.isfile(os.path.join(each, source))]
    if len(found) > 1:
        found = [each for each in found if packages[each] == crate]
    return places.relative(os.path.join(found[0], source)) if len(found) == 1 else ""


def _module_file(target: str, name: str, places: Places) -> str:
    """The deepest module of `a::b::test` that has a file of its own."""
    modules = name.split("::")[:-1]
    while modules:
        stem = "/".join(filter(None, [os.path.dirname(target), *modules]))
        for path in (f"{stem}.rs", f"{stem}/mod.rs"):
            if os.path.isfile(os.path.join(places.root, path)):
                return path
        modules.pop()
    return target
