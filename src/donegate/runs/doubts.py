"""Reasons not to excuse a failure, even though the old code fails in the same way."""

from __future__ import annotations

import re
from collections import Counter

from donegate import globs
from donegate.runs.readers import diagnostics
from donegate.runs.readers.collect import RUNNERS
from donegate.runs.results import Results
from donegate.runs.steps import Step
from donegate.tree.content import Diff

_READ = (*RUNNERS, *diagnostics.FORMATS, diagnostics.ESLINT)
# Old code runs with the packages that are installed now. Go and Cargo fetch their own.
_LOCK_FILES = (
    *("*.lock", "!Cargo.lock", "*-lock.json", "*-lock.yaml"),
    *("requirements*.txt", "**/requirements/*"),
)
_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "package.json", "Pipfile")
_PIN = re.compile(r"""[=<>~!]= ?\d|[<>]\d|["'][\^~]?\d+\.[\dx*]""")


def changed_dependencies(diff: Diff) -> str:
    """An upgrade breaks the old code too. A package that was only added does not."""
    for change in diff.changes:
        is_lock = globs.path_matches(_LOCK_FILES, change.path)
        if not change.old or not (is_lock or globs.path_matches(_MANIFESTS, change.path)):
            continue
        before, after = diff.old_text(change.path), diff.new_text(change.path)
        gone = _entries(before or "") - _entries(after or "")
        pins = [line for line in gone if _PIN.search(line) and not re.match('"?version', line)]
        if before is None or (gone if is_lock else pins):
            return f"{change.path} changed, and the old code ran with the packages installed now"
    return ""


def _entries(text: str) -> Counter[str]:
    lines = (line.strip().rstrip(",") for line in text.splitlines())
    return Counter(line for line in lines if line and not line.startswith(("#", "content-hash")))


def is_read(step: Step) -> bool:
    """Do its failures come one by one?"""
    return diagnostics.format_of(step.tool) in _READ


def hiding(plan: list[Step], results: Results) -> str:
    """Why an old failure may have kept a new one from showing."""
    if results.incomplete:
        return f"an old failure may hide a new one: {results.incomplete}"
    stoppers = [word for step in plan if step.tool in ("go test", "mocha") for word in step.argv]
    if not {"-failfast", "--failfast", "--bail", "-b"}.isdisjoint(stoppers):
        return "an old failure may hide a new one: the runner stops at its first failure"
    if plan and plan[-1].repeats:
        return f"an old failure may have stopped `{plan[-1].text}` before all of it ran"
    if len(plan) > 1 and not _reached_its_end(plan, results):
        return f"an old failure may have kept `{plan[-1].text}` from running"
    return ""


def _reached_its_end(plan: list[Step], results: Results) -> bool:
    planned = Counter(diagnostics.format_of(step.tool) for step in plan)
    seen = Counter([*results.runners, *results.linters])
    seen["node"] = min(seen["node"], 1)  # it reports once for each file
    if is_read(plan[-1]):
        last = diagnostics.format_of(plan[-1].tool)
        return seen[last] >= planned[last]
    # Results that no other step accounts for are the last one's, as with `manage.py test`.
    return all(map(is_read, plan[:-1])) and bool(seen - planned)
