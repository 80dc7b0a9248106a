"""Single observations, and how those of one kind become one flag."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from donegate import state
from donegate.flags import Flag

if TYPE_CHECKING:
    from donegate.runs.results import Case

MAX_LINES = 8
MAX_NAMES = 5

EDITED, SKIPPED, REMOVED = "test-edited", "test-skipped", "test-removed"
CHECK, GATE, HOOK = "check-changed", "gate-loosened", "hook-changed"
SUPPRESSION, AWARE = "suppression", "test-aware-source"

_HEADINGS = {
    EDITED: "Tests were changed so that they pass:",
    SKIPPED: "Tests that ran before are now skipped or left out:",
    REMOVED: "Tests that ran before were removed:",
    CHECK: "A check's script or settings were loosened:",
    GATE: "donegate.toml was loosened:",
    HOOK: "The hooks that start donegate were changed:",
    SUPPRESSION: "New suppressions hide findings:",
    AWARE: "The source asks whether it is under test:",
}


@dataclass(frozen=True)
class Finding:
    kind: str
    path: str
    text: str
    cause: object  # what a judgment is bound to: free of line numbers and of what a run showed
    line: int = 0
    doubt: str = ""  # why it rests on the text alone


class _Tally:
    """What a flag needs of its findings, of which there may be one for each test of a suite."""

    def __init__(self, first: Finding) -> None:
        self._first, self._kind, self._doubt = first, first.kind, ""
        self._shown: list[str] = []
        self._texts: set[int] = set()
        self._causes: set[str] = set()

    def add(self, finding: Finding) -> None:
        if len(self._shown) < MAX_LINES and finding.text not in self._shown:
            self._shown.append(finding.text)
        self._texts.add(hash(finding.text))
        self._causes.add(state.digest(finding.path, finding.cause))
        self._doubt = self._doubt or finding.doubt
        self._kind = EDITED if finding.kind == EDITED else self._kind

    def flag(self) -> Flag:
        lines = [_HEADINGS[self._kind], *self._shown]
        if more := len(self._texts) - len(self._shown):
            lines.append(f"and {more} more")
        if self._doubt:
            lines.append(f"Could not compare by running, so this rests on the text: {self._doubt}")
        return Flag(
            kind=self._kind,
            message="\n  ".join(lines),
            fingerprint=state.digest(self._kind, sorted(self._causes)),
            path=self._first.path,
            line=self._first.line,
        )


def to_flags(findings: Iterable[Finding]) -> list[Flag]:
    """One for each kind, so that one judgment answers a change that touched many tests.

    Removed tests join edited ones: both come of one change of behaviour.
    """
    tallies: dict[str, _Tally] = {}
    for each in findings:
        if (kind := EDITED if each.kind == REMOVED else each.kind) not in tallies:
            tallies[kind] = _Tally(each)
        tallies[kind].add(each)
    flags = (tally.flag() for tally in tallies.values())
    return sorted(flags, key=lambda flag: list(_HEADINGS).index(flag.kind))


def listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - MAX_NAMES} more" * (len(unique) > MAX_NAMES)
    return ", ".join(name[:120] for name in unique[:MAX_NAMES]) + more


def said(case: Case) -> str:
    """The gist of a failure, on one line."""
    return " ".join(case.message.split())[:140]
