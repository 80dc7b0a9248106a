"""Checks that run while the agent or the person goes on working: `early` and `background`."""

import pytest
from support.agent import check, finish
from support.waiting import wait_for


def test_an_early_check_is_done_before_the_stop(desk, home):
    agent = desk.start(check(desk.run, early=True), real=True)
    agent.write("value", "good too\n")
    wait_for(lambda: list(home.rglob("passes/*.results")))
    assert (agent.stops(), desk.runs) == (["verified"], 1)
    agent.prompt()
    agent.write("value", "bad\n")
    assert agent.stop().blocked


@pytest.mark.parametrize(
    ("text", "woken", "outcome"), [("good too", False, "verified"), ("bad", True, "unverified")]
)
def test_a_background_check_does_not_hold_the_turn(desk, text, woken, outcome):
    held = f"until [ -e '{desk.counter}.go' ]; do sleep 0.05; done; {desk.run}"
    agent = desk.start(check(held, background=True), real=True)
    desk.repo.sh("donegate install && git add -A && git commit -qm hooks")
    agent.env["CLAUDE_CODE_ENTRYPOINT"] = "cli"
    agent.write("value", f"{text}\n")
    second = agent.start("Stop", "--background", **agent.stop_fields())
    assert "still running in the background" in agent.stop().notice
    assert agent.status()["outcome"] == "unverified"
    desk.repo.sh(f"touch '{desk.counter}.go'")
    assert finish(second).blocked is woken
    assert agent.status()["outcome"] == outcome


def test_where_nothing_can_wake_the_agent_a_background_check_runs_in_front(desk):
    agent = desk.start(check(desk.run, background=True))
    agent.write("value", "bad\n")
    assert agent.send("Stop", "--background").stdout == ""
    assert agent.stop().blocked


class Steps:
    """Holds a check before and after it reads the tree, until the test lets it go on."""

    def __init__(self, desk):
        self.folder = desk.repo.path.parent
        hold = "touch '{0}/at-{1}'; until [ -e '{0}/go-{1}' ]; do sleep 0.05; done"
        before, after = (hold.format(self.folder, step) for step in ("read", "end"))
        self.run = f"{before}; code=0; {desk.run} || code=$?; {after}; exit $code"

    def reach(self, step):
        wait_for((self.folder / f"at-{step}").exists)

    def go(self, *steps):
        for step in steps:
            (self.folder / f"go-{step}").touch()


@pytest.fixture
def steps(desk):
    return Steps(desk)


@pytest.fixture
def pending(desk, steps):
    """Ends a turn that wrote this value. Gives the agent, and the handler that runs the check."""

    def end_turn(value, **more):
        agent = desk.start(check(steps.run, background=True, **more), real=True)
        desk.repo.sh("donegate install && git add -A && git commit -qm hooks && donegate trust")
        agent.env["CLAUDE_CODE_ENTRYPOINT"] = "cli"
        agent.write("value", value)
        second = agent.start("Stop", "--background", **agent.stop_fields())
        assert agent.stop().outcome == "unverified"
        steps.reach("read")
        return agent, second

    return end_turn


@pytest.mark.parametrize("change", ["echo bad > value", "rm value"])
def test_a_stash_during_an_early_run_leaves_no_pass_behind(desk, steps, change):
    agent = desk.start(check(steps.run, early=True), real=True)
    agent.bash(change)
    steps.reach("read")
    desk.repo.sh("git stash -q")
    steps.go("read")
    steps.reach("end")
    desk.repo.sh("git stash pop -q")
    steps.go("end")
    assert agent.stop().blocked


def test_an_edit_that_is_undone_during_a_background_run_gives_no_pass(desk, steps, pending):
    agent, second = pending("bad\n")
    desk.repo.write("value", "good\n")
    steps.go("read")
    steps.reach("end")
    desk.repo.write("value", "bad\n")
    steps.go("end")
    assert finish(second).blocked and agent.status()["outcome"] == "unverified"


def test_a_background_check_that_writes_a_file_anew_each_time_still_passes(desk, steps, pending):
    steps.run = f"touch value; {steps.run}"
    agent, second = pending("good too\n")
    steps.go("read", "end")
    assert not finish(second).blocked and agent.status()["outcome"] == "verified"


@pytest.mark.parametrize(("agents", "persons"), [("bad", "good again"), ("good too", "bad")])
def test_what_the_person_does_afterwards_is_not_the_agents(desk, steps, pending, agents, persons):
    agent, second = pending(agents)
    assert "still running" in agent.status()["summary"]
    desk.repo.write("value", persons)
    steps.go("read", "end")
    assert not finish(second).blocked
    assert agent.status()["outcome"] == "unverified"
    assert "did not finish" in agent.status()["summary"]


def test_a_question_and_other_files_do_not_lose_a_failure(desk, steps, pending):
    agent, second = pending("bad\n", paths=["value"])
    agent.prompt("Why?")
    desk.repo.write("README.md", "Notes\n")
    steps.go("read", "end")
    assert agent.stop("Because.").outcome == "skipped"
    assert finish(second).blocked
    assert agent.stop("That is unrelated.").outcome == "unverified"


def test_a_session_that_was_closed_does_not_run_for_ever(pending):
    agent, second = pending("good too\n")
    second.terminate()
    finish(second)
    assert "did not finish" in agent.status()["summary"]


def test_other_checks_do_not_wait_for_an_early_one(desk, steps):
    other = check(f"touch '{steps.folder}/go-read' '{steps.folder}/go-end'", "other")
    agent = desk.start(check(steps.run, early=True) + other, real=True)
    agent.write("value", "good too\n")
    steps.reach("read")
    assert (agent.stops(), desk.runs) == (["verified"], 1)


def test_an_early_failure_does_not_wait_for_other_checks(desk, steps):
    held = f"touch '{steps.folder}/go-read' '{steps.folder}/go-end'; sleep 600"
    agent = desk.start(check(steps.run, early=True) + check(held, "other"), real=True)
    agent.write("value", "bad\n")
    steps.reach("read")
    assert agent.stop().blocked
    assert [each["state"] for each in agent.status()["checks"]] == ["failed", "waiting"]
