"""Never a wrong `verified`, a lock-out, a lost record or a stray process."""

import json
import os
import shlex
import signal
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest
from support.agent import Agent, check, finish, gate
from support.model import Day
from support.repo import Repo

from donegate import state
from donegate.gate import judge


@pytest.mark.parametrize(("seeds", "faults"), [(range(25), 0), (range(100, 125), 2)])
def test_verified_means_that_everything_passed_on_that_tree(repo, seeds, faults):
    day = Day(repo)
    for seed in seeds:
        day.play(seed, faults)
    assert day.tally["verified"] and day.tally["block"] and day.tally["unverified"]


def wait_until_gone(pid_file):
    limit = time.monotonic() + 30
    for pid in map(int, pid_file.read_text().split()):
        while psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < limit, psutil.Process(pid).cmdline()
            time.sleep(0.05)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_hook_that_is_killed_takes_its_checks_along(desk, tmp_path, number):
    agent = desk.start(
        check("sleep 600 & echo $$ $! > ../pids.new; mv ../pids.new ../pids; wait"), real=True
    )
    agent.write("value", "good too\n")
    hook = agent.start("Stop")
    while not (tmp_path / "pids").exists():
        assert hook.poll() is None
        time.sleep(0.05)
    hook.send_signal(number)
    finish(hook)
    wait_until_gone(tmp_path / "pids")
    assert agent.status()["outcome"] == "unverified"


def test_a_daemon_is_ended_and_does_not_hold_the_stop(desk, tmp_path):
    daemon = "setsid sh -c 'echo $$ > ../pids; exec sleep 600' & until [ -s ../pids ]; do :; done"
    agent = desk.start(check(daemon))
    agent.write("value", "good too\n")
    assert agent.stops() == ["verified"]
    wait_until_gone(tmp_path / "pids")


@pytest.mark.parametrize(
    "run", ["read answer", "read answer < /dev/tty", "printf '\\xff\\0\\x1b[2J'; false"]
)
def test_a_check_that_wants_a_terminal_or_prints_no_text_just_fails(desk, run):
    agent = desk.start(check(f"grep good value || {{ {run}; }}"), real=True)
    agent.write("value", "bad\n")
    reply = agent.stop()
    assert reply.blocked and "\x1b" not in reply.stderr


def test_the_deadline_stays_inside_the_clients_timeout(desk):
    handler = {"type": "command", "command": "donegate hook", "timeout": 3}
    settings = {".claude/settings.json": json.dumps({"hooks": {"Stop": [{"hooks": [handler]}]}})}
    agent = desk.start(gate(attempts=1) + check("sleep 600"), settings, real=True)
    agent.write("value", "good too\n")
    reply = agent.stop()
    assert reply.blocked and ("timed out" in reply.stderr or "deadline" in reply.stderr)


def under_cap(agent, payload, megabytes=400):
    """The hook's answer and peak memory in MB, with a cap on its address space and CPU time."""
    measure = (
        "import os, resource, runpy, sys\n"
        f"resource.setrlimit(resource.RLIMIT_DATA, ({megabytes} << 20,) * 2)\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (60, 60))\n"
        "from donegate import hook\nimport time\n"
        "printed, _, code = hook.reply(sys.stdin.buffer, [], time.monotonic())\n"
        "peak = [line for line in open('/proc/self/status') if 'VmHWM' in line][0].split()[1]\n"
        "print(code, int(peak) >> 10, printed)"
    )
    done = agent.repo.sh(shlex.join([sys.executable, "-c", measure]), stdin=payload)
    code, peak, printed = done.stdout.split(" ", 2)
    return int(code), int(peak), printed


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_gigabyte_of_output_fits_in_50_mb(desk):
    flood = "head -c 1000000000 /dev/zero | tr '\\0' x; echo; echo the end; false"
    agent = desk.start(check(f"grep good value || {{ {flood}; }}"))
    agent.write("value", "good too\n")
    agent.stop()
    agent.prompt()
    agent.write("value", "bad\n")
    code, peak, printed = under_cap(agent, agent.payload("Stop"))
    assert (code, "the end" in printed) == (2, True) and peak < 50


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_huge_prompt_is_one_requirement_under_a_cap(desk):
    agent = desk.start(gate(proofs="required") + desk.check)
    code, _, printed = under_cap(
        agent, agent.payload("UserPromptSubmit", prompt="- a\n" * 5_000_000, prompt_id="n")
    )
    assert code == 0 and "R1" in printed and "R2" not in printed


@pytest.mark.parametrize(
    "payload", ["", "{", "[]", "{}", "[" * 200_000, '{"hook_event_name": 3}'], ids=len
)
def test_a_broken_payload_is_named_and_blocks_nothing(desk, payload):
    done = desk.start().repo.sh("donegate hook", check=False, stdin=payload)
    assert (
        done.returncode == 0
        and "payload cannot be read" in json.loads(done.stdout)["systemMessage"]
    )


def test_a_crash_blocks_once_and_is_broken(desk, monkeypatch):
    agent = desk.start()
    agent.write("value", "good too\n")
    monkeypatch.setattr(judge, "ROUNDS", None)
    assert agent.stops() == ["block", "broken"]
    assert "crash.log" in agent.status()["summary"]


def test_a_guard_that_fails_asks(desk):
    reply = desk.start().send(
        "PreToolUse", tool_name="Read", tool_input={"file_path": "/a"}, cwd="/\0"
    )
    assert reply.json["hookSpecificOutput"]["permissionDecision"] == "ask"


@pytest.mark.parametrize("mount", ["-o ro", "-o size=4k"])
@pytest.mark.parametrize(("text", "outcome"), [("good too", "broken"), ("bad", "unverified")])
def test_a_read_only_or_full_state_folder_blocks_once_at_most(desk, tmp_path, mount, text, outcome):
    agent = desk.start(prompt=None)
    desk.repo.write("value", f"{text}\n")
    folder = tmp_path / "state"
    folder.mkdir()
    prepare = (
        f"mount -t tmpfs {mount} none {folder} && {{ head -c 4096 /dev/zero > {folder}/x; true; }}"
    )
    command = shlex.join(
        ["unshare", "-rm", "sh", "-c", f"{prepare} 2>/dev/null && exec donegate hook"]
    )
    answers = [
        desk.repo.sh(
            command, False, agent.payload("Stop", stop_hook_active=again), DONEGATE_HOME=str(folder)
        )
        for again in (False, True)
    ]
    assert [answer.returncode for answer in answers] == [2, 0]
    assert json.loads(answers[1].stdout)["systemMessage"].startswith(outcome)


def test_a_ledger_from_a_newer_version_does_not_stop_the_gate(desk):
    agent = desk.start()
    agent.write("value", "bad\n")
    agent.status()
    with sqlite3.connect(state.path("ledger.db")) as database:
        database.execute("pragma user_version = 999")
    assert agent.stop().blocked
    done = desk.repo.sh("donegate status", check=False)
    assert done.returncode == 4 and "newer" in done.stderr
    assert os.listdir(state.path("inbox"))


def test_damaged_snapshots_are_mended(desk, home):
    agent = desk.start()
    agent.write("value", "bad\n")
    for file in home.rglob("objects/*/*"):
        file.chmod(0o600)
        file.write_bytes(b"")
    assert agent.stop().blocked
    agent.write("value", "good too\n")
    assert agent.stops() == ["verified"]


@pytest.mark.parametrize("text", ["good too", "bad"])
def test_32_agents_in_one_checkout_run_its_check_once(desk, text):
    # The check lasts until every hook waits for it. On the old code it passes at once.
    waiting = 'ls -l /proc/[0-9]*/fd 2>/dev/null | grep -c "$HOME/.*notes.guard"'
    held = f"until [ $({waiting} || true) -ge 32 ]; do sleep 0.2; done"
    desk.start(check(f"grep -qx good value && exit; {held}; {desk.run}"), prompt=None)
    desk.repo.write("value", f"{text}\n")
    replies = [finish(hook) for hook in [Agent(desk.repo).start("Stop") for _ in range(32)]]
    assert {reply.outcome for reply in replies} == {"block" if text == "bad" else "verified"}
    assert desk.runs == 1
    assert len(json.loads(desk.repo.sh("donegate why --json -n 99").stdout)) == 32


def test_32_agents_in_their_own_worktrees_each_get_their_own_verdict(desk):
    desk.start(check("grep good value"), prompt=None)
    trees = []
    for number in range(32):
        desk.repo.sh(f"git worktree add -q ../w{number}")
        trees.append(Repo(desk.repo.path.with_name(f"w{number}"), init=None))
        trees[-1].write("value", "bad\n" if number % 8 == 0 else "good too\n")
    replies = [finish(hook) for hook in [Agent(tree).start("Stop") for tree in trees]]
    assert [reply.outcome for reply in replies] == ["block", *["verified"] * 7] * 4


def test_all_state_is_the_owners_only(desk):
    agent = desk.start(real=True)
    agent.write("value", "bad\n")
    agent.stops()
    agent.status()
    loose = subprocess.run(["find", state.home(), "-perm", "/077"], capture_output=True, text=True)
    assert (loose.returncode, loose.stdout) == (0, "")
