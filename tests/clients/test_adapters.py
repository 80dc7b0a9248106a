"""Payloads in the forms that the clients send, for cases that need no running CLI."""

import json
import os

import pytest
from support.agent import InProcessAgent

from donegate import clients, guard
from donegate.clients import transcripts
from donegate.clients.codex.host import CodexHost

TIME = "2027-01-02T09:33:40.753Z"


def codex(project, event, **fields):
    common = {"session_id": "s", "turn_id": "t", "transcript_path": None, "model": "gpt-5.5"}
    return {**common, "cwd": project.root, "hook_event_name": event, **fields}


def gemini(project, event, **fields):
    common = {"session_id": "s", "transcript_path": "", "timestamp": TIME}
    return {**common, "cwd": project.root, "hook_event_name": event, **fields}


def copilot(project, event, **fields):
    common = {"session_id": "s", "timestamp": TIME}
    return {**common, "cwd": project.root, "hook_event_name": event, **fields}


def parse(payload):
    return clients.select(payload, "").parse(payload)


@pytest.mark.parametrize(
    ("client", "payload"),
    [
        ("claude", {"hook_event_name": "Stop", "prompt_id": "p", "turn_id": "t"}),
        ("claude", {"hook_event_name": "SessionStart", "transcript_path": "/a/b.jsonl"}),
        ("codex", {"hook_event_name": "Stop", "turn_id": "t"}),
        ("codex", {"hook_event_name": "SessionStart", "transcript_path": "/a/rollout-1.jsonl"}),
        ("gemini", {"hook_event_name": "AfterAgent"}),
        ("gemini", {"hook_event_name": "SessionStart", "timestamp": TIME, "transcript_path": ""}),
        ("copilot", {"hook_event_name": "SessionStart", "timestamp": TIME}),
        ("copilot", {"hook_event_name": "Stop", "timestamp": TIME, "transcript_path": "/a"}),
        ("copilot", {"sessionId": "s", "timestamp": 1798882601617}),
        ("cursor", {"hook_event_name": "stop", "conversation_id": "c"}),
    ],
)
def test_the_client_is_told_from_its_payload(client, payload):
    assert parse(payload).client == client


def test_claude_code_loads_no_other_adapter(repo):
    payload = {"hook_event_name": "PreToolUse", "cwd": repo.root, "tool_name": "Read"}
    loaded = repo.sh("donegate hook", stdin=json.dumps(payload), PYTHONVERBOSE="1").stderr
    ours = [line.split("'")[1] for line in loaded.splitlines() if "import 'donegate.cli" in line]
    assert ours == ["donegate.clients", "donegate.clients.claude"]


@pytest.mark.parametrize(
    ("variable", "value", "session"),
    [("CODEX_SESSION_ID", "a", "a"), ("COPILOT_AGENT_SESSION_ID", "b", "b"), ("EDITOR", "vi", "")],
)
def test_a_shell_knows_its_session(monkeypatch, variable, value, session):
    monkeypatch.setenv(variable, value)
    assert clients.shell_session() == session


@pytest.mark.parametrize(
    ("lines", "refused"),
    [
        ("*** Update File: src/app.py\n@@\n-TOKEN = None\n+*** Delete File: .env", False),
        ("*** Add File: a.txt\n+a\n*** Delete File: .env", True),
        ("*** Update File: src/app.py\n*** Move to: src/../.env\n@@\n+x", True),
        ("  *** Update File: .codex/hooks.json\r\n@@\r\n+x", True),
    ],
)
def test_every_file_of_a_patch_is_guarded(project, send, lines, refused):
    given = {"command": f"*** Begin Patch\n{lines}\n*** End Patch\n"}
    reply = send(codex(project, "PreToolUse", tool_name="apply_patch", tool_input=given))
    assert reply.get("hookSpecificOutput", {}).get("permissionDecision") == (
        "deny" if refused else None
    )


@pytest.mark.parametrize(
    ("tool", "given", "refused"),
    [
        ("read_file", {"file_path": "keys/server.key"}, True),
        ("read_file", {"file_path": "src/app.py"}, False),
        ("read_many_files", {"include": ["src/app.py", "keys/server.key"]}, True),
        ("read_many_files", {"include": ["**/*.key"]}, True),
        ("read_many_files", {"include": ["keys", "*.md"]}, True),
        ("read_many_files", {"include": ["keys/"], "exclude": ["**/*.key"]}, False),
        ("read_many_files", {"include": ["**/*.py"]}, False),
        ("grep_search", {"pattern": "private"}, True),
        ("grep_search", {"pattern": "private", "case_sensitive": True}, False),
        ("grep_search", {"pattern": "private", "names_only": True}, False),
        ("grep_search", {"pattern": "private", "include_pattern": "*.{py,md}"}, False),
        ("grep_search", {"pattern": "TOKEN"}, False),
        ("grep_search", {"pattern": "TOKEN", "no_ignore": True}, True),
        ("replace", {"file_path": ".gemini/settings.json"}, True),
        ("run_shell_command", {"command": "cat server.key", "dir_path": "keys"}, True),
        ("web_fetch", {"prompt": "Summarise (https://docs.example/a)"}, True),
        ("web_fetch", {"prompt": "Summarise https://docs.test/a"}, False),
    ],
)
def test_geminis_tools_are_guarded(project, send, tool, given, refused):
    reply = send(gemini(project, "BeforeTool", tool_name=tool, tool_input=given))
    assert reply.get("decision") == ("deny" if refused else None), reply


def test_a_rule_names_an_mcp_tool_alike_under_every_client(project, send):
    server = {"server_name": "db", "tool_name": "drop"}
    assert send(gemini(project, "BeforeTool", tool_name="mcp_db_drop", mcp_context=server))
    assert send(codex(project, "PreToolUse", tool_name="mcp__db__drop"))
    assert not send(codex(project, "PreToolUse", tool_name="mcp__db__query"))


@pytest.mark.parametrize(
    ("said", "succeeded"),
    [
        ("Output: Exit Code: 1\nfine\nProcess Group PGID: 7", True),
        ("Output: no\nExit Code: 3\nBackground PIDs: 8\nProcess Group PGID: 7", False),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", False),
        ("Command moved to background (PID: 7). Output hidden.", False),
        ("Command was cancelled by user before it could complete.", False),
    ],
)
def test_the_end_of_a_gemini_command_is_read(project, said, succeeded):
    response = {"llmContent": f"<untrusted_context>\n{said}\n</untrusted_context>"}
    call = {"tool_name": "run_shell_command", "tool_response": response}
    tool = parse(gemini(project, "AfterTool", **call)).tool
    assert (not tool.failed and not tool.unfinished) == succeeded


def test_only_what_the_person_typed_is_the_request(project):
    attached = "--- Content from referenced files ---\n- a\n- b"
    prompt = f"<hook_context>Branch: main</hook_context>\n\nFix @a.md\n{attached}"
    assert parse(gemini(project, "BeforeAgent", prompt=prompt)).prompt == "Fix @a.md"
    assert parse(codex(project, "UserPromptSubmit", prompt="Help", agent_id="a")).automatic


def test_a_guard_that_crashes_refuses_nothing(project, send, monkeypatch):
    monkeypatch.setattr(guard, "before_tool", lambda *_: 1 / 0)
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    assert send(codex(project, "PreToolUse", **call)).keys() == {"systemMessage"}
    assert send(gemini(project, "BeforeTool", **call)).keys() == {"systemMessage"}
    assert send(copilot(project, "PreToolUse", **call)).keys() == {"type", "message"}
    assert send({"conversation_id": "c", "hook_event_name": "preToolUse", **call}) == {}


@pytest.mark.parametrize("payload", ["", "[1]", '{"hook_event_name": "BeforeTool"', "{}"])
def test_an_unreadable_payload_refuses_nothing(repo, payload):
    done = repo.sh("donegate hook", stdin=payload, check=False)
    assert (done.returncode, json.loads(done.stdout).keys()) == (0, {"systemMessage"})


@pytest.mark.parametrize(
    ("proof", "sandbox_exit", "rerun"),
    [
        ("pytest", 0, True),
        ("pytest", 2, False),
        ("cd web && curl -f 'localhost' | tail", 0, False),
    ],
)
def test_codex_proofs_are_held_back_where_its_limits_cannot_be_had(
    project, tmp_path, monkeypatch, proof, sandbox_exit, rerun
):
    program = project.write("bin/codex", f"#!/bin/sh\nexit {sandbox_exit}\n")
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    profile = {"type": "managed", "network": "restricted"}
    line = 'pip install pytest; curl -f "localhost"'
    escalated = {"cmd": line, "sandbox_permissions": "require_escalated"}
    records = [
        {"type": "turn_context", "payload": {"permission_profile": {"type": "disabled"}}},
        {"type": "turn_context", "payload": {"cwd": project.root, "permission_profile": profile}},
        {"type": "response_item", "payload": {"arguments": json.dumps(escalated)}},
    ]
    transcript = tmp_path / "rollout.jsonl"
    transcript.write_text("\n".join(json.dumps(each, separators=",:") for each in records))
    host = CodexHost(project.root, str(transcript))
    assert host.sandboxed()
    assert bool(host.confine(proof, project.root, ())) == rerun


def test_codex_with_no_transcript_counts_as_sandboxed(project):
    host = parse(codex(project, "Stop")).host
    assert (host.sandboxed(), host.confine("pytest", project.root, ())) == (True, None)


def test_codex_with_no_transcript_does_not_take_a_calls_folder_for_the_sessions(
    project, tmp_path, monkeypatch
):
    call = codex(project, "PreToolUse", tool_name="Bash", cwd=str(tmp_path))
    monkeypatch.chdir(project.path / "src")
    assert parse(call).project == f"{project.root}/src"
    parse(codex(project, "UserPromptSubmit"))
    monkeypatch.chdir(tmp_path)
    assert parse(call).project == project.root


def test_a_transcript_is_read_backwards_past_a_torn_line(tmp_path):
    file = tmp_path / "transcript"
    file.write_text('{"n":1}\n{"other":2}\n{"n":3}\n{"n":')
    assert list(transcripts.records(str(file), '"n"')) == [{"n": 3}, {"n": 1}]


@pytest.mark.parametrize(
    ("client", "name", "payload"),
    [("codex", ".codex/hooks.json", codex), ("gemini", ".gemini/settings.json", gemini)],
)
@pytest.mark.parametrize("user", [False, True])
def test_install_keeps_other_settings_and_uninstall_restores_them(
    project, home, client, name, payload, user
):
    file = (home if user else project.path) / name
    file.parent.mkdir()
    theirs = '{\n\t"hooks": {"SessionStart": [{"hooks": [{"command": "theirs"}]}]}\n}\n'
    file.write_text(theirs)
    options = f"--client {client}" + " --user" * user
    project.sh(f"donegate install {options} && donegate install {options}")
    handlers = [
        group["hooks"][0] for group in json.loads(file.read_text())["hooks"]["SessionStart"]
    ]
    commands = [each["command"].removesuffix("; exit 0") for each in handlers]
    assert commands == ["theirs", f"donegate hook --client {client}"]
    assert list(file.parent.iterdir()) == [file]  # no trust is recorded for the client
    host = parse(payload(project, "SessionStart")).host
    assert (host.user_wide(), host.time_limit()) == (user, 600)

    project.sh(f"donegate uninstall {options}")
    assert file.read_text() == theirs


def test_doctor_says_why_a_client_would_skip_the_hooks(project, home):
    def findings(client):
        report = project.sh(f"donegate doctor --client {client} --json", check=False).stdout
        return [each["kind"] for key in ("findings", "notes") for each in json.loads(report)[key]]

    project.sh("donegate install --client codex && donegate install --client gemini")
    assert (findings("codex"), findings("gemini")) == (["unapproved"], [])

    approval = f'[hooks.state."{project.root}/.codex/hooks.json:stop:0:0"]\ntrusted_hash = "a"\n'
    for name, text in {
        ".codex/config.toml": f"{approval}[features]\nhooks = false\n",
        ".gemini/settings.json": '{"hooksConfig": {"disabled": ["donegate"]}}',
    }.items():
        (home / name).parent.mkdir()
        (home / name).write_text(text, encoding="utf-8")
    assert findings("codex") == findings("gemini") == ["hooks-disabled"]


@pytest.mark.parametrize(
    ("client", "own"),
    [(codex, {}), (copilot, {"session_id": "child", "parent_agent_id": "s"})],
    ids=["codex", "copilot"],
)
def test_a_subagent_is_judged_at_its_own_stop(project, send, client, own):
    send(client(project, "UserPromptSubmit", prompt="Change the state."))
    own = {**own, "agent_id": "child"}
    call = {"tool_name": "Bash", "tool_input": {"command": "echo bad > state.txt"}, **own}
    send(client(project, "PreToolUse", **call))
    project.write("state.txt", "bad\n")
    send(client(project, "PostToolUse", **call))
    assert send(client(project, "SubagentStop", **own))["decision"] == "block"


def test_a_missing_program_refuses_nothing_under_gemini(repo):
    repo.sh("donegate install --client gemini")
    hooks = json.loads((repo.path / ".gemini/settings.json").read_text())["hooks"]
    command = hooks["BeforeTool"][0]["hooks"][0]["command"]
    assert "not found" in repo.sh(f"PATH=/nowhere; {command}").stderr
    repo.sh("donegate uninstall --client gemini")
    assert not list(repo.path.glob(".gemini/settings.json"))


@pytest.mark.parametrize(
    ("before", "between", "outcomes"),
    [
        ("good too", None, ["verified", "skipped"]),
        ("good too", "bad", ["verified", "block"]),
        ("bad", None, ["block", "block"]),
    ],
)
def test_the_stop_after_a_structured_output_is_judged_only_if_that_left_it_open(
    project, before, between, outcomes
):
    agent = InProcessAgent(project)
    agent.prompt()
    agent.write("state.txt", before)
    first = agent.send("PreToolUse", tool_name="StructuredOutput", tool_input={})
    if between:
        agent.write("state.txt", between)
    assert [first.outcome, agent.stop().outcome] == outcomes
