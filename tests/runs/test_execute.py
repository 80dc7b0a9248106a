"""What counts as a pass, and what is shown of a failure."""

import subprocess
import sys
import threading
from pathlib import Path

import pytest

from donegate import process, state
from donegate.runs import excerpt

MUCH = "python -c 'for n in range(10**5): print(n)'"


@pytest.mark.parametrize(
    ("command", "passed"),
    [
        ("false; true", False),
        ("false\ntrue", False),
        ("false | cat", False),
        ("false; test $? = 1", True),
        (f"{MUCH} | head -1", True),
        (f"{MUCH} 2>&1 | grep -q 7 && echo found", True),
        (f'test "$({MUCH} | sed 1q)" = 0', True),
        (f"{MUCH} | grep -q x", False),
        (f"({MUCH}; exit 3) | head -1", False),
        ("yes | head -1", True),
        ("echo '| head' PYTHONPATH=x | grep -qx '| head PYTHONPATH=x'", True),
        ('test "$CI" = 1 -a "$CHECK_ROOT" = "$PWD"', True),
        ("echo '3 skipped in 0.1s' > old.log; cat old.log", True),
        ("echo 'all 0 files passed'", True),
    ],
)
def test_the_verdict_on_a_line(run, command, passed):
    outcome = run(command)
    assert outcome.passed is passed, outcome


@pytest.mark.parametrize(
    ("command", "tool"),
    [
        ("nosuchlinter .", "nosuchlinter"),
        ("python -m nosuchrunner", "nosuchrunner"),
        (".venv/bin/pytest", ".venv/bin/pytest"),
        ("cargo nosuchverb", "nosuchverb"),
        ("npm test", "nosuchlinter"),
        ("make", "nosuchlinter"),
        ("sh ci.sh", "nosuchlinter"),
        ("python -m unittest; test $? = 9 || nosuchlinter", "nosuchlinter"),
        ("./gone.sh", ""),
        ("python -m shop.gone", ""),
        ("python -c 'import nowhere'", ""),
        ("python -c 'import os; exit(os.system(\"helper\") > 0)'", ""),
        ("cat rates", ""),
    ],
)
def test_a_missing_tool_is_told_from_a_missing_file(run, command, tool):
    files = {
        "package.json": '{"scripts": {"test": "nosuchlinter ."}}',
        "Makefile": "all:\n\tnosuchlinter .\n",
        "ci.sh": "nosuchlinter .\n",
        "shop/__init__.py": "",
    }
    outcome = run(command, files)
    assert (outcome.passed, outcome.missing_tool) == (False, tool), outcome.output


def test_a_prefix_wraps_the_shell(run):
    assert run("echo $WRAPPED", prefix=["env", "WRAPPED=yes"]).output == "yes\n"


def test_a_timeout_and_an_early_end_are_told_apart(run):
    assert run("sleep 30", timeout=0.1).problem == "timed out after 0.1 s"
    threading.Timer(0.5, process.end_all).start()
    outcome = run("sleep 30")
    assert (outcome.code, outcome.problem) == (None, "was ended early")


def test_secrets_are_masked_in_all_but_the_raw_output(run):
    secret = "k9Qz7Lm2Xv8Rt4Wp6Ys1"
    test = f"import pytest\n@pytest.mark.parametrize('key', ['{secret}'])\ndef test_it(key):\n"
    outcome = run(
        "pytest", {".env": f"API_KEY={secret}\n", "test_a.py": f"{test}    assert not key\n"}
    )
    assert secret in outcome.output
    assert "test_it" in Path(outcome.log).read_text()
    stored = [path.read_text() for path in Path(state.home()).rglob("*") if path.is_file()]
    assert secret not in str([outcome.excerpt, outcome.results.as_dict(), stored])


def test_the_excerpt_holds_the_first_failure_and_is_short(run):
    noise = "seq 500 | sed 's/^/step /'"
    outcome = run(
        f"{noise}; printf '\\033[31merror: no rates %09000d\\033[0m\\n' 1; {noise}; exit 1"
    )
    lines = outcome.excerpt.splitlines()
    assert any(line.startswith("error: no rates") for line in lines)
    assert len(lines) <= excerpt.MAX_LINES
    assert max(map(len, lines)) <= excerpt.MAX_WIDTH + 2


def test_a_trivial_pass_loads_no_reader_and_keeps_no_log(repo):
    script = f"""\
import sys
from donegate.runs import execute
outcome = execute.run("true", root={repo.root!r}, timeout=60)
loaded = [name for name in sys.modules if "readers" in name or "shell" in name]
print(outcome.passed, outcome.log, loaded)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True  []\n"
