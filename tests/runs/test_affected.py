"""Only the tests that a change can reach, and all of them in doubt."""

import pytest
from support.repo import NODE_MODULES

from donegate.checks import affected
from donegate.config import Check

PYTHON = {
    "a.py": "RATE = 1\ndef value():\n    return 1\n",
    "b.py": "def value():\n    return 1\n",
    "tool.py": "def main():\n    return 1\n",
    "test_a.py": "import a\ndef test_a():\n    assert a.value() == 1\n",
    "test_b.py": "import b\ndef test_b():\n    assert b.value() == 1\n",
    ".gitignore": ".*_cache\n",
}
BROKEN = PYTHON["a.py"].replace("return 1", "return 2")


def narrow(diff, command):
    return affected.narrow(diff, Check(name="it", run=command))


def test_testmon_selects_and_keeps_its_data_outside(repo, run, change):
    command = "python -m pytest -q | tail"
    first = run(narrow(change(PYTHON, {"b.py": "def value():\n    return +1\n"}), command))
    assert (first.passed, first.results.ran) == (True, 2), first.output
    second = run(narrow(change({}, {"a.py": BROKEN}), command))
    assert (second.results.failures, second.results.ran) == (["test_a.py::test_a"], 1)
    assert repo.sh("git status -s").stdout == " M a.py\n"
    assert narrow(change({}, {"tool.py": "def main():\n    return 2\n"}), command) is None


@pytest.mark.parametrize(
    ("command", "edits"),
    [
        ("pytest", {"a.py": BROKEN, "rates.json": "{}"}),
        ("pytest", {"a.py": BROKEN.replace("RATE = 1", "RATE = 2")}),
        ("pytest", {"conftest.py": ""}),
        ("pytest", {"b.py": None}),
        ("pytest --cov", {"a.py": BROKEN}),
        ("ruff check && pytest", {"a.py": BROKEN}),
        ("go test ./...", {"a.py": BROKEN}),
    ],
)
def test_everything_runs_where_the_selection_cannot_tell(change, command, edits):
    assert narrow(change(PYTHON, edits), command) is None


FIXTURE = "import a, pytest\n@pytest.fixture(scope='{}')\ndef value():\n    return a.value()\n"
USES_IT = "def test_c(value):\n    assert value == 1\n"


@pytest.mark.parametrize(
    ("files", "is_narrowed"),
    [
        ({"conftest.py": FIXTURE.format("function"), "test_c.py": USES_IT}, True),
        ({"conftest.py": FIXTURE.format("session"), "test_c.py": USES_IT}, False),
        ({"c.py": "import a\nAT_START = a.value()\n", "test_c.py": "import c\n"}, False),
    ],
)
def test_a_function_that_runs_once_for_many_tests_runs_them_all(run, change, files, is_narrowed):
    command = "python -m pytest -q"
    assert run(
        narrow(change(PYTHON | files, {"b.py": "def value():\n    return +1\n"}), command)
    ).passed
    assert bool(narrow(change({}, {"a.py": BROKEN}), command)) is is_narrowed


@pytest.mark.parametrize(("other", "is_narrowed"), [("", True), ("from test_a import N\n", False)])
def test_the_top_level_of_a_test_module_may_serve_another(change, other, is_narrowed):
    diff = change({"test_a.py": "N = 1\n", "test_b.py": other}, {"test_a.py": "N = 2\n"})
    assert bool(narrow(diff, "pytest")) is is_narrowed


def test_a_selection_of_nothing_shows_nothing(run):
    assert affected.is_inconclusive(run("pytest -k none", PYTHON))
    assert affected.is_inconclusive(run("pytest -p no:pytest-testmon --testmon"))


@pytest.mark.parametrize(
    ("runner", "export", "load"),
    [
        ("vitest run --globals", "export default {}", "import value from './{}.js'"),
        ("jest", "module.exports = {}", "const value = require('./{}.js')"),
    ],
)
def test_related_script_tests(repo, run, change, runner, export, load):
    (repo.path / "node_modules").symlink_to(NODE_MODULES)
    files = {
        "package.json": f'{{"scripts": {{"test": "{runner}"}}}}',
        ".gitignore": "node_modules\n",
    }
    for name in "ab":
        files[f"{name}.js"] = export.format(1)
        files[f"{name}.test.js"] = (
            f"{load.format(name)};\nit('is 1', () => expect(value).toBe(1));\n"
        )
    diff = change(files, {"a.js": export.format(2)})
    outcome = run(narrow(diff, "npm test"))
    assert (outcome.results.failures, outcome.results.ran) == (["a.test.js::is 1"], 1)
    assert narrow(diff, f"{runner} a.test") is None
    assert narrow(change({}, {"spawned.js": ""}), runner) is None
    assert narrow(change({"setup.js": load.format("b")}, {"b.js": ""}), runner) is None
    far = {"setup.js": load.format("app"), "app.js": load.format("b")}
    assert narrow(change(far, {"b.js": "1"}), runner) is None
    computed = {"any.test.js": "it('loads', () => import(`./${name}.js`));\n"}
    assert "any.test.js" in narrow(change(computed, {"a.js": export.format(3)}), runner)
