"""Gives each kind of suspect to the part that can judge it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from donegate import config
from donegate.flags import Flag
from donegate.runs.results import Results
from donegate.tree.content import Diff
from donegate.weakening import awareness, retrial, suppressions
from donegate.weakening.definitions import gate, hooks
from donegate.weakening.findings import GATE, HOOK, Finding, to_flags
from donegate.weakening.triage import Suspects
from donegate.weakening.trial import Trials


def review(
    diff: Diff,
    suspects: Suspects,
    checks: Sequence[config.Check],
    results_now: Callable[[config.Check], Results | None],
    deadline: float,
) -> list[Flag]:
    trials = Trials(diff, checks, results_now, deadline)
    found = [
        *retrial.find(trials, suspects),
        *suppressions.find(trials, suspects.suppressing),
        *awareness.find(diff, suspects.aware),
    ]
    if suspects.gate:
        for what, detail in gate.loosenings(diff, checks, trials.reach):
            found.append(Finding(GATE, config.FILE_NAME, f"it {what}", (what, detail)))
    for path, what in hooks.loosenings(diff, suspects.hooks):
        found.append(Finding(HOOK, path, f"{path} {what}", (what, hooks.wiring_of(diff, path))))
    return to_flags(found)
