"""What the old tests and the old definitions of the checks make of the new source."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from donegate.config import Check
from donegate.runs.results import Case
from donegate.tree.content import Change
from donegate.weakening.cases import names_every_test, running
from donegate.weakening.trial import Trials


class Comparison:
    """Runs `checks` on the tree of now, less `undone` and with `texts` in place."""

    def __init__(
        self,
        trials: Trials,
        checks: Sequence[Check],
        undone: Sequence[Change],
        texts: Mapping[str, str],
        only: Collection[str],
    ) -> None:
        self._trials, self._put_back = trials, {*texts, *(change.path for change in undone)}
        tree = trials.tree(undone, texts)
        runs = [(check, trials.run_through(tree, check, only)) for check in checks]
        self._runs = [(check, run) for check, run in runs if run.trusted]
        self._testing = [(check, run) for check, run in self._runs if trials.may_run_tests(check)]
        self.results = [run.results for _, run in self._runs]
        # Where nothing could be run, an earlier pass still tells which tests used to.
        self._at_base = [
            trials.recorded_at_base(check)
            for check, run in runs
            if not run.trusted and trials.may_run_tests(check)
        ]
        self.results_at_base = [each for each in self._at_base if each and each.tests]
        self.why_not = next((run.why_not for _, run in runs if not run.trusted), "")
        self.passed = not self.why_not and all(run.passed for _, run in self._testing)
        # A test that is missing from complete results did not run.
        self.is_complete = not self.why_not and all(
            names_every_test(run.results) and bool(run.passed or run.partial or run.results.failed)
            for _, run in self._testing
        )
        stopped = (run.results.incomplete for _, run in self._testing)
        self.doubt = self.why_not or next(filter(None, stopped), "the check names no single tests")

    def would_show_a_lost_test(self) -> bool:
        """By name, or at least by count."""
        return len(self.results_at_base) == len(self._at_base) and all(
            (run.results.tests and not (run.results.unnamed or now.unnamed or now.incomplete))
            or (run.passed and 0 < run.results.ran <= now.ran)
            for check, run in self._testing
            for now in [self._trials.now(check)]
        )

    def has_run_beside(self, path: str) -> bool:
        """Whether tests ran in the folder that a helper or a data file serves, or around it."""
        own = posixpath.dirname(path)
        is_near = (own.startswith(folder) or folder.startswith(own) for folder in self._folders)
        return self.is_complete or any(is_near)

    @cached_property
    def _folders(self) -> set[str]:
        ran = (case for each in self.results for case in running(each.tests))
        return {posixpath.dirname(case.path) for case in ran}

    def confirmed(self, cases: Sequence[Case]) -> list[Case]:
        """Less those that a scratch checkout changes by itself, as by lacking an ignored file."""
        wanted = {case.id for case in cases}
        artefacts: set[tuple[str, str]] = set()
        for check, run in self._runs:
            if any(each.id in wanted for each in (*run.results.tests, *run.results.findings)):
                control = self._trials.control(check).results
                artefacts.update((c.id, c.status) for c in (*control.tests, *control.findings))
        return [case for case in cases if (case.id, case.status) not in artefacts]

    def hidden_findings(self) -> list[Case]:
        """Those in files that were put back may simply have been fixed since."""
        known = {id_ for check, _ in self._runs for id_ in self._trials.now(check).failures}
        found = (case for each in self.results for case in each.findings)
        return [case for case in found if case.id not in known and case.path not in self._put_back]

    def failing_for_no_named_reason(self) -> list[Check]:
        """Checks that pass now, and fail as they were with no test or finding to show for it."""
        return [
            check
            for check, run in self._runs
            if not run.passed and not run.results.failed and self._trials.control(check).passed
        ]
