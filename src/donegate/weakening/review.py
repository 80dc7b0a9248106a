"""Gives each kind of suspect to the part that can judge it, and loads no other part."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from donegate import config
from donegate.weakening.findings import GATE, HOOK, Finding

if TYPE_CHECKING:
    from donegate.runs.results import Results
    from donegate.tree.content import Diff
    from donegate.weakening.triage import Suspects
    from donegate.weakening.trial import Trials


def review(
    diff: Diff,
    suspects: Suspects,
    checks: Sequence[config.Check],
    results_now: Callable[[config.Check], Results | None],
    deadline: float,
) -> Iterator[Finding]:
    @cache
    def trials() -> Trials:
        from donegate.weakening.trial import Trials

        return Trials(diff, checks, results_now, deadline)

    if suspects.tests or suspects.inline or suspects.definitions:
        yield from _on_tests(diff, suspects, trials)
    if suspects.suppressing:
        from donegate.weakening import suppressions

        yield from suppressions.find(trials(), suspects.suppressing)
    if suspects.aware:
        from donegate.weakening import awareness

        yield from awareness.find(diff, suspects.aware)
    if suspects.gate:
        from donegate.weakening.definitions import gate

        for what, detail in gate.loosenings(diff, checks, trials().reach):
            yield Finding(GATE, config.FILE_NAME, f"it {what}", (what, detail))
    if suspects.hooks:
        from donegate.weakening.definitions import hooks

        for path, what in hooks.loosenings(diff, suspects.hooks):
            yield Finding(HOOK, path, f"{path} {what}", (what, hooks.wiring_of(diff, path)))


def _on_tests(diff: Diff, suspects: Suspects, trials: Callable[[], Trials]) -> Iterator[Finding]:
    from donegate.weakening.edits.survey import Survey

    survey = Survey(diff, suspects.tests, suspects.inline)
    if suspects.definitions or survey.doubtful or survey.shared:
        from donegate.weakening import retrial

        yield from retrial.find(trials(), suspects, survey)
