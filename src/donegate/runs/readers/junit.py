"""JUnit XML, in the dialects that runners write. Only files that this run wrote are read."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from donegate import state
from donegate.runs.readers.places import Places
from donegate.runs.results import FAILED, PASSED, SKIPPED, Case, Results, join, number_repeats

_NOT_RUN = ("notrun", "disabled", "skipped", "suppressed")


def signatures(pattern: str, root: str, folder: str) -> dict[str, list[int]]:
    """Of the files that a path, folder or wildcard names, from the check's folder or the root."""
    files = []
    for start in dict.fromkeys((folder, root)):
        full = os.path.join(start, pattern)
        if os.path.isfile(full):
            files.append(full)
        elif os.path.isdir(full):
            files += glob.glob(os.path.join(glob.escape(full), "**", "*.xml"), recursive=True)
        else:
            files += glob.glob(os.path.join(glob.escape(start), pattern), recursive=True)
    return {file: state.signature(file) for file in sorted(files) if os.path.isfile(file)}


def read(
    pattern: str, earlier: dict[str, list[int]], places: Places, clean: Callable[[str], str]
) -> Results:
    now = signatures(pattern, places.root, places.folder)
    fresh = [file for file, signature in now.items() if signature != earlier.get(file)]
    if not fresh:
        return Results(incomplete=f"the run wrote no {pattern}")
    found = join([_read_file(file, places, clean) for file in fresh])
    number_repeats(found.tests)
    return found.replace(runners=["junit"] if found.tests or not found.incomplete else [])


def _read_file(file: str, places: Places, clean: Callable[[str], str]) -> Results:
    tests: list[Case] = []
    try:
        tests.extend(_cases(file, places, clean))
    except (ElementTree.ParseError, OSError, ValueError, LookupError) as error:
        why = f"{places.relative(file)} is not a JUnit file: {error}"
        return Results(tests=tests, incomplete=why)
    broken = any(case.message.startswith(("collection failure", "suite error")) for case in tests)
    return Results(tests=tests, incomplete="some tests could not be loaded" if broken else "")


def _cases(file: str, places: Places, clean: Callable[[str], str]) -> Iterator[Case]:
    around: list[ElementTree.Element] = []
    for event, element in ElementTree.iterparse(file, ("start", "end")):
        if event == "start":
            element.tag = element.tag.rpartition("}")[2]
            if not around and element.tag not in ("testsuites", "testsuite"):
                raise ValueError(f"it holds <{element.tag}>")
            around.append(element)
            continue
        around.pop()
        if not around or around[-1].tag not in ("testsuites", "testsuite"):
            continue
        if element.tag == "testcase":
            yield _case(element, around[-1], places, clean)
        elif element.tag in ("error", "failure"):
            message = clean(f"suite error: {_message(element)}")
            yield Case(around[-1].get("name") or "junit", FAILED, message=message)
        around[-1].remove(element)  # so that memory does not grow with the file


def _case(
    test: ElementTree.Element,
    suite: ElementTree.Element,
    places: Places,
    clean: Callable[[str], str],
) -> Case:
    status, message = PASSED, ""
    if test.get("status", "").lower() in _NOT_RUN or test.get("result") in _NOT_RUN:
        status = SKIPPED
    for child in test:
        if status != FAILED and child.tag in ("failure", "error", "skipped"):
            status, message = SKIPPED if child.tag == "skipped" else FAILED, clean(_message(child))
    group = places.portable(test.get("classname") or suite.get("name") or "junit")
    file = test.get("file") or suite.get("file") or suite.get("filepath") or ""
    path = places.relative(file) if file else ""
    name, line = places.portable(test.get("name", "")), test.get("line", "")
    return Case(f"{group}::{name}", status, path, "", message, int(line) if line.isdecimal() else 0)


def _message(element: ElementTree.Element) -> str:
    return (element.get("message") or element.text or "").strip()[:4000]
