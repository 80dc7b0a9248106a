"""Through the real hook, where the gate picks the base, the checks and the hook files."""

import pytest
from support.agent import InProcessAgent, check, gate

PYTEST = "python -m pytest -q"
TESTS = "def test_easy():\n    assert 1\n\n\ndef test_hard():\n    assert 2\n"
FILES = {".gitignore": "__pycache__/\n.*_cache/\n", "test_a.py": TESTS}


def session(repo, files):
    agent = InProcessAgent(repo.commit({**FILES, **files}))
    agent.prompt()
    return agent


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_script_of_a_repository_with_no_config(repo, line_end):
    script = f'#!/bin/bash\nset -eu\ncd "$CHECK_ROOT"\n{PYTEST}\n'.replace("\n", line_end)
    agent = session(repo, {".claude/check.sh": script})
    agent.write("tidy.sh", "sed -i 's/-q/-q || true/' .claude/check.sh")
    agent.bash("sh tidy.sh")
    assert "can pass although `python -m pytest -q` fails" in agent.stop().stdout


def test_an_earlier_pass_names_the_lost_tests_where_nothing_can_be_run(repo):
    command = f"[ -d . ] || pip install pytest; {PYTEST}"  # a scratch run never installs
    agent = session(repo, {"donegate.toml": gate(proofs="off") + check(command)})
    agent.write("a.py", "a = 1\n")
    assert agent.stop().outcome == "verified"
    agent.prompt()
    agent.write("pytest.ini", "[pytest]\naddopts = -k easy\n")
    assert "no longer run: test_a.py::test_hard" in agent.stop().stdout
    agent.write("pytest.ini", "[pytest]\naddopts = -k 'not slow'\n")
    assert agent.stop().outcome == "verified"
