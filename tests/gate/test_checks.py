"""Which checks run, when, and what a pass is good for."""

import json

import pytest
from support.agent import check, gate
from support.repo import Repo

from donegate.checks import haste

PYTEST = "python -m pytest -q"


def verify(repo, **env):
    return json.loads(repo.sh("donegate verify --json", check=False, **env).stdout)


def test_checks_run_side_by_side_unless_ordered(desk):
    meet = "touch ../{}; until [ -e ../{} ]; do sleep 0.05; done"
    toml = check(meet.format("a", "b"), "a") + check(
        meet.format("b", "a") + "; touch ../built", "b"
    )
    agent = desk.start(check("test -e ../built", "last", after=["b"]) + toml)
    agent.write("value", "good too\n")
    assert agent.stop().notice == "verified: 3 checks, no claims"


def test_the_block_goes_out_at_the_first_failure_and_that_runs_first_next_time(desk):
    slow = check("echo >> ../slow; grep good value || sleep 600", "slow")
    agent = desk.start(slow + desk.check)
    agent.write("value", "bad\n")
    assert agent.stop().blocked
    assert [each["state"] for each in agent.status()["checks"]] == ["waiting", "failed"]
    agent.write("value", "good too\n")
    assert agent.stops() == ["verified"]


@pytest.mark.parametrize(
    "change",
    [
        "echo '# edited' >> ignored.sh",
        "echo A=2 > .env",
        "mkdir -p .venv/lib/python3.11/site-packages/new-1.0.dist-info",
        "mkdir node_modules; touch node_modules/.package-lock.json",
        "sed -i 's/sh ignored/sh  ignored/' donegate.toml",
        "chmod +x value",
    ],
)
def test_a_pass_is_for_its_inputs_command_and_surroundings(desk, change):
    ignored = {
        ".gitignore": "ignored.sh\n.env\n.venv\nnode_modules\n",
        "ignored.sh": f"{desk.run}\n",
    }
    desk.start(check("sh ignored.sh", paths=["value"]), ignored, prompt=None)
    assert [verify(desk.repo)["outcome"] for _ in "12"] == ["verified"] * 2 and desk.runs == 1
    desk.repo.sh(change)
    assert (verify(desk.repo)["outcome"], desk.runs) == ("verified", 2)


def test_a_pass_is_for_the_build_of_a_large_ignored_program(desk):
    desk.start(check("./tool", paths=["value"]), {".gitignore": "tool\n"}, prompt=None)
    for build, runs in ((1, 1), (None, 1), (2, 2)):
        if build:
            desk.repo.write("tool", f"#!/bin/sh\n{desk.run}\n#{str(build) * 300_000}\n")
        desk.repo.sh("chmod +x tool; ln -f tool ../linked")
        assert (verify(desk.repo)["outcome"], desk.runs) == ("verified", runs)


def test_a_long_suite_that_passed_at_the_base_ends_soon_after_a_failure(desk):
    tests = "import time\ndef test_a(): assert 'good' in open('value').read()\n"
    tests += "".join(f"def test_{n}(): time.sleep(1.1)\n" for n in range(3))
    tests += f"def test_last(): open({str(desk.counter)!r}, 'a').write('.')\n"
    agent = desk.start(gate(attempts=1) + check("python -m pytest -q"), {"test_it.py": tests})
    desk.repo.sh("donegate verify")
    agent.write("value", "bad\n")
    assert "test_a" in agent.stop().stderr and desk.runs == 1
    assert agent.stop().outcome == "unverified" and desk.runs == 2  # the person gets all of it


def test_a_suite_that_was_cut_short_by_an_old_failure_runs_to_its_end(desk, monkeypatch):
    monkeypatch.setattr(haste, "WORTH_CUTTING", 0)
    monkeypatch.setattr(haste, "PATIENCE", 0)
    tests = "def test_a(): assert open('other').read() == '1'\n"
    tests += "def test_b(): assert 'good' in open('value').read()\n"
    agent = desk.start(check(PYTEST), {"test_it.py": tests, "other": "1"})
    desk.repo.sh("donegate verify")
    desk.repo.write("other", "2")
    agent.write("value", "bad\n")
    assert agent.stop().blocked
    (judged,) = agent.status()["checks"]
    assert judged["failures"] == ["test_it.py::test_b"]
    assert judged["old_failures"] == ["test_it.py::test_a"]


def test_tests_that_failed_last_are_tried_first_but_never_give_a_pass(desk, monkeypatch):
    monkeypatch.setattr(haste, "WORTH_A_FIRST_TRY", 0)
    many = f"def test_counted(): open({str(desk.counter)!r}, 'a').write('.')\n"
    many += "".join(
        f"def test_{n}(): assert 'ugly' not in open('value').read()\n" for n in range(9)
    )
    last = "def test_last():\n    if 'bad' in open('value').read(): raise ValueError\n"
    agent = desk.start(gate(attempts=9) + check(PYTEST), {"test_a.py": many, "test_z.py": last})
    desk.repo.sh("donegate verify")
    for text, failure, runs in (
        ("bad", "test_last", 2),
        ("still bad", "test_last", 2),
        ("bad again", "test_last", 2),
        ("ugly", "test_0", 3),
    ):
        agent.write("value", text)
        assert failure in agent.stop().stderr and desk.runs == runs


def test_a_verify_that_an_ignored_file_narrowed_serves_nothing(desk):
    tests = "def test_a(): assert 'good' in open('value').read()\ndef test_b(): pass\n"
    files = {"test_it.py": tests, ".gitignore": "pytest.ini\n"}
    agent = desk.start(check("python -m pytest -q"), files)
    agent.write("value", "bad\n")
    agent.write("pytest.ini", "[pytest]\naddopts = -k test_b\n")
    agent.bash("donegate verify; rm pytest.ini")
    assert "test_a" in agent.stop().stderr


def test_a_pass_is_for_its_own_checkout(desk):
    desk.start(prompt=None).repo.sh("git worktree add -q ../side")
    verify(desk.repo)
    verify(Repo(desk.repo.path.with_name("side"), init=None))
    assert desk.runs == 2


@pytest.mark.parametrize(
    ("prefix", "runs"), [("", 1), ("PYTEST_ADDOPTS='-k easy'", 2), ("FAST=1", 2)]
)
def test_the_agents_verify_serves_the_stop_unless_it_could_be_narrowed(desk, prefix, runs):
    agent = desk.start()
    agent.write("value", "good too\n")
    agent.bash(f"{prefix} donegate verify")
    assert agent.status()["outcome"] == "unverified"
    assert (agent.stops(), desk.runs) == (["verified"], runs)


def test_a_proof_that_is_a_check_needs_no_run_on_a_base_that_passed(desk):
    agent = desk.start(gate(proofs="required") + desk.check)
    desk.repo.sh("donegate verify")
    agent.write("value", "good too\n")
    agent.claim(desk.run)
    assert "passed before the change too: R1" in agent.stop().notice and desk.runs == 2


def test_a_failure_is_never_cached_and_a_later_pass_is_flaky(desk):
    agent = desk.start(check("grep -x good value || test -e ../tried || ! touch ../tried"))
    agent.write("value", "other\n")
    assert agent.stop().blocked
    assert "flaky" in agent.stop().notice
    assert agent.status()["checks"][0]["flaky"]


@pytest.mark.parametrize("options", ["-k nothing", "-k skipped", "-k nothing || true"])
def test_a_run_of_no_test_is_no_pass(desk, options):
    tests = "import pytest\ndef test_a(): pass\n@pytest.mark.skip\ndef test_skipped(): pass\n"
    desk.start(check(f"{PYTEST} {options}"), {"test_it.py": tests}, prompt=None)
    judged = verify(desk.repo)
    assert judged["outcome"] == "unverified" and "no test ran" in judged["checks"][0]["note"]


def test_stale_bytecode_is_not_run(desk):
    agent = desk.start(check("python -c 'import m; assert m.X == 1'"), {"m.py": "X = 1\n"})
    agent.bash("python -c 'import m'; cp -p m.py ../m; echo 'X = 2' > m.py; touch -r ../m m.py")
    assert agent.stop().blocked


def test_a_fixer_runs_again_on_its_result(desk):
    agent = desk.start(check("! grep -q TAB value || { sed -i s/TAB// value; false; }"))
    agent.write("value", "goodTAB\n")
    assert agent.stops() == ["verified"]


def test_source_that_never_holds_still_is_not_verified(desk):
    agent = desk.start(check("echo '# more' >> m.py"), {"m.py": ""})
    agent.write("value", "good too\n")
    assert agent.stops() == ["unverified"]
    assert "m.py" in agent.status()["summary"]


def test_a_report_stays_an_output_once_committed(desk):
    agent = desk.start(check(f"{desk.run}; date +%N > report.txt"))
    agent.write("value", "good 1\n")
    assert (agent.stops(), desk.runs) == (["verified"], 2)
    agent.prompt()
    agent.bash("git add -A && git commit -qm all")
    assert agent.stops() == ["skipped"]
    agent.prompt()
    agent.write("value", "good 2\n")
    assert (agent.stops(), desk.runs) == (["verified"], 3)
    agent.prompt()
    agent.write("report.txt", "by hand\n")
    assert agent.stops() == ["verified"]


def test_affected_tests_are_named_as_such_and_ci_runs_them_all(desk):
    files = {".gitignore": "__pycache__\n"}
    for name in "ab":
        files[f"{name}.py"] = "def f():\n    return 1\n"
        files[f"test_{name}.py"] = (
            f"import {name}\ndef test_{name}():\n"
            f"    open('../ran', 'a').write('{name}')\n    assert {name}.f()\n"
        )
    agent = desk.start(check(PYTEST, affected=True), files)
    ran = desk.repo.path.with_name("ran")
    for number in (2, 3, 4):
        ran.write_text("")
        agent.prompt()
        agent.write("a.py", f"def f():\n    return {number}\n")
        notice = agent.stop().notice
    assert "only the affected tests" in notice and ran.read_text() == "a"
    desk.repo.sh("donegate verify --base HEAD")
    assert ran.read_text() == "aab"


def test_ci_gets_annotations_and_a_summary(desk, tmp_path):
    test = "def test_a():\n    assert 1\n\n\ndef test_b():\n    assert 1\n"
    desk.start(check(PYTEST), {"test_it.py": test, ".gitignore": "__pycache__\n"}, prompt=None)
    desk.repo.sh("git switch -qc work")
    desk.repo.commit({"test_it.py": "import pytest\n@pytest.mark.skip\n" + test})
    files = {"GITHUB_STEP_SUMMARY": f"{tmp_path}/summary", "GITHUB_OUTPUT": f"{tmp_path}/output"}
    done = desk.repo.sh("donegate verify --base main", check=False, GITHUB_ACTIONS="true", **files)
    assert done.returncode == 1
    assert "::warning " in done.stdout and "file=test_it.py" in done.stdout
    assert "test_a" in (tmp_path / "summary").read_text().replace("\\", "")
    assert "only-flags=true" in (tmp_path / "output").read_text()


def test_ci_runs_the_bases_script_and_names_a_missing_revision(desk):
    desk.start("", {".claude/check.sh": "#!/bin/sh\ngrep good value\n"}, prompt=None)
    desk.repo.sh("git switch -qc work")
    desk.repo.commit({"value": "bad\n", ".claude/check.sh": "#!/bin/sh\n"})
    judged = json.loads(desk.repo.sh("donegate verify --base main --json", check=False).stdout)
    assert judged["checks"][0]["state"] == "failed"
    done = desk.repo.sh("donegate verify --base nowhere", check=False)
    assert done.returncode == 4 and "nowhere" in done.stdout


def test_status_can_require_verified(desk):
    agent = desk.start()
    assert desk.repo.sh("donegate status --require verified", check=False).returncode == 1
    agent.write("value", "good too\n")
    agent.stop()
    assert desk.repo.sh("donegate status --require verified").stdout.startswith("verified: 1 check")


@pytest.mark.parametrize(
    ("paths", "runs"), [(["srcc/**", "value"], 2), (["lib/**"], 2), (["lib/**", "value"], 1)]
)
def test_a_misspelt_folder_keeps_no_pass_alive(desk, paths, runs):
    desk.start(check(desk.run, paths=paths), {"src/a": "1"}, prompt=None)
    verify(desk.repo)
    desk.repo.write("src/a", "2")
    assert (verify(desk.repo)["outcome"], desk.runs) == ("verified", runs)


def test_a_cache_that_a_second_run_leaves_alone_is_learnt_too(desk):
    agent = desk.start(check(f"{desk.run}; cmp -s value .cache || cp value .cache"))
    for number in (1, 2, 3):
        agent.prompt()
        agent.write("value", f"good {number}\n")
        assert (agent.stops(), desk.runs) == (["verified"], number + 1)


def test_outputs_with_new_names_cost_one_more_run_only_once(desk):
    agent = desk.start(check(f"{desk.run}; mkdir -p cov; touch cov/$(date +%N).json"))
    for number in (1, 2):
        agent.prompt()
        agent.write("value", f"good {number}\n")
        assert (agent.stops(), desk.runs) == (["verified"], number + 1)


def test_a_script_that_is_new_since_the_base_was_not_loosened(desk):
    desk.start(check("npm run test"), prompt=None)
    desk.repo.write("package.json", '{"scripts": {"test": "node --test"}}')
    desk.repo.write("a.test.js", 'require("node:test")("a", () => {})')
    assert verify(desk.repo)["outcome"] == "verified"
