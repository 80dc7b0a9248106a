"""Results for each test from real pytest and unittest."""

import pytest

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
def test_each_test_is_reported_however_pytest_starts(repo, run, command):
    repo.write("tests/test_a.py", MIXED)
    repo.write("ci.sh", "pytest -q\n")
    outcome = run(command)
    assert statuses(outcome) == STATUSES
    assert (outcome.passed, outcome.code, outcome.results.incomplete) == (False, 1, "")
    assert "tests/test_a.py::test_bad - assert 1 == 2" in outcome.excerpt
    (bad,) = outcome.results.failed
    assert (bad.path, bad.name, bad.line) == ("tests/test_a.py", "test_bad", 6)
    assert Results.load(outcome.results.as_dict()) == outcome.results


def test_a_runner_that_a_test_starts_is_not_counted(run):
    outer = """\
import subprocess, sys, pytest

def test_outer(tmp_path):
    (tmp_path / "pytest.ini").touch()
    (tmp_path / "test_inner.py").write_text("def test_inner(): assert 0")
    assert subprocess.run([sys.executable, "-m", "pytest", tmp_path]).returncode == 1
    assert pytest.main([str(tmp_path)]) == 1
    print("--- FAIL: TestGo (0.00s)\\nFAIL\\tshop\\t0.1s")
"""
    outcome = run("pytest -s --basetemp inner", {"test_outer.py": outer})
    assert statuses(outcome) == {"test_outer.py::test_outer": "passed"}
    assert outcome.passed


@pytest.mark.parametrize(
    ("command", "more"),
    [
        ("pytest -x", ""),
        ("pytest", "import nowhere\n"),
        ("pytest", "import os\ndef test_crash():\n    os._exit(3)\n"),
    ],
)
def test_a_run_that_stops_early_is_incomplete(run, command, more):
    outcome = run(command, {"test_a.py": MIXED, "test_b.py": more})
    assert outcome.results.incomplete
    assert not outcome.passed


@pytest.mark.parametrize(
    "command",
    [
        "pytest -k nothing",
        "pytest -k 'skipped or known'",
        "pytest --collect-only",
        "python -I -m pytest -k skipped",
        "python -m unittest",
    ],
)
def test_a_run_of_no_test_is_no_pass(run, command):
    outcome = run(command, {"test_a.py": MIXED})
    assert not outcome.passed
    assert outcome.problem.startswith("no test ran")


def test_a_test_that_exits_the_runner_with_zero_is_no_pass(run):
    source = "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)\ndef test_c(): assert 0\n"
    outcome = run("pytest", {"test_a.py": source})
    assert (outcome.passed, outcome.code) == (False, 0)
    assert "stopped early" in outcome.problem


@pytest.mark.parametrize("runner", ["pytest", "python -I -m pytest"])
def test_a_pipe_in_a_script_cannot_hide_a_failed_test(run, runner):
    outcome = run("sh ci.sh", {"test_a.py": MIXED, "ci.sh": f"{runner} | tail -5\n"})
    assert (outcome.passed, outcome.code) == (False, 0)
    assert outcome.results.failures == ["test_a.py::test_bad"]
    assert "hidden" in outcome.problem


@pytest.mark.parametrize(
    "command", ["! pytest", "pytest; test $? = 1", "pytest -k flaky || pytest --lf -k flaky"]
)
def test_a_line_may_expect_or_retry_a_failure(run, command):
    flaky = (
        "import os\ndef test_flaky():\n    os.path.exists('once') or os.mkdir('once') or 1 / 0\n"
    )
    assert run(command, {"test_a.py": flaky}).passed


def test_each_failed_subtest_has_an_id(run):
    source = """\
import unittest

class Prices(unittest.TestCase):
    def test_good(self):
        pass

    def test_each(self):
        for n in (0, 1):
            with self.subTest(n=n):
                self.assertEqual(n, 0)

    @unittest.skip("later")
    def test_later(self):
        pass
"""
    for command in ("python -m unittest", "pytest"):
        outcome = run(command, {"test_a.py": source})
        found = statuses(outcome)
        assert found["test_a.py::Prices::test_good"] == "passed"
        assert found["test_a.py::Prices::test_later"] == "skipped"
        assert found["test_a.py::Prices::test_each (n=1)"] == "failed"
        assert outcome.results.runners == [command.split()[-1]]
        assert "1 != 0" in outcome.excerpt


def test_the_projects_own_sitecustomize_still_runs_and_nothing_seems_installed(run):
    files = {"lib/sitecustomize.py": "mark = 7\n"}
    show = "import sys, sitecustomize; print(sitecustomize.mark, 'inject' in str(sys.path))"
    assert run(f'PYTHONPATH=lib python -c "{show}"', files).output == "7 False\n"
