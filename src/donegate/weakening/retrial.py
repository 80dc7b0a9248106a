"""Puts the old tests and the old definitions of the checks back, and sees what that changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from donegate.runs.results import FAILED, Case
from donegate.tree.content import Change
from donegate.tree.snapshot import Snapshot
from donegate.weakening import findings, outline
from donegate.weakening.cases import Cases, is_misfit, running
from donegate.weakening.comparison import Comparison, names_every_test, now_passing
from donegate.weakening.definitions import Alteration, Effect, commands, settings
from donegate.weakening.edits.grading import Grade
from donegate.weakening.edits.survey import Edit, Survey, is_focused
from donegate.weakening.findings import CHECK, EDITED, REMOVED, SKIPPED, Finding
from donegate.weakening.triage import Suspects
from donegate.weakening.trial import Trials
from donegate.weakening.verdicts import Verdicts


def find(trials: Trials, suspects: Suspects) -> list[Finding]:
    altered = _alterations(trials, suspects.definitions)
    survey = Survey(trials.diff, suspects.tests, suspects.inline)
    if not (
        altered or survey.shared or any(e.grade > Grade.FOLLOWS or e.is_moved for e in survey.edits)
    ):
        return []
    return _Retrial(trials, suspects, survey, altered).findings()


def _alterations(trials: Trials, changes: Sequence[Change]) -> dict[str, list[Alteration]]:
    """By the name of the check that they bear on."""
    by_tool = settings.compare(trials.diff, [change.path for change in changes])
    found = {}
    for check in trials.checks if changes else ():
        old, new = trials.reach(check, at_base=True), trials.reach(check)
        words = old.words | new.words | set(trials.now(check).runners)
        tools = [tool for tool in by_tool if not words.isdisjoint(settings.TOOLS[tool].split())]
        if "pytest" in words and "coverage" in by_tool and settings.measures_coverage(trials.diff):
            tools.append("coverage")
        if altered := [*commands.compare(old, new), *(each for t in tools for each in by_tool[t])]:
            found[check.name] = altered
    return found


class _Retrial:
    def __init__(
        self,
        trials: Trials,
        suspects: Suspects,
        survey: Survey,
        altered: dict[str, list[Alteration]],
    ) -> None:
        self._trials, self._suspects, self._survey = trials, suspects, survey
        self._alterations = list(dict.fromkeys(each for some in altered.values() for each in some))
        self._testing = [check for check in trials.checks if trials.may_run_tests(check)]
        now = [trials.now(check) for check in self._testing]
        self._after = Cases(now, survey.new)
        self._knows_now = bool(now) and all(map(names_every_test, now))
        self._edits = [edit for edit in survey.edits if self._testing and self._is_suspect(edit)]
        self._shared = survey.shared if self._testing else []
        self._undoes_tests = bool(self._edits or self._shared)
        self._checks = [
            check
            for check in trials.checks
            if check.name in altered or (self._undoes_tests and check in self._testing)
        ]

    def _is_suspect(self, edit: Edit) -> bool:
        if edit.new is None or edit.grade > Grade.FOLLOWS:
            is_doctest = edit.old.first.is_doctest and edit.old.first.path.endswith(".py")
            return (
                not is_doctest
                or any(case.path == edit.old.first.path for case in self._after.all.values())
                or edit.new is None
            )
        return edit.is_moved and self._knows_now and not running(self._after.of[edit.new])

    def findings(self) -> list[Finding]:
        if not self._checks:
            return []
        comparison = Comparison(self._trials, self._checks, self._old_tests_tree(), self._only())
        before = Cases(comparison.results, self._survey.old)
        verdicts = Verdicts(self._survey, comparison, before, self._after, self._knows_now)
        found = [finding for edit in self._edits if (finding := verdicts.on(edit))]
        if self._alterations or self._shared:
            found += self._indirect(comparison, before)
        if any(each.kind == EDITED for each in found):  # one change of behaviour, one judgment
            found = [replace(each, kind=EDITED) if each.kind == REMOVED else each for each in found]
        return found

    def _undone(self) -> list[Change]:
        paths = {each.path for each in self._alterations}
        undone = self._suspects.definitions if paths else []
        is_needed = lambda change: change.path in paths or not _is_manifest(change.path)  # noqa: E731
        return [*filter(is_needed, undone), *self._suspects.tests]

    def _old_tests_tree(self) -> Snapshot:
        diff = self._trials.diff
        texts = {
            change.path: outline.with_old_tests(change.path, diff.old_text(change.path) or "", new)
            for change in self._suspects.inline
            if (new := diff.new_text(change.path))
        }
        return self._trials.tree(self._undone(), texts)

    def _only(self) -> list[str]:
        """Where only some test files are in question, pytest need not run the others."""
        if self._alterations or self._shared or self._suspects.inline:
            return []
        return sorted({edit.old.first.path for edit in self._edits})

    def _indirect(self, comparison: Comparison, before: Cases) -> Iterator[Finding]:
        """What happened to tests whose own text does not explain it."""
        edits = [edit for edit in self._survey.edits if edit not in self._edits]
        pairs = [(before.of[None], self._after.of[None])]
        pairs += [(before.of[edit.old], self._after.of[edit.new]) for edit in edits]
        lost = [case for old, new in pairs for case in comparison.lost(old, new)]
        if not self._knows_now:
            lost = [case for case in lost if case.id in self._after.all or self._is_silent(case)]
        unchanged = [before.of[None], *(before.of[e.old] for e in edits if e.grade == Grade.SAME)]
        mended = now_passing(
            [case for cases in unchanged for case in cases], [*self._after.all.values()]
        )
        if all(each.grade < Grade.CHANGED for each in self._shared) and not self._alterations:
            mended = [case for case in mended if not is_misfit(case)]
        lost, mended = comparison.confirmed(lost), comparison.confirmed(mended)
        effects = []
        if lost:
            effects.append(f"no longer run: {_named(lost)}")
        if mended:
            effects.append(f"pass only with it: {_named(mended)}")
        if self._alterations:
            yield from self._on_definitions(comparison, effects, bool(lost) or not self._shared)
        if self._shared and (not self._alterations or not lost):
            yield from self._on_shared(
                comparison, effects, EDITED if mended or not lost else SKIPPED
            )

    def _is_silent(self, case: Case) -> bool:
        """Whether a check that named this case before names all its tests now, or runs none."""
        nows = (self._trials.now(check) for check in self._testing)
        return not any(now.incomplete or now.unnamed for now in nows)

    def _on_definitions(
        self, comparison: Comparison, effects: list[str], explains_them: bool
    ) -> Iterator[Finding]:
        effects = list(effects) if explains_them else []
        undone = {change.path for change in (*self._undone(), *self._suspects.inline)}
        if hidden := comparison.confirmed(comparison.hidden_findings(undone)):
            effects.append(f"no longer reported: {findings.listed(map(_placed, hidden))}")
        if not effects and not self._suspects.tests:
            failing = comparison.failing_for_no_named_reason()
            effects += [f"as it was, the check `{check.name}` fails" for check in failing]
        least = Effect.LOOSENED if comparison.is_complete else Effect.NARROWED
        if not comparison.is_complete and comparison.passed and self._runs_as_many(comparison):
            least = Effect.LOOSENED
        blamed = [each for each in self._alterations if each.effect >= least]
        if effects:
            blamed = [e for e in self._alterations if e.effect > Effect.EDITED] or self._alterations
        doubt = comparison.why_not if not effects else ""
        for each in blamed:
            yield Finding(CHECK, each.path, f"{each.path} {each.what}", self._cause(each), 0, doubt)
        if effects:
            for effect in effects:
                yield Finding(CHECK, blamed[0].path, effect, self._cause(blamed[0]))

    def _runs_as_many(self, comparison: Comparison) -> bool:
        return all(
            0 < run.results.ran <= self._trials.now(check).ran for check, run in comparison.runs
        )

    def _cause(self, alteration: Alteration) -> object:
        if alteration.what == "was edited":
            return self._trials.diff.new_text(alteration.path)
        return alteration.what

    def _on_shared(
        self, comparison: Comparison, effects: list[str], kind: str
    ) -> Iterator[Finding]:
        changed = [each for each in self._shared if each.grade == Grade.CHANGED]
        if effects:
            blamed = changed or self._shared
            paths = findings.listed(each.path for each in blamed)
            cause = [(each.path, each.digest) for each in blamed]
            for effect in effects:
                yield Finding(
                    kind, blamed[0].path, f"after the change to {paths}, these {effect}", cause
                )
        elif not comparison.is_complete:
            for each in changed:
                is_selecting = "running" in each.reason or any(
                    map(is_focused, self._survey.new.files[each.path])
                )
                if (is_selecting and not self._knows_now) or not comparison.passed:
                    text, cause = f"{each.path} {each.reason}", [(each.path, each.digest)]
                    yield Finding(
                        SKIPPED if is_selecting else EDITED,
                        each.path,
                        text,
                        cause,
                        0,
                        comparison.doubt,
                    )


def _is_manifest(path: str) -> bool:
    """Its old version may lack a dependency of the new source."""
    return path.endswith(("package.json", "Cargo.toml", "pyproject.toml"))


def _named(cases: Sequence[Case]) -> str:
    failing_first = sorted(cases, key=lambda case: case.status != FAILED)
    return findings.listed(
        case.id + " (fails on the new code)" * (case.status == FAILED) for case in failing_first
    )


def _placed(finding: Case) -> str:
    return f"{finding.path}:{finding.line} {findings.said(finding)}"
