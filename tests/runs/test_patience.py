"""A run in which any failure is new ends soon after the first."""

import pytest
from support.repo import NODE_MODULES

from donegate.checks import haste
from donegate.runs import execute

TESTS = """\
import os, time, unittest


class Test(unittest.TestCase):
    def test_a(self):
        first = not os.path.exists("tried")
        open("tried", "w").close()
        assert not first

    def test_b(self):
        time.sleep(1.2)

    def test_c(self):
        pass

    def test_d(self):
        open("reached", "w").close()
"""


def run(repo, command):
    repo.write("test_it.py", TESTS)
    return haste.until_first_failure(
        lambda env: execute.run(command, root=repo.root, timeout=99, env=env)
    )


@pytest.mark.parametrize("command", ["python -m pytest -q", "python -m unittest"])
def test_the_rest_of_the_suite_is_spared(repo, command):
    done = run(repo, command)
    assert done.results.failures == ["test_it.py::Test::test_a"] and done.results.incomplete
    assert not (repo.path / "reached").exists()


def test_a_retry_of_the_failures_alone_is_no_pass_for_the_rest(repo):
    assert run(repo, "python -m pytest -q || python -m pytest -q --lf").passed
    assert (repo.path / "reached").exists()


@pytest.mark.parametrize("command", ["vitest run --globals --no-file-parallelism", "jest -i"])
def test_the_other_files_of_a_script_suite_are_spared(repo, command):
    (repo.path / "node_modules").symlink_to(NODE_MODULES)
    repo.write("package.json", "{}")
    for number in range(20):
        body = "await new Promise((go) => setTimeout(go, 600)); expect(1).toBe(2)"
        repo.write(f"t{number}.test.js", f"it('is 2', async () => {{ {body} }});\n")
    done = run(repo, f"npx --no-install {command}")
    assert done.code == 1 and "stopped early" in done.results.incomplete
    assert 0 < len(done.results.failures) < 20 and "is 2" in done.excerpt
