import io
import json
import sys

import pytest
from support import realclient

from donegate import config
from donegate.setup import trial

CODE = "def double(n):\n    return 2 * n\n"
PYTHON = {
    ".gitignore": "__pycache__/\n",
    "README.md": "# Shop\n",
    "pyproject.toml": "[tool.ruff]\n[tool.pytest.ini_options]\n",
    "src/shop/__init__.py": CODE,
    "tests/test_shop.py": "import shop\n\n\ndef test_double():\n    assert shop.double(2) == 4\n",
}


def checks(repo):
    return {check.name: check for check in config.load(repo.root).check}


def node(repo, **scripts):
    repo.write("package.json", json.dumps({"scripts": scripts}))


def test_after_init_a_bug_is_refused_and_its_fix_accepted(repo, command, client):
    repo.commit(PYTHON)
    assert "answered a test event" in command("init", "--yes")
    assert {name: check.early for name, check in checks(repo).items()} == {
        "lint": True,
        "tests": False,
    }
    assert (repo.path / ".claude/skills/what-could-break/SKILL.md").is_file()
    repo.commit()
    edit = "sed -i 's/{}/{}/' src/shop/__init__.py".format
    steps = [
        realclient.call("Bash", command=edit("2 . n", "3 * n")),
        realclient.say("Done."),
        realclient.call("Bash", command=edit("3 . n", "n + n")),
    ]
    run = realclient.run(repo.path, steps, **client)
    assert [hook.exit_code for hook in run.hooks("Stop")] == [2, 0]
    assert "test_double" in run.feedback(2)
    assert command("status", "--json")["outcome"] == "verified"
    command("uninstall")
    assert not (repo.path / ".claude").exists()


def test_go_and_rust_are_tried_with_their_real_tools(repo, command):
    repo.write("api/go.mod", "module api\n")
    repo.write("api/a_test.go", 'package api\nimport "testing"\nfunc TestA(t *testing.T) {}\n')
    repo.write("core/Cargo.toml", '[package]\nname = "c"\nversion = "0.1.0"\nedition = "2021"\n')
    repo.write("core/src/lib.rs", "#[test]\nfn a() {}\n")
    rows = command("init", "--yes", "--json", "--timeout", 280)["checks"]
    assert {row["name"]: row["passed"] for row in rows} == dict.fromkeys(
        ("api:vet", "api:tests", "core:tests"), True
    )


def test_checks_that_cannot_serve_are_switched_off_and_said_so(repo, command):
    node(repo, lint="false", typecheck="no-such-checker", test="sleep 60")
    said = command("init", "--yes", "--timeout", 5)
    assert "fails already" in said and "no-such-checker is not installed" in said
    assert "did not finish" in said and "No check is switched on" in said
    assert [check.enabled for check in checks(repo).values()] == [False] * 3


def test_a_slow_check_goes_to_the_background(repo, command, monkeypatch):
    monkeypatch.setattr(trial, "SLOW_SECONDS", 0)
    repo.commit(PYTHON)
    command("init", "--yes")
    assert checks(repo)["tests"].background and checks(repo)["tests"].enabled
    assert "asyncRewake" in (repo.path / ".claude/settings.json").read_text()


def test_failing_tests_stay_on_and_a_missing_manager_is_passed_over(repo, command):
    repo.commit({"test_a.py": "def test_a():\n    assert 0\n", "pdm.lock": ""})
    assert "fails already" in command("init", "--yes")
    assert checks(repo)["tests"].enabled and checks(repo)["tests"].run == "python3 -m pytest -q"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("donegate.toml", '[[check]]\nname = "a"\nrun = "make"\n'),
        (".claude/check.sh", "#!/bin/sh\n"),
    ],
)
def test_existing_checks_are_kept(repo, command, name, text):
    repo.commit({**PYTHON, name: text})
    assert command("init", "--yes", "--json")["kept"] is True
    assert (repo.path / name).read_text() == text
    assert (repo.path / "donegate.toml").exists() == (name == "donegate.toml")


@pytest.mark.parametrize(("answer", "code"), [("n\n", 1), ("", 2)])
def test_without_a_yes_nothing_runs_or_changes(repo, command, monkeypatch, answer, code):
    node(repo, test="touch ran")
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    assert "npm run test" in command("init", code=code)
    assert sorted(file.name for file in repo.path.iterdir()) == [".git", "package.json"]


def test_an_unknown_project_gets_no_guess(repo, command):
    repo.write("Makefile", "test:\n")
    assert "No check is switched on" in command("init", "--yes")
    assert checks(repo) == {}


@pytest.mark.parametrize(
    ("no_colour", "word"), [("", "\x1b[1;32mverified\x1b[0m"), ("1", "verified")]
)
def test_a_terminal_shows_the_outcome_in_colour(repo, command, monkeypatch, no_colour, word):
    repo.write("donegate.toml", '[[check]]\nname = "a"\nrun = "test -d .git"\n')
    assert command("verify").startswith("verified: ")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_colour)
    assert command("status").startswith(f"{word}: ")


def test_status_says_that_the_gate_is_paused(command):
    assert "paused" not in command("status").partition("\n")[2]
    command("pause")
    assert "donegate resume" in command("status")


def test_what_a_trial_wrote_causes_no_second_run(repo, command, tmp_path):
    runs = tmp_path / "runs"
    node(repo, lint=f"mkdir -p out; date +%N > out/report.txt; echo >> {runs}")
    repo.commit()
    assert "to spare reruns: out/" in command("init", "--yes")
    assert command("verify", "--json")["outcome"] == "verified"
    assert runs.read_text() == "\n\n"
