"""What the old tests and the old definitions of the checks make of the new source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from donegate.config import Check
from donegate.runs.results import PASSED, Case, Results
from donegate.tree.snapshot import Snapshot
from donegate.weakening.cases import failing, running
from donegate.weakening.trial import Trials


class Comparison:
    def __init__(
        self, trials: Trials, checks: Sequence[Check], tree: Snapshot, only: Collection[str]
    ) -> None:
        self._trials = trials
        runs = [(check, trials.run(tree, check, only)) for check in checks]
        self.runs = [(check, run) for check, run in runs if run.trusted]
        self.why_not = next((run.why_not for _, run in runs if not run.trusted), "")
        self.results = [run.results for _, run in self.runs]
        self.passed = not self.why_not and all(run.passed for _, run in self.runs)
        testing = [run for check, run in self.runs if trials.may_run_tests(check)]
        # Whether a test that is missing from the results can be said not to have run.
        self.is_complete = not self.why_not and all(names_every_test(r.results) for r in testing)
        stopped = (run.results.incomplete for run in testing if not run.passed)
        self.doubt = self.why_not or next(filter(None, stopped), "the check names no single tests")

    def lost(self, before: Sequence[Case], after: Sequence[Case]) -> list[Case]:
        """Those that ran and no longer do. One that passed may go on under another name."""
        now = {case.id: case for case in after}
        known = {case.id for case in before}
        gained = [case for case in running(after) if case.id not in known]
        names, room = Counter(map(_leaf, gained)), Counter(case.path for case in gained)
        found = []
        for case in running(before):
            if case.id in now:
                found += [case] * (not running([now[case.id]]))
            elif case.status == PASSED and names[_leaf(case)] > 0:
                names[_leaf(case)] -= 1
            elif case.status == PASSED and room[case.path] > 0:
                room[case.path] -= 1
            else:
                found.append(case)
        return found

    def confirmed(self, cases: Sequence[Case]) -> list[Case]:
        """Less those that a scratch checkout changes by itself, as by lacking an ignored file."""
        wanted = {case.id for case in cases}
        artefacts = {
            (case.id, case.status)
            for check, run in self.runs
            if not wanted.isdisjoint(
                each.id for each in (*run.results.tests, *run.results.findings)
            )
            for control in [self._trials.control(check).results]
            for case in (*control.tests, *control.findings)
        }
        return [case for case in cases if (case.id, case.status) not in artefacts]

    def hidden_findings(self, undone: Collection[str]) -> list[Case]:
        """Those in files that were put back may simply have been fixed since."""
        return [
            case
            for check, run in self.runs
            for known in [set(self._trials.now(check).failures)]
            for case in run.results.findings
            if case.id not in known and case.path not in undone
        ]

    def failing_for_no_named_reason(self) -> list[Check]:
        """Checks that pass now, and fail as they were with no test or finding to show for it."""
        return [
            check
            for check, run in self.runs
            if not run.passed and not run.results.failed and self._trials.control(check).passed
        ]


def names_every_test(results: Results) -> bool:
    return bool(results.runners) and not results.incomplete and not results.unnamed


def now_passing(before: Sequence[Case], after: Sequence[Case]) -> list[Case]:
    passing = {case.id for case in after if case.status == PASSED}
    return [case for case in failing(before) if case.id in passing]


def _leaf(case: Case) -> str:
    return case.name.rpartition("::")[2].rpartition(" > ")[2]
