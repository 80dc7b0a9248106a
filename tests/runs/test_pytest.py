"""Results for each test from real pytest and unittest."""

import pytest

from donegate.runs import execute
from donegate.runs.results import Results

MIXED = """\
import pytest

def test_good():
    pass

def test_bad():
    assert 1 == 2

@pytest.mark.skip(reason="later")
def test_skipped():
    pass

@pytest.mark.xfail
def test_known():
    assert False

class TestGroup:
    @pytest.mark.parametrize("n", [1])
    def test_each(self, n):
        pass
"""
STATUSES = {
    "tests/test_a.py::test_good": "passed",
    "tests/test_a.py::test_bad": "failed",
    "tests/test_a.py::test_skipped": "skipped",
    "tests/test_a.py::test_known": "skipped",
    "tests/test_a.py::TestGroup::test_each[1]": "passed",
}


def run(repo, command, **more):
    return execute.run(command, root=repo.root, **{"timeout": 60, **more})


def statuses(outcome):
    return {case.id: case.status for case in outcome.results.tests}


@pytest.mark.parametrize(
    "command",
    [
        "python -m pytest -q",
        "cd tests && pytest",
        "sh ci.sh",
        "pytest -n 2",
        "PYTHONPATH=src PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -q 2>&1 | head -1",
    ],
)
def test_each_test_is_reported_however_pytest_starts(repo, command):
    repo.write("tests/test_a.py", MIXED)
    repo.write("ci.sh", "pytest -q\n")
    outcome = run(repo, command)
    assert statuses(outcome) == STATUSES
    assert (outcome.passed, outcome.code, outcome.results.incomplete) == (False, 1, "")
    assert "tests/test_a.py::test_bad - assert 1 == 2" in outcome.excerpt
    (bad,) = outcome.results.failed
    assert (bad.path, bad.name, bad.line) == ("tests/test_a.py", "test_bad", 6)
    assert Results.load(outcome.results.as_dict()) == outcome.results
