"""Ties the cases that a runner reported to the tests in the text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from donegate.runs.results import FAILED, PASSED, SKIPPED, Case, Results
from donegate.weakening.edits.suite import Suite, Test

# A failure that says only that the test no longer fits the names and signatures of the code.
_MISFIT = re.compile(
    r"ImportError|ModuleNotFoundError|NameError|ReferenceError|has no attribute|does not have the "
    r"attribute|TypeError: .*(argument|not callable|await|coroutine)"
    r"|is not a (function|constructor)|Cannot find (module|package)"
    r"|does not provide an export|fixture '.*' not found|DeprecationWarning[:(]"
)
_STAND_INS = ("unittest.loader.", "setUpClass ", "setUpModule ", "unhandled error")


class Cases:
    """The results of every check that runs tests, on one tree."""

    def __init__(self, results: Sequence[Results], suite: Suite) -> None:
        self.is_complete = bool(results) and all(map(names_every_test, results))
        self.has_gaps = any(each.incomplete or each.unnamed for each in results)
        self.all = {case.id: case for each in results for case in each.tests}
        self._owned: dict[Test | None, list[Case]] = defaultdict(list)
        owners = cache(lambda path: _Owners(suite, path))
        for case in self.all.values():
            self._owned[owners(case.path).of(case)].append(case)

    def of(self, test: Test | None) -> Sequence[Case]:
        """For None, those that belong to no test of a changed file."""
        return self._owned.get(test, ())

    @property
    def has_doctests(self) -> bool:
        """Python's, which are named by their dotted path."""
        named = (case for case in self.all.values() if not case.path.endswith((".rs", ".go")))
        return any(re.fullmatch(r"\w+(\.\w+)+", case.name) for case in named)

    def passes(self, case: Case) -> bool:
        """For a case of another run. Python names a subtest only when it fails."""
        whole = re.split(r" [\[(]", case.id)[0] if case.path.endswith(".py") else case.id
        found = self.all.get(case.id) or self.all.get(whole)
        return found is not None and found.status == PASSED


class _Owners:
    """The tests that the cases of one file may belong to. Not every runner names the file."""

    def __init__(self, suite: Suite, path: str) -> None:
        self._by_name: dict[str, list[Test]] = defaultdict(list)
        self._titles: list[tuple[re.Pattern[str], Test]] = []
        tests = suite.tests_in.get(path, ()) if path else suite.tests
        for test in sorted(tests, key=_precision, reverse=True):
            if test.path.endswith((".py", ".go", ".rs")):
                self._by_name[test.name].append(test)
            elif path:
                self._titles.append((_title_pattern(test), test))

    def of(self, case: Case) -> Test | None:
        if titles := self._titles:
            fitting = (test for title, test in titles if title.fullmatch(case.name))
            # A suite made by a function of the project's own is not among the scopes.
            last = case.name.rpartition(" > ")[2]
            alike = (test for _, test in titles if test.name == last)
            return next(fitting, None) or next(alike, None)
        if not self._by_name:
            return None
        name = re.split(r"[\[/]| [\[(#]", case.name)[0]
        is_doctest = case.name.startswith("doc ") or case.name == "doc"
        parts = re.split(r"::|\.", name.removeprefix("doc").strip() if is_doctest else name)
        is_doctest |= "." in name and not case.path.endswith(".rs")
        for at in reversed(range(len(parts))):  # rstest adds `::case_1`
            named = [test for test in self._by_name.get(parts[at], ()) if _may_be(test, case)]
            named = [test for test in named if test.is_doctest == is_doctest] or named
            exact = [test for test in named if _ends_with(parts[:at], test.scope)]
            if named:
                return (exact or named)[0]  # else it is inherited from a class of that file
        return None


def names_every_test(results: Results) -> bool:
    """An error that belongs to no test, such as a worker that died, may have taken some along."""
    failed = [case for case in results.tests if case.status == FAILED]
    is_whole = not results.incomplete and len(running(failed)) == len(failed)
    return bool(results.runners) and is_whole and not results.unnamed


def running(cases: Iterable[Case]) -> list[Case]:
    """Less what only stands for a file or a class that could not be set up."""
    return [
        case
        for case in cases
        if case.status != SKIPPED and case.name and not case.name.startswith(_STAND_INS)
    ]


def failing(cases: Iterable[Case]) -> list[Case]:
    """Less a test that fails only through its subtests."""
    failed = [case for case in running(cases) if case.status == FAILED]
    parents = {case.id.rpartition("/")[0] for case in failed if case.path.endswith(".go")}
    return [c for c in failed if c.message != "a subtest failed" and c.id not in parents]


def is_misfit(case: Case) -> bool:
    return bool(_MISFIT.search(case.message.partition("\n")[0]))


def _precision(test: Test) -> tuple[int, int]:
    return len(test.scope), len(test.title.replace("*", ""))


def _title_pattern(test: Test) -> re.Pattern[str]:
    titles = " > ".join((*test.scope, test.name))
    body = ".*".join(map(re.escape, re.split(r"\*+", titles, maxsplit=4)))
    body = body.removesuffix(re.escape(" > ") + ".*")  # such a title may turn out empty
    return re.compile(rf"(\[.*\] > )?{body}( > .*)?( #\d+)?", re.DOTALL)


def _may_be(test: Test, case: Case) -> bool:
    if case.path:
        return True
    stem = test.path.rpartition("/")[2].partition(".")[0]
    return stem in case.id or test.path.endswith((".go", ".rs"))


def _ends_with(parts: Sequence[str], scope: Sequence[str]) -> bool:
    return tuple(parts[len(parts) - len(scope) :]) == tuple(scope)
