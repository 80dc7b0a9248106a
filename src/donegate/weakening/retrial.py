"""Puts the old tests and the old definitions of the checks back, and sees what that changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from donegate.tree.content import Change
from donegate.weakening import outline
from donegate.weakening.cases import Cases, running
from donegate.weakening.comparison import Comparison
from donegate.weakening.definitions import Alteration, commands, settings
from donegate.weakening.edits.grading import Grade
from donegate.weakening.edits.survey import Edit, Survey
from donegate.weakening.findings import Finding
from donegate.weakening.indirect import Indirect
from donegate.weakening.triage import Suspects
from donegate.weakening.trial import Trials
from donegate.weakening.verdicts import Verdicts

_MANIFESTS = ("package.json", "Cargo.toml", "pyproject.toml")


def find(trials: Trials, suspects: Suspects, survey: Survey) -> Iterator[Finding]:
    diff = trials.diff
    by_check = _alterations(trials, suspects.definitions)
    if not (by_check or survey.doubtful or survey.shared):
        return
    testing = [check for check in trials.checks if trials.may_run_tests(check)]
    after = Cases([trials.now(check) for check in testing], survey.new)
    edits = [edit for edit in survey.doubtful if _needs_a_run(edit, after)]
    retried = testing if edits or survey.shared else []
    checks = [check for check in trials.checks if check.name in by_check or check in retried]
    if not checks:
        return
    alterations = list(dict.fromkeys(each for some in by_check.values() for each in some))
    undone = [*_definitions_to_undo(suspects.definitions, alterations), *suspects.tests]
    spliced = {
        change.path: outline.with_old_tests(change.path, diff.old_text(change.path) or "", new)
        for change in suspects.inline
        if (new := diff.new_text(change.path))
    }
    reaches_further = bool(alterations or survey.shared)
    only = () if reaches_further else sorted({edit.old.path for edit in edits})
    comparison = Comparison(trials, checks, undone, spliced, only)
    before = Cases(comparison.results, survey.old)
    verdicts = Verdicts(survey, comparison, before, after)
    yield from filter(None, map(verdicts.on, edits if retried else ()))
    if reaches_further:
        yield from Indirect(survey, comparison, before, after, edits).findings(alterations)


def _alterations(trials: Trials, changes: Sequence[Change]) -> dict[str, list[Alteration]]:
    """By the name of the check that they bear on."""
    by_tool = settings.compare(trials.diff, [change.path for change in changes])
    found = {}
    for check in trials.checks if changes else ():
        altered = [*commands.compare(trials.reach(check, at_base=True), trials.reach(check))]
        for tool, some in by_tool.items():
            altered += some if trials.runs_one_of(check, settings.TOOLS[tool].split()) else ()
        if altered:
            found[check.name] = altered
    return found


def _needs_a_run(edit: Edit, after: Cases) -> bool:
    if edit.old.is_doctest and edit.old.path.endswith(".py"):
        return after.has_doctests  # most projects never run them
    if edit.grade > Grade.FOLLOWS:
        return True
    return after.is_complete and not running(after.of(edit.new))  # moved to where nothing looks


def _definitions_to_undo(changes: Sequence[Change], altered: Sequence[Alteration]) -> list[Change]:
    """An old manifest may lack a dependency of the new source, so it is spared if it can be."""
    paths = {each.path for each in altered}
    return [c for c in changes if paths and (c.path in paths or not c.path.endswith(_MANIFESTS))]
