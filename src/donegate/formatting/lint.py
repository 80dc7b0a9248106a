"""What a `[[lint]]` command finds in an edited file that it did not find before the edit."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from donegate.config import FileCommand
from donegate.formatting.edited import Beside, Edit
from donegate.process import Finished
from donegate.runs.readers import diagnostics
from donegate.runs.readers.places import Places

SHOWN = 10
_WIDTH = 300
_NOT_STARTED = (126, 127)
_PLACED = r"(\D.*?):(\d+):(?:\d+:)? *(.+)"  # file:line: message, as most other tools print


class _Finding(NamedTuple):
    said: str
    line: int = 0

    @property
    def key(self) -> str:
        """What stays the same when lines move."""
        return re.sub(r"\b\d+\b", "", self.said)


def new_findings(edit: Edit, linter: FileCommand) -> str:
    """A clean file costs one run. The earlier text is linted only where there are findings."""
    done = edit.run(linter, edit.path)
    if done.code is None or done.code in _NOT_STARTED:
        how = "timed out" if done.code is None else "could not be started"
        return f"donegate did not lint {edit.path}: `{linter.run}` {how}."
    found = _findings(edit, edit.path, done)
    if found and (earlier := edit.before()):
        with Beside(edit, earlier) as copy:
            before = edit.run(linter, copy)
        if before.code is None:
            return ""
        found = _without(found, _findings(edit, copy, before), edit.read(), earlier)
    if not found:
        return ""
    lines = [f"  {edit.path}:{line}: {said}" if line else f"  {said}" for said, line in found]
    if len(lines) > SHOWN:
        lines[SHOWN:] = [f"  and {len(lines) - SHOWN} more"]
    return "\n".join([f"New findings of `{linter.run}` in {edit.path}:", *lines])


def _findings(edit: Edit, path: str, done: Finished) -> list[_Finding]:
    """Those in the file at `path`, worded as if it were the edited file."""
    name, own_name = posixpath.basename(path), posixpath.basename(edit.path)
    output = edit.masked(done.output) if done.output else ""
    known = diagnostics.read(output, Places(edit.root, edit.root), str).findings
    if known:
        return [
            _Finding(case.message.replace(name, own_name), case.line)
            for case in known
            if case.path == path
        ]
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    placed = [found for line in lines if (found := re.match(_PLACED, line))]
    if placed:
        return [
            _Finding(found[3].replace(name, own_name)[:_WIDTH], int(found[2]))
            for found in placed
            if found[1].endswith(name)
        ]
    return [_Finding(line.replace(name, own_name)[:_WIDTH]) for line in lines] if done.code else []


def _without(found: list[_Finding], old: list[_Finding], text: str, earlier: str) -> list[_Finding]:
    """Of several that read the same, those on lines that were there before are the old ones."""
    lines, old_lines = ["", *text.split("\n")], set(earlier.split("\n"))
    excused = Counter(finding.key for finding in old)
    new = []
    for finding in sorted(found, key=lambda f: old_lines.isdisjoint(lines[f.line : f.line + 1])):
        excused[finding.key] -= 1
        if excused[finding.key] < 0:
            new.append(finding)
    return sorted(new, key=lambda finding: finding.line)
