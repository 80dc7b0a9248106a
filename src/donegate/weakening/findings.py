"""Single observations, and how those of one kind become one flag."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from donegate import state
from donegate.flags import Flag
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


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    path: str
    text: str
    cause: object  # what a judgment is bound to: free of line numbers and of what a run showed
    line: int = 0
    doubt: str = ""  # why it rests on the text alone


def to_flags(findings: Sequence[Finding]) -> list[Flag]:
    """One for each kind, so that one judgment answers a change that touched many tests."""
    flags = []
    for kind, heading in _HEADINGS.items():
        if not (found := [each for each in findings if each.kind == kind]):
            continue
        texts = list(dict.fromkeys(each.text for each in found))
        lines = texts[:MAX_LINES] + [f"and {len(texts) - MAX_LINES} more"] * (
            len(texts) > MAX_LINES
        )
        if doubt := next((each.doubt for each in found if each.doubt), ""):
            lines.append(f"Could not compare by running, so this rests on the text: {doubt}")
        causes = sorted({state.digest(each.path, each.cause) for each in found})
        flags.append(
            Flag(
                kind=kind,
                message="\n  ".join((heading, *lines)),
                fingerprint=state.digest(kind, causes),
                path=found[0].path,
                line=found[0].line,
            )
        )
    return flags


def listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - MAX_NAMES} more" * (len(unique) > MAX_NAMES)
    return ", ".join(name[:120] for name in unique[:MAX_NAMES]) + more


def said(case: Case) -> str:
    """The gist of a failure, on one line."""
    return " ".join(case.message.split())[:140]
