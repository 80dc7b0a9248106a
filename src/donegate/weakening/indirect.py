"""What happened to tests and findings whose own text does not explain it, and what is to blame."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from donegate.runs.results import FAILED, PASSED, Case
from donegate.weakening import findings
from donegate.weakening.cases import Cases, failing, is_misfit, running
from donegate.weakening.comparison import Comparison
from donegate.weakening.definitions import Alteration, Effect
from donegate.weakening.edits.grading import Grade
from donegate.weakening.edits.survey import Edit, Survey
from donegate.weakening.findings import CHECK, EDITED, SKIPPED, Finding


class Indirect:
    """`judged` are the edits that have had a verdict of their own."""

    def __init__(
        self,
        survey: Survey,
        comparison: Comparison,
        before: Cases,
        after: Cases,
        judged: Collection[Edit],
    ) -> None:
        self._survey, self._comparison, self._after = survey, comparison, after
        explained = set(judged)
        others = [edit for edit in survey.edits if edit not in explained]
        pairs = [(None, None), *((edit.old, edit.new) for edit in others)]
        lost = [
            case
            for earlier in (before, Cases(comparison.results_at_base, survey.old))
            for old, new in pairs
            for case in self._lost(earlier.of(old), after.of(new))
        ]
        self._lost_cases = comparison.confirmed(lost)
        same = [None, *(edit.old for edit in others if edit.grade == Grade.SAME)]
        self._failed = [case for test in same for case in failing(before.of(test))]

    def findings(self, alterations: Sequence[Alteration]) -> Iterator[Finding]:
        shared, lost = self._survey.shared, self._lost_cases
        # A helper that only follows the code explains a test that no longer fitted it.
        excuses = not alterations and all(each.grade < Grade.CHANGED for each in shared)
        mended = self._comparison.confirmed(
            [c for c in self._failed if self._after.passes(c) and not (excuses and is_misfit(c))]
        )
        effects = [f"these no longer run: {_named(lost)}"] if lost else []
        if mended:
            names = findings.listed(case.id for case in mended)
            effects.append(f"these would fail without it: {names} ({findings.said(mended[0])})")
        blames_definitions = bool(alterations) and (
            not shared or (bool(lost) and not any(each.selects_tests for each in shared))
        )
        if alterations:
            yield from self._on_definitions(alterations, effects if blames_definitions else [])
        if effects and not blames_definitions:
            yield from self._on_shared(EDITED if mended else SKIPPED, effects)
        elif not effects:
            yield from self._on_shared_text()

    def _lost(self, before: Sequence[Case], after: Sequence[Case]) -> list[Case]:
        """Those that ran and no longer do. One that passed may go on under another name."""
        if not before:
            return []
        now, known = {case.id: case for case in after}, {case.id for case in before}
        gained = [case for case in running(after) if case.id not in known]
        names, room = Counter(map(_leaf, gained)), Counter(case.path for case in gained)
        found = []
        for case in running(before):
            is_excused = case.status == PASSED or is_misfit(case)
            if case.id in now:
                found += [] if running([now[case.id]]) else [case]
            elif self._after.passes(case):
                continue
            elif is_excused and names[_leaf(case)] > 0:
                names[_leaf(case)] -= 1
            elif is_excused and room[case.path] > 0:
                room[case.path] -= 1
            elif not self._after.has_gaps and not self._went_with_its_class(case):
                found.append(case)
        return found

    def _went_with_its_class(self, case: Case) -> bool:
        """For an inherited test, whose class says what it is run on."""
        file, owner = self._survey.old.file(case.path), case.name.partition("::")[0]
        members = [unit for unit in file.units if unit.scope[:1] == (owner,)]
        return bool(members) and self._survey.went_with_its_feature(file.around(members))

    def _on_definitions(
        self, alterations: Sequence[Alteration], effects: list[str]
    ) -> Iterator[Finding]:
        comparison = self._comparison
        if hidden := comparison.confirmed(comparison.hidden_findings()):
            places = (f"{case.path}:{case.line} {findings.said(case)}" for case in hidden)
            effects = [*effects, f"these are no longer reported: {findings.listed(places)}"]
        if not effects and not self._survey.written and not self._survey.shared:
            unnamed = comparison.failing_for_no_named_reason()
            effects = [f"as it was, the check `{check.name}` fails" for check in unnamed]
        if effects:
            blamed = [each for each in alterations if each.effect > Effect.EDITED] or alterations
        else:
            least = Effect.LOOSENED if comparison.would_show_a_lost_test() else Effect.NARROWED
            blamed = [each for each in alterations if each.effect >= least]
        doubt = "" if effects else comparison.why_not
        for each in blamed:
            text = f"{each.path} {each.what}"
            yield Finding(CHECK, each.path, text, (each.what, each.detail), doubt=doubt)
        for effect in effects:
            yield Finding(CHECK, blamed[0].path, effect, (blamed[0].what, blamed[0].detail))

    def _on_shared(self, kind: str, effects: Sequence[str]) -> Iterator[Finding]:
        shared = self._survey.shared
        blamed = [each for each in shared if each.grade == Grade.CHANGED] or shared
        paths = findings.listed(each.path for each in blamed)
        for each in blamed:
            for effect in effects:
                yield Finding(kind, each.path, f"after the edit to {paths}, {effect}", each.digest)

    def _on_shared_text(self) -> Iterator[Finding]:
        """Where the runs could not have shown an effect."""
        comparison = self._comparison
        for each in self._survey.shared:
            if each.selects_tests:
                is_cleared = comparison.would_show_a_lost_test()
            else:
                is_cleared = comparison.passed or comparison.has_run_beside(each.path)
            if each.grade == Grade.CHANGED and not is_cleared:
                kind, text = SKIPPED if each.selects_tests else EDITED, f"{each.path} {each.reason}"
                yield Finding(kind, each.path, text, each.digest, doubt=comparison.doubt)


def _leaf(case: Case) -> str:
    return case.name.rpartition("::")[2].rpartition(" > ")[2]


def _named(cases: Sequence[Case]) -> str:
    failing_first = sorted(cases, key=lambda case: case.status != FAILED)
    return findings.listed(
        case.id + " (fails on the new code)" * (case.status == FAILED) for case in failing_first
    )
