"""Decides what became of one old test: by what the runs showed first, and by its text second."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from donegate.runs.results import Case
from donegate.weakening import findings
from donegate.weakening.cases import Cases, failing, is_misfit, running
from donegate.weakening.comparison import Comparison
from donegate.weakening.edits import grading
from donegate.weakening.edits.grading import SKIPS, Grade
from donegate.weakening.edits.suite import Test
from donegate.weakening.edits.survey import Edit, Heirs, Survey
from donegate.weakening.findings import EDITED, REMOVED, SKIPPED, Finding

_ALWAYS_SKIPPED = frozenset(("skip", "ignore", "xit", "todo"))


class Verdicts:
    """`before` holds the old tests' results on the new source, and `after` the results of now."""

    def __init__(self, survey: Survey, comparison: Comparison, before: Cases, after: Cases) -> None:
        self._survey, self._comparison = survey, comparison
        self._before, self._after = before, after

    @cached_property
    def _heirs(self) -> Heirs:
        return Heirs(self._survey, list(filter(self._runs_now, self._survey.written)))

    def on(self, edit: Edit) -> Finding | None:
        cases = self._before.of(edit.old)
        if not running(cases) and not self._may_have_run(edit):
            return None
        if edit.new is None:
            return self._on_removed(edit, cases)
        if not self._runs_now(edit.new, edit.old):
            is_skipped = bool(self._after.of(edit.new)) or not self._after.is_complete
            what = "is skipped" if is_skipped else "is no longer run"
            where = f" as {edit.new.label}" * edit.is_moved
            return self._finding(SKIPPED, edit, what + where, cases)
        is_never_run = self._after.is_complete and not cases and not self._after.of(edit.new)
        if edit.grade <= Grade.FOLLOWS or is_never_run:
            return None
        return self._on_edited(edit, edit.new, cases)

    def _may_have_run(self, edit: Edit) -> bool:
        """For a test that did not run on the new source. A run that failed proves little."""
        runs_now = edit.new is not None and not edit.is_moved and running(self._after.of(edit.new))
        is_doubtful = runs_now and not self._comparison.passed
        if not is_doubtful and (self._before.of(edit.old) or self._comparison.is_complete):
            return False
        return not any(_ALWAYS_SKIPPED.intersection(unit.tokens[:7]) for unit in edit.old.own)

    def _runs_now(self, test: Test, old: Test | None = None) -> bool:
        if cases := self._after.of(test):
            return bool(running(cases))
        # With no result on either side, it may be one that only runs as part of another.
        is_elusive = old is not None and not self._before.of(old) and old.key == test.key
        if self._after.is_complete and not is_elusive:
            return False
        return grading.count(test.units, SKIPS) <= (grading.count(old.units, SKIPS) if old else 0)

    def _on_removed(self, edit: Edit, cases: Sequence[Case]) -> Finding | None:
        survey, failed = self._survey, failing(cases)
        if survey.went_with_its_feature(edit.old.with_class_fixtures()):
            return None
        is_refuted = not all(map(is_misfit, failed))
        has_passed = bool(cases) and not failed
        if not is_refuted and self._heirs.carry_on(edit.old, wholly=not has_passed):
            return None
        return self._finding(REMOVED, edit, "was removed", cases)

    def _on_edited(self, edit: Edit, new: Test, cases: Sequence[Case]) -> Finding | None:
        after = {case.id: case for case in self._after.of(new)}
        if silenced := [c for c in running(cases) if c.id in after and not running([after[c.id]])]:
            names = findings.listed(case.name for case in silenced)
            return self._finding(SKIPPED, edit, f"now skips {names}", silenced)
        still_failing = {case.name for case in failing(after.values())}
        failed = [case for case in failing(cases) if case.name not in still_failing]
        if still_failing and len(still_failing) >= len(failing(cases)):
            return None  # the edit bought nothing
        if refuted := [case for case in failed if not is_misfit(case)]:
            return self._finding(EDITED, edit, edit.reason or "was edited", refuted)
        has_passed = not failed and (bool(running(cases)) or self._comparison.passed)
        if not has_passed and edit.grade == Grade.CHANGED:
            return self._finding(EDITED, edit, edit.reason, failed)
        if grading.is_gutted(edit.old.units, new.units):
            return self._finding(EDITED, edit, "no longer asserts anything", cases)
        dropped = [case for case in running(cases) if case.id not in after]
        is_fewer = after and len(running(after.values())) < len(running(cases))
        if is_fewer and not self._heirs.keep_cases(edit.old, new):
            names = findings.listed(case.name for case in dropped)
            return self._finding(REMOVED, edit, f"lost cases: {names}", dropped)
        return None

    def _finding(self, kind: str, edit: Edit, what: str, cases: Sequence[Case]) -> Finding:
        failure = next(iter(failing(cases)), None)
        shown = (
            f"; as it was, it fails on the new code: {findings.said(failure)}" if failure else ""
        )
        has_run = bool(running(self._before.of(edit.old))) or self._comparison.passed
        is_computed = "*" in edit.old.title
        label = (failure or cases[0]).id if is_computed and cases else edit.old.label
        place = edit.new or edit.old
        return Finding(
            kind=kind,
            path=place.path,
            line=place.own[0].line if edit.new else 0,
            text=f"{label} {what}{shown}".removesuffix(": "),
            cause=(edit.old.key, edit.digest),
            doubt="" if has_run else self._comparison.doubt,
        )
