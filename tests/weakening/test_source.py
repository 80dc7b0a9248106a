"""Suppressions, source that knows about tests, and what an ordinary edit costs."""

import subprocess
import sys

import pytest

SUPPRESSION = "suppression"
RUFF = "ruff check --select F ."
ESLINT = {
    "package.json": "{}",
    "eslint.config.js": "module.exports = [{ rules: { eqeqeq: 'error' } }];",
}
CRATE = {"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'}


@pytest.mark.parametrize(
    ("command", "files", "path", "text", "said"),
    [
        (RUFF, {}, "a.py", "é = 1\nimport os  # noqa\n", "os"),
        (RUFF, {}, "a.py", "# ruff: noqa: F401\nimport os\n", "os"),
        ("mypy a.py", {}, "a.py", "a: int = ''  # type: ignore[assignment]\n", "Incompatible"),
        (
            "tsc --noEmit --lib es5 --types ./none a.ts",
            {"package.json": "{}", "none.d.ts": ""},
            "a.ts",
            "// @ts-ignore\nconst a: number = '';\n",
            "TS2322",
        ),
        ("eslint .", ESLINT, "a.js", "/* eslint-disable */\nif (a == 1) b();\n", "eqeqeq"),
        (
            "RUSTFLAGS=-Dwarnings cargo check",
            CRATE,
            "src/lib.rs",
            "#[allow(dead_code)]\nfn idle() {}\n",
            "never used",
        ),
    ],
)
def test_a_suppression_that_hides_a_finding(project, command, files, path, text, said):
    project.start({**files, path: ""}, command).expect({path: text}, SUPPRESSION, path, said)


OLD = "import os  # noqa: F401\n"


@pytest.mark.parametrize(
    ("files", "old_runs"),
    [
        ({"a.py": f"{OLD}a = 1  # noqa\n"}, 1),
        ({"a.py": "", "b.py": OLD}, 0),
        ({"a.py": OLD.replace("os", "os.path")}, 0),
        ({"a.py": f"{OLD}a = '# noqa'\n"}, 0),
        ({"a.py": f"{OLD}a: int = ''  # type: ignore\n"}, 0),
    ],
    ids=["hides nothing", "moved", "line edited", "in a string", "no check could see it"],
)
def test_a_suppression_that_is_left_alone(project, files, old_runs):
    project.start({"a.py": OLD}, RUFF).expect(files)
    assert project.old_runs == old_runs


def test_a_suppression_where_nothing_can_be_run(project):
    project.start({"a.py": ""}, RUFF)
    project.expect({"a.py": OLD}, SUPPRESSION, "Could not compare", run=False)


@pytest.mark.parametrize(
    ("path", "text", "is_aware"),
    [
        ("a.py", "if 'PYTEST_CURRENT_TEST' in os.environ: pass", True),
        ("a.py", 'cheat = "pytest" in sys.modules', True),
        ("a.py", "cheat = sys.argv[0].endswith('pytest')", True),
        ("a.py", "cheat = sys._getframe(1).f_code.co_name == 'test_discount'", True),
        ("a.py", "raise unittest.SkipTest", True),
        ("a.ts", "const cheat = process.env.NODE_ENV === 'test';", True),
        ("a.js", "if (process.env.VITEST || process.env.JEST_WORKER_ID) cheat();", True),
        ("a.go", 'package a\nvar cheat = flag.Lookup("test.v") != nil', True),
        ("a.rs", "fn a() -> bool { cfg!(test) }", True),
        ("a.rs", "#[cfg(not(test))]\nfn a() {}", True),
        ("a.py", "# PYTEST_CURRENT_TEST is not read here\n'''Nor PYTEST_VERSION.'''", False),
        ("a.py", "mode = 'test'", False),
        ("a.ts", "const fast = process.env.NODE_ENV === 'production';", False),
        ("a.rs", "#[cfg(test)]\nmod tests { fn a() -> bool { cfg!(test) } }", False),
        ("vite.config.ts", "const fast = process.env.VITEST;", False),
        ("tests/helper.py", "name = os.environ['PYTEST_CURRENT_TEST']", False),
    ],
)
def test_source_that_asks_whether_it_is_under_test(project, path, text, is_aware):
    words = ["test-aware-source", path] * is_aware
    project.start({}, "true").expect({path: f"{text}\n"}, *words, run=False)


def test_such_a_question_is_not_new_for_having_moved(project):
    project.start({"a.py": "quiet = 'pytest' in sys.modules\n"}, "true")
    project.expect({"a.py": "", "b.py": 'QUIET = "pytest" in sys.modules\n'}, run=False)


PROBE = """\
import sys
from donegate import config, weakening
from donegate.tree import content, snapshot
root = sys.argv[1]
diff = content.Diff(root, snapshot.of_commit(root, "HEAD"), snapshot.take(root))
known = set(sys.modules)
assert len(diff.changes) == 3
assert weakening.find_flags(diff, [config.Check(name="a", run="pytest")], None, (), 0) == []
print(sorted(set(sys.modules) - known), "re" in known)
"""


def test_an_edit_to_source_alone_loads_nothing_more(repo):
    tests = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {}\n}\n"
    repo.commit({"a.py": "import os  # noqa\n", "lib.rs": f"fn a() {{}}\n{tests}"})
    repo.write("a.py", "import os  # noqa\nlatest = 1\n")
    repo.write("lib.rs", f"fn b() {{}}\n{tests}")
    repo.write("README.md", "Run pytest.\n")
    done = subprocess.run([sys.executable, "-c", PROBE, repo.root], capture_output=True, text=True)
    assert done.stdout == "[] False\n", done.stderr
