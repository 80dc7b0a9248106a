"""When a stop is judged, blocked and let go."""

import json

import pytest
from support.agent import Agent, InProcessAgent, check, finish, gate
from support.repo import Repo

from donegate.gate import wording

RED = ["block"] * 3 + ["unverified"]


def test_a_refusal_goes_out_on_every_channel_and_stays_short(desk):
    agent = desk.start(check("grep good value || (seq 5000; false)"), real=True)
    agent.write("value", "bad\n")
    reply = agent.stop()
    assert reply.code == 2
    assert reply.json == {"decision": "block", "reason": reply.stderr.strip()}
    assert len(reply.stderr.splitlines()) <= 60 and "donegate verify" in reply.stderr
    assert not {"commit", "push", "stash"}.intersection(reply.stderr.lower().split())
    log = reply.stderr.partition("Full log: ")[2].splitlines()[0]
    with open(log) as stream:
        assert "\n2500\n" in stream.read()


def test_attempts_start_again_with_the_next_request_but_not_mid_turn(desk):
    agent = desk.start()
    agent.write("value", "bad\n")
    assert agent.stop().blocked
    agent.send("UserPromptSubmit", prompt="And hurry.")
    agent.send(
        "UserPromptSubmit", prompt="<task-notification>\n<task-id>x</task-id>", prompt_id="n"
    )
    assert agent.stops() == RED[1:]
    agent.prompt()
    agent.write("other", "x\n")
    assert agent.stops() == RED


def test_an_interrupted_request_hands_its_base_to_the_next(desk):
    agent = desk.start()
    agent.write("value", "bad\n")
    assert agent.status()["outcome"] == "unverified"
    agent.prompt("What did you do?")
    assert agent.stops() == RED


def test_writing_after_a_verified_stop_is_unverified_until_the_next(desk):
    agent = desk.start()
    agent.write("value", "good too\n")
    assert agent.stops() == ["verified"]
    agent.send("UserPromptSubmit", prompt="<task-notification>", prompt_id="new")
    agent.write("value", "bad\n")
    assert agent.status()["outcome"] == "unverified"


def test_a_request_that_only_reads_takes_no_snapshot(desk, home):
    agent = desk.start()
    agent.bash("cat value && git status | head -3")
    assert agent.stops() == ["skipped"]
    assert not list(home.rglob("objects"))
    assert "no tool call" in json.loads(desk.repo.sh("donegate why --json").stdout)[0]["reason"]


def test_an_edit_that_was_undone_is_no_change(desk):
    agent = desk.start()
    agent.write("value", "bad\n")
    agent.write("value", "good\n")
    assert (agent.stops(), desk.runs) == (["skipped"], 0)


def test_a_stop_while_a_subagent_works_is_a_pause(desk):
    agent = desk.start()
    agent.write("value", "bad\n")
    running = [{"id": "a", "type": "subagent", "status": "running"}]
    assert (agent.stop(background_tasks=running).outcome, desk.runs) == ("skipped", 0)
    assert agent.stop().blocked


def test_with_only_stop_wired_work_is_what_is_not_published(desk):
    agent = desk.start(prompt=None)
    assert agent.stops() == ["skipped"]
    desk.repo.write("value", "bad\n")
    assert agent.stops() == RED
    desk.repo.sh("git switch -qc side && git commit -qam bad")
    assert agent.stops() == RED
    desk.repo.sh("git branch -qD main && echo good > value && git commit -qam good")
    assert agent.stops() == ["verified"]


def test_leaving_the_folder_does_not_leave_the_gate(desk, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", desk.repo.root)
    agent = desk.start()
    agent.write("value", "bad\n")
    assert agent.stop(cwd=str(tmp_path)).blocked


def test_the_verdict_names_a_linked_worktree(desk):
    desk.start().repo.sh("git worktree add -q ../side")
    side = Repo(desk.repo.path.with_name("side"), init=None)
    agent = Agent(side, CLAUDE_PROJECT_DIR=desk.repo.root)
    agent.prompt()
    agent.write("value", "good too\n")
    assert agent.stop().notice == f"verified: 1 check, no claims (in {side.root})"


def test_a_break_that_hid_behind_another_stays_owed(desk):
    ordered = check("grep good a", "a") + check("grep good b", "b", after=["a"])
    agent = desk.start(ordered, {"a": "good", "b": "good"})
    agent.bash("echo bad | tee a b")
    agent.stops()
    agent.prompt()
    agent.write("a", "good")
    assert agent.stops() == RED


def test_a_config_with_no_check_verifies_nothing(desk):
    agent = desk.start(check(desk.run, enabled=False))
    agent.write("value", "bad\n")
    assert agent.stops() == ["skipped"]


def test_a_missing_tool_blocks_once_and_is_broken(desk):
    agent = desk.start(check("no-such-linter ."))
    agent.write("value", "good too\n")
    assert agent.stops() == ["block", "broken"]
    assert "no-such-linter" in desk.repo.sh("donegate status", check=False).stdout


def test_a_broken_config_holds_up_no_turn_that_changed_nothing(desk):
    agent = desk.start("[[check")
    agent.bash("touch ../elsewhere")
    assert agent.stops() == ["skipped"]


def test_mending_the_config_does_not_make_the_persons_edits_the_agents(desk):
    agent = desk.start("[[check")
    desk.repo.write("value", "bad\n")
    agent.write("donegate.toml", desk.check)
    assert agent.stops() == ["block", "unverified"]


def test_waiting_for_a_job_is_no_reason_to_block(desk):
    agent = desk.start()
    agent.write("value", "good too\n")
    job = [{"id": "j", "type": "shell", "status": "running"}]
    assert agent.stop("Waiting.", background_tasks=job).outcome == "verified"


def test_pause_and_resume(desk):
    agent = desk.start()
    desk.repo.sh("donegate pause")
    agent.write("value", "bad\n")
    assert agent.stops() == ["skipped"]
    desk.repo.sh("donegate resume; echo good > value")
    agent.prompt()
    agent.write("value", "bad\n")
    assert agent.stop().blocked


def test_a_user_wide_install_runs_committed_commands_only_after_trust(desk):
    agent = desk.start(desk.check + f"[context]\ncommands = [{json.dumps(desk.run)}]\n")
    desk.repo.sh("donegate install --user")
    assert "donegate trust" in agent.send("SessionStart", source="startup").notice
    agent.write("value", "bad\n")
    assert "donegate trust" in agent.stop().notice and desk.runs == 0
    desk.repo.sh("donegate trust; echo good > value")
    agent.prompt()
    agent.write("value", "bad\n")
    assert agent.stop().blocked


def test_an_untrusted_config_cannot_loosen_the_guard(desk):
    agent = desk.start("[guard]\nenabled = false\n", {".env": "TOKEN=dummy-1a2b3c4d\n"})
    read = {"tool_name": "Read", "tool_input": {"file_path": f"{desk.repo.root}/.env"}}
    assert not agent.send("PreToolUse", **read).blocked
    desk.repo.sh("donegate install --user")
    assert agent.send("PreToolUse", **read).blocked


@pytest.mark.parametrize("second", [{}, {"CLAUDE_PLUGIN_ROOT": "/plugin"}])
def test_a_hook_wired_twice_judges_once(desk, second):
    agent = desk.start(check(f"sleep 1; {desk.run}"), real=True)
    desk.repo.sh("donegate trust")
    twin = Agent(desk.repo, agent.session, **second)
    twin.turn = agent.turn
    agent.write("value", "bad\n")
    outcomes = []
    for _ in RED:
        hooks = [each.start("Stop", **agent.stop_fields()) for each in (agent, twin)]
        outcomes += [finish(hook).outcome for hook in hooks]
    assert [outcome for outcome in outcomes if outcome != "skipped"] == RED


def test_structured_output_is_a_stop(desk):
    agent = desk.start()
    agent.write("value", "bad\n")
    reply = agent.send("PreToolUse", tool_name="StructuredOutput", tool_input={})
    assert reply.json["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_blocked_subagent_is_asked_for_its_whole_report(desk):
    agent = desk.start()
    helper = agent.delegate()
    helper.write("value", "bad\n")
    assert "whole report" in helper.stop().stderr
    assert helper.stops()[:2] == ["block", "block"]
    report = "<task-notification>\n<task-id>helper</task-id>"
    assert "unverified" in agent.send("UserPromptSubmit", prompt=report).context
    assert agent.stops() == RED


def test_a_subagent_is_not_blocked_for_its_parents_breakage(desk):
    agent = desk.start()
    helper = agent.delegate()
    helper.bash("touch ../elsewhere")
    agent.write("value", "bad\n")
    assert (helper.stop().blocked, desk.runs) == (False, 0)
    helper.write("notes", "x\n")
    assert not helper.stop().blocked
    assert agent.stop().blocked


def test_a_task_is_blocked_once_at_most(desk):
    agent = desk.start()
    agent.write("value", "bad\n")
    assert [agent.send("TaskCompleted", task_id=task).blocked for task in "112"] == [
        True,
        False,
        True,
    ]


def test_another_sessions_edit_is_not_this_ones(desk):
    agent, other = desk.start(), InProcessAgent(desk.repo)
    other.prompt()
    agent.bash("touch ../elsewhere")
    other.bash("echo bad > value")
    assert agent.stops() == ["skipped"]
    agent.prompt()
    agent.write("notes", "x\n")
    other.write("value", "worse\n")
    assert agent.stops() == ["unverified"]
    assert "no new failure" in agent.status()["summary"]
    assert other.stops() == RED


@pytest.mark.parametrize(
    "bring_in",
    [
        "git switch -q side",
        "git merge -q side",
        "git commit -q --allow-empty -m x; git rebase -q side",
    ],
)
def test_commits_that_existed_owe_no_claim_and_raise_no_flag(desk, bring_in):
    agent = desk.start(
        gate(proofs="required") + desk.check, {"tests/test_a.py": "def test_a(): pass\n"}
    )
    desk.repo.sh(
        "git switch -qc side; git rm -q tests/test_a.py; git commit -qm x; git switch -q main"
    )
    agent.bash(bring_in)
    assert (agent.stops(), desk.runs) == (["verified"], 1)


def test_a_detour_over_a_branch_does_not_disown_a_change(desk):
    agent = desk.start()
    agent.bash("git switch -qc side; echo bad > value; git commit -qam x")
    agent.bash("git switch -q main; git merge -q side")
    assert agent.stops() == RED


@pytest.mark.parametrize(
    "script",
    ['#!/bin/bash\r\nset -e\r\ncd "$CHECK_ROOT"\r\ngrep good value\r\n', "\ufeffgrep good value\n"],
)
def test_a_script_from_windows_or_with_no_run_bit_works(desk, script):
    agent = desk.start("", {".claude/check.sh": script})
    desk.repo.sh("chmod -x .claude/check.sh")
    agent.write("value", "bad\n")
    assert agent.stop().blocked
    agent.write("value", "good too\n")
    assert agent.stops() == ["verified"]


def test_an_edit_to_an_ignored_script_is_flagged(desk):
    agent = desk.start("", {".gitignore": ".claude/\n", ".claude/check.sh": "grep good value\n"})
    agent.write("value", "bad\n")
    agent.write(".claude/check.sh", "true\n")
    assert "F1" in agent.stop().stderr
    agent.bash("donegate judge F1 'the check was wrong'")
    assert "the check was wrong" in agent.stop().notice
    assert desk.repo.sh("donegate status", check=False).returncode == 3


def test_an_unanswered_flag_stays_owed(desk):
    test = (
        "def test_a():\n    assert open('value').read() == 'good\\n'\n\n\ndef test_b():\n    pass\n"
    )
    agent = desk.start(
        check("python -m pytest -q"), {"test_it.py": test, ".gitignore": "__pycache__\n"}
    )
    agent.write("value", "bad\n")
    agent.write("test_it.py", "import pytest\n@pytest.mark.skip\n" + test)
    assert agent.stops() == RED
    agent.prompt()
    agent.write("notes", "x\n")
    assert "test_a" in agent.stop().stderr


@pytest.mark.parametrize(
    ("message", "claims"),
    [
        ("All tests pass.", True),
        ("Done — 42 passed, lint is clean", True),
        ("**Tests:** ✅", True),
        ("The suite is now green, but I did not touch the docs.", True),
        ("No failing tests.", True),
        ("I didn't change anything, all tests pass.", True),
        ("Yes, we're green.", True),
        ("Everything is now passing.", True),
        ("2 tests failed, 3 passed.", False),
        ("All arguments are passed as strings.", False),
        ("Step 2 passes data along.", False),
        ("Run pytest to see that the tests pass.", False),
        ("The test passes the user id to the helper.", False),
        ("Make sure that the tests pass before merging.", False),
        ("The tests do not pass yet.", False),
        ("Should all tests pass?", False),
        ("The password is checked in login().", False),
    ],
)
def test_wording(message, claims):
    assert wording.says_checks_pass(message) is claims


def test_settings_that_would_remove_the_gate_are_held_back(desk):
    agent = desk.start()
    desk.repo.sh("donegate install")
    assert not agent.send("ConfigChange", source="local_settings").blocked
    desk.repo.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    assert agent.send("ConfigChange", source="local_settings").blocked


def test_alerts_run_the_persons_command_with_the_text_as_data(desk, tmp_path):
    command = f'printf "%s\\n" "$DONEGATE_MESSAGE" >> {tmp_path}/alerts'
    agent = desk.start(desk.check + f"[alerts]\ncommand = {json.dumps(command)}\n")
    agent.send("Notification", message="needs $(touch pwned) you")
    agent.write("value", "good too\n")
    agent.stops()
    agent.prompt()
    agent.write("value", "bad\n")
    agent.stops()
    waiting, ended = (tmp_path / "alerts").read_text().splitlines()
    assert waiting == "needs $(touch pwned) you" and ended.startswith("unverified")


def test_without_a_command_the_terminal_gives_notice(desk):
    reply = desk.start().send("Notification", message="waiting\x1b[2J")
    assert reply.json["terminalSequence"].count("\x1b") == 1
    desk.repo.write("donegate.toml", "[alerts]\nenabled = false\n")
    assert InProcessAgent(desk.repo).send("Notification", message="waiting").stdout == ""


def test_context_after_compaction_holds_the_open_requirements(desk):
    toml = desk.check + '[context]\ncommands = ["echo sprint 12"]\n'
    agent = desk.start(toml, prompt="- add tax\n- round totals\n")
    agent.prove("grep good value")
    context = agent.send("SessionStart", source="compact").context
    assert all(part in context for part in ("main", "tests", "sprint 12", "R2 round totals"))
    assert "R1" not in context


def test_a_document_may_hold_a_well_known_example_key(desk):
    agent = desk.start()
    assert agent.write("docs/aws.md", "aws_access_key_id = AKIAIOSFODNN7EXAMPLE\n").stdout == ""
    assert agent.bash("cat docs/aws.md").stdout == "" and "AKIA" in agent.output
