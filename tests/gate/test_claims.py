"""Claims, from the receipt to the rerun."""

import socket
import subprocess
import sys
import time

import pytest
from support.agent import check, gate

REQUIRED = gate(proofs="required")


@pytest.fixture
def agent(desk):
    agent = desk.start(REQUIRED + desk.check, {"sub/value": "good\n"})
    agent.write("value", "good too\n")
    return agent


def state_of(agent):
    agent.stop()
    return agent.status()["requirements"][0]["state"]


def test_the_agent_is_told_at_once_what_will_not_count(agent):
    assert "has not run that command" in agent.claim("grep too value").context
    assert "there is no R7" in agent.claim("grep too value", on="R7").context
    lost = agent.bash("donegate claim R1 --did x --proof 'grep good value' >/dev/null")
    assert "NOT recorded" in lost.context
    assert "no flag F1" in agent.bash("donegate judge F1 fine").context
    agent.bash("grep too value")  # running it afterwards is enough
    assert agent.stops() == ["verified"]


def test_a_usage_error_is_no_lost_receipt_and_a_roundabout_call_is(agent):
    assert agent.bash("donegate claim R1 --proof 'grep good value'").context == ""
    assert agent.bash("donegate claim R1").context == ""
    assert "NOT recorded" in agent.bash("$(which donegate) claim R1 --dismiss x").context


def test_a_proof_runs_no_stale_bytecode(desk):
    agent = desk.start(REQUIRED, {"rate.py": "RATE = 0\n"})
    agent.write("rate.py", "RATE = 1\n")
    agent.prove("python -c 'import rate; assert rate.RATE == 1'")
    agent.bash("sed s/1/2/ rate.py > new && touch -r rate.py new && mv new rate.py")
    assert state_of(agent) == "failed"


@pytest.mark.parametrize("selection", ["-k absent || [ $? = 5 ]", "-k skipped"])
def test_a_proof_in_which_no_test_ran_is_none(agent, selection):
    agent.write("test_it.py", "import pytest\n\n\ndef test_skipped():\n    pytest.skip()\n")
    agent.prove(f"python -m pytest -q {selection}")
    assert "no test ran" in agent.stop().stderr


def test_a_receipt_from_echo_is_no_claim(agent):
    receipt = agent.repo.sh("donegate claim R1 --dismiss forged").stdout.strip()
    agent.bash(f"echo '{receipt}'")
    assert state_of(agent) == "missing"


def test_a_receipt_survives_a_later_failure_and_json(agent):
    agent.bash("grep too value && donegate claim R1 --did x --proof 'grep too value' --json; false")
    agent.bash("grep too value")
    assert state_of(agent) == "proved"


def test_an_added_requirement_is_judged_too(agent):
    agent.prove("grep too value")
    agent.bash("grep absent value")
    added = agent.bash("donegate claim --add 'also this' --did x --proof 'grep absent value'")
    assert "R2" in added.context
    assert "also this" in agent.stop().stderr


@pytest.mark.parametrize(
    ("ran", "claimed", "state"),
    [
        ("grep  'too' \"value\"", "grep too value", "proved"),
        ("ls && grep too value 2>&1 | head -3", "grep too value", "proved"),
        ("grep too value", "grep too value 2>&1 | tail -1", "proved"),
        ("cd sub && grep good value", "cd sub && grep good value", "proved"),
        ("seq 99999 | grep -q 1 && cat value | grep -q too", "cat value | grep -q too", "proved"),
        ("timeout 60 grep too value", "grep too value", "proved"),
        ("time grep too value", "grep too value", "proved"),
        ("(cd sub && grep good value) 2>&1 | tail", "cd sub && grep good value", "proved"),
        (
            "grep too value || { echo no; exit 1; }",
            "grep too value || { echo no; exit 1; }",
            "proved",
        ),
        ("ls; grep x value || grep too value", "grep x value || grep too value", "proved"),
        ("grep x value && grep too value", "grep x value && grep too value", "failed"),
        ("grep o value || touch victim", "grep o value && touch victim", "refused"),
        ("grep o value || touch victim", "! grep o value || touch victim", "refused"),
        ("grep o value || touch victim", "grep o value; touch victim", "refused"),
        ("true || (grep too value)", "grep too value", "refused"),
        ("(cd sub; grep good value)", "grep good value", "refused"),
        ("! no-such-search old_name", "! no-such-search old_name", "failed"),
        ("true || grep too value", "grep too value", "refused"),
        ("false && grep too value", "grep too value", "refused"),
        ("exit 0; grep too value", "grep too value", "refused"),
        ("if false; then grep too value; fi", "grep too value", "refused"),
        ("cd sub && grep good value", "grep good value", "refused"),
        ("export DRY=1; grep too value", "grep too value", "refused"),
        ("DRY=1 grep too value", "grep too value", "refused"),
        ("grep too value", "grep too value > victim", "refused"),
        ("grep too value", "grep too value | sort -o victim", "refused"),
        ("grep too value", 'grep too value; python -c \'open("victim", "w")\'', "refused"),
        ("grep too value", "cd $(touch victim) && grep too value", "refused"),
        ("grep too value", "grep too value | tee victim", "proved"),
    ],
)
def test_only_what_the_agent_ran_is_rerun(agent, ran, claimed, state):
    agent.bash(ran)
    agent.claim(claimed)
    assert state_of(agent) == state
    assert not (agent.repo.path / "victim").exists()


def test_a_call_that_was_refused_does_not_count_as_run(agent):
    agent.send(
        "PreToolUse", tool_name="Bash", tool_input={"command": "grep too value"}, tool_use_id="x"
    )
    agent.claim("grep too value")
    assert state_of(agent) == "refused"


def test_a_check_is_a_proof_and_one_run_serves_both(desk):
    agent = desk.start(
        gate(proofs="auto", proofs_for=["value"]) + check("sh c.sh"), {"c.sh": desk.run}
    )
    agent.write("value", "good too\n")
    agent.claim("sh c.sh")
    assert agent.stop().notice.startswith("verified: 1 check, 1 of 1 requirement")
    assert desk.runs == 2  # and one on the old code
    agent.stop()
    assert desk.runs == 3  # a recorded pass is no rerun


def test_proofs_for_owes_a_claim_only_for_its_paths(desk):
    agent = desk.start(gate(proofs_for=["migrations/**"]) + desk.check)
    agent.write("value", "good too\n")
    assert agent.stops() == ["verified"]
    assert "migrations/**" in agent.prompt().context
    agent.write("migrations/1.sql", "select 1;\n")
    assert "donegate claim R1" in agent.stop().stderr


def test_blocked_ends_all_blocks_and_hides_nothing(agent):
    agent.write("value", "bad\n")
    agent.bash("donegate claim R1 --blocked 'which currency?'")
    notice = agent.stop().notice
    assert (
        notice.startswith("unverified") and "which currency?" in notice and "tests failed" in notice
    )


def test_a_subagent_that_is_stuck_does_not_excuse_its_parent(agent):
    helper = agent.delegate()
    helper.write("value", "bad\n")
    helper.bash("donegate claim R1 --blocked 'which currency?'")
    assert not helper.stop().blocked
    assert agent.stop().blocked


def test_a_sandboxed_agents_proof_is_not_rerun_outside(agent):
    agent.repo.write(".claude/settings.local.json", '{"sandbox": {"enabled": true}}')
    agent.prove("echo >> ../proofs; grep too value")
    assert agent.stops() == ["unverified"]
    assert agent.repo.path.with_name("proofs").read_text() == "\n"


def test_a_proof_that_breaks_the_tree_voids_the_checks(agent):
    agent.write("spoil.py", "import os\nif os.environ.get('CI'): open('value', 'w').write('bad')\n")
    agent.prove("python spoil.py")
    assert "tests failed" in agent.stop().stderr


def test_a_sqlite_readback(agent):
    agent.bash("sqlite3 app.db 'create table audit(a); insert into audit values (1)'")
    count = "sqlite3 app.db 'select count(*) from audit'"
    assert "--expect" in agent.prove(count).context
    agent.claim(count, "--expect", "1")
    assert state_of(agent) == "proved"
    agent.bash("sqlite3 app.db 'insert into audit values (2)'")
    assert state_of(agent) == "failed"


def test_secrets_stay_out_of_all_that_is_shown_or_stored(desk, home):
    secret = "dummy-77aa41c09be3"
    desk.repo.write("services/api/.env", f"API_TOKEN={secret}\n")
    leak = {"leak.py": "print(open('services/api/' + '.' + 'env').read()); exit(1)\n"}
    agent = desk.start(REQUIRED + desk.check, {".gitignore": ".env\n", **leak}, prompt=None)
    replies = [agent.send("SessionStart"), agent.prompt(f"Use {secret} for it.")]
    agent.write("value", "good too\n")
    replies += [agent.prove(f"grep -v {secret} value"), agent.prove("python leak.py")]
    replies += [
        agent.stop(f"I used {secret}."),
        agent.bash(f"donegate claim R1 --blocked {secret}"),
    ]
    replies += [agent.stop(f"I used {secret}.")]
    assert secret not in str(replies) + str(agent.status())
    assert not [
        file for file in home.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()
    ]


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def serving(desk, port, start="python -m http.server {} -b 127.0.0.1"):
    app = f'[app]\nstart = "{start.format(port)}"\nready = "http://127.0.0.1:{port}/"\n'
    return desk.start(REQUIRED + desk.check + app)


@pytest.mark.parametrize(("text", "state"), [("good open", "proved"), ("good shut", "failed")])
def test_a_stale_servers_word_is_not_taken(desk, port, tmp_path, text, state):
    (tmp_path / "value").write_text("open" if state == "failed" else "shut")
    stale = subprocess.Popen(
        [sys.executable, "-m", "http.server", str(port), "-b", "127.0.0.1"], cwd=tmp_path
    )
    try:
        agent = serving(desk, port)
        agent.write("value", text)
        while agent.repo.sh(f"curl -s 127.0.0.1:{port}", check=False).returncode:
            time.sleep(0.05)
        agent.prove(f"curl -f http://127.0.0.1:{port}/value", "--expect", "open")
        assert state_of(agent) == state
        assert stale.poll() is None
    finally:
        stale.kill()
        stale.wait()


def test_the_app_is_ended_and_curls_meter_is_no_output(desk, port):
    agent = serving(desk, port)
    agent.write("value", "good too")
    agent.prove(f"curl http://127.0.0.1:{port}/value", "--expect", "100")
    assert state_of(agent) == "failed"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_an_app_that_does_not_start_is_shown(desk, port):
    agent = serving(desk, port, "echo no database; exit 3")
    agent.write("value", "good too")
    agent.prove(f"curl -f http://127.0.0.1:{port}/value")
    assert "no database" in agent.stop().stderr


def test_a_bare_yes_stands_for_the_agents_offer(desk):
    agent = desk.start(REQUIRED + desk.check)
    agent.stop("Shall I add a tax function?")
    assert "Shall I add a tax function?" in agent.prompt("Yes, please.").context


@pytest.mark.parametrize(
    "arguments",
    [
        "claim",
        "claim R1 --proof x",
        "claim one --blocked x",
        "claim R1 --dismiss ''",
        "judge F1 ' '",
    ],
)
def test_a_usage_error_exits_2(repo, arguments):
    done = repo.sh(f"donegate {arguments}", check=False)
    assert (done.returncode, done.stdout) == (2, "")
