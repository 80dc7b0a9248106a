"""Other sessions, other checkouts, and the person at work beside the agent."""

import time

from support.agent import InProcessAgent
from support.repo import Repo

RED = ["block"] * 3 + ["unverified"]
DONE = ("PostToolUse", {"tool_response": {"stdout": ""}})


def during_a_call(agent, act, seconds=0.0):
    def call():
        act()
        time.sleep(seconds)
        return DONE

    agent.tool("Bash", {"command": "make all"}, call)


def second_session(desk):
    other = InProcessAgent(desk.repo)
    other.prompt()
    other.bash("touch ../elsewhere")
    return other


def test_another_sessions_edit_during_a_long_call_is_not_this_ones(desk):
    agent, other = desk.start(), second_session(desk)
    during_a_call(agent, lambda: other.write("value", "bad\n"))
    assert agent.stops() == ["skipped"]
    assert other.stops() == RED


def test_a_short_call_wrote_it_rather_than_a_long_one_around_it(desk):
    agent, other = desk.start(), second_session(desk)
    started = time.monotonic()

    def edit():
        other.bash("echo bad > v*")
        time.sleep(10 * (time.monotonic() - started))

    during_a_call(agent, edit)
    assert agent.stops() == ["skipped"]
    assert other.stops() == RED


def test_where_ownership_is_unclear_the_gate_only_reports(desk):
    agent, other = desk.start(), second_session(desk)
    agent.bash("touch ../elsewhere")
    during_a_call(agent, lambda: during_a_call(other, lambda: desk.repo.write("value", "bad"), 1))
    reply = agent.stop()
    assert reply.outcome == "unverified" and "another session" in reply.notice
    agent.prompt()
    agent.write("notes", "x\n")
    assert agent.stops() == ["block", "unverified"]  # asked once, and not owed


def test_nobody_is_sent_into_another_sessions_half_finished_work(desk):
    agent, other = desk.start(), second_session(desk)
    agent.write("notes", "x\n")
    other.write("value", "bad\n")
    assert agent.stops() == ["unverified"]


def test_a_call_that_was_refused_claims_no_later_change(desk):
    agent, other = desk.start(), second_session(desk)
    agent.bash("touch ../elsewhere")
    other.send("PreToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_use_id="x")
    other.stop()
    time.sleep(0.05)
    desk.repo.write("value", "bad\n")  # by a job that the agent left running
    assert agent.stops() == RED


def test_a_shell_inside_a_nested_repository_is_still_in_the_project(desk, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", desk.repo.root)
    agent = desk.start(files={".gitignore": "vendor/\n"})
    agent.repo = Repo(desk.repo.path / "vendor/lib")
    agent.bash("echo bad > ../../value")
    assert agent.stops() == RED


def test_a_prompt_typed_after_a_notification_continues_the_request(desk):
    agent = desk.start(prompt="- add tax\n- round totals\n")
    agent.write("value", "good too\n")
    agent.stop(background_tasks=[{"id": "a", "type": "subagent", "status": "running"}])
    agent.turn = "woken"
    agent.send("UserPromptSubmit", prompt="<task-notification>\n<task-id>a</task-id>")
    agent.send("UserPromptSubmit", prompt="And hurry.")
    assert "round totals" in agent.stop().stderr


def test_an_mcp_tool_that_searches_and_replaces_can_write(desk):
    agent = desk.start()
    agent.tool("mcp__ide__search_and_replace", {}, lambda: desk.repo.write("value", "bad") and DONE)
    assert agent.stops() == RED


def test_the_call_that_names_a_file_wrote_it(desk):
    agent, other = desk.start(), second_session(desk)
    during_a_call(agent, lambda: other.bash("echo bad > value; sleep 1"))
    assert agent.stops() == ["skipped"]


def test_the_persons_edit_after_an_interrupt_is_not_the_agents(desk):
    agent = desk.start()
    agent.bash("echo x > notes")
    time.sleep(0.05)
    desk.repo.write("value", "bad\n")
    agent.prompt("Go on.")
    assert agent.stops() == ["block", "unverified"]
    assert agent.status()["changed"] == ["notes"]


def test_the_persons_touch_does_not_disown_the_agents_edit(desk):
    agent = desk.start()
    agent.bash("echo bad > value")
    desk.repo.sh("sleep 0.05; git stash -q && git stash pop -q")
    agent.prompt("Go on.")
    assert agent.stops() == RED
