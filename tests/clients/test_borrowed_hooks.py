"""Cursor and Copilot CLI run Claude Code's hooks. Their payloads are replayed here."""

import itertools
import json
import os
import subprocess

import pytest


class Client:
    """Runs each copy of the hook in turn, and merges the answers."""

    def __init__(self, project, send):
        self.project, self._send, self.copies = project, send, 1
        self.clock, self.blocks = itertools.count(1798882601617), 0

    def send(self, payload):
        replies = [self._send(payload) for _ in range(self.copies)]
        return {key: value for reply in replies for key, value in reply.items()}

    def write(self, text):
        given = {"path": str(self.project.path / "state.txt")}
        self.before("edit", given)
        self.project.write("state.txt", text)
        self.after("edit", given, "", 0)

    def shell(self, command):
        self.before("shell", {"command": command})
        done = self.project.sh(command, check=False)
        return self.after("shell", {"command": command}, done.stdout, done.returncode)

    def finish(self):
        """One stop. A refusal comes back as a prompt, and is returned."""
        refusal = self.stop()
        self.blocks = self.blocks + 1 if refusal else 0
        if refusal:
            self.prompt(refusal)
        return refusal

    @property
    def status(self):
        return json.loads(self.project.sh("donegate status --json", check=False).stdout)


class Cursor(Client):
    names = {"shell": "Shell", "edit": "Write", "read": "Read"}  # noqa: RUF012
    generation = ""

    def event(self, name, **fields):
        common = {"conversation_id": "c", "generation_id": self.generation, "cursor_version": "3.7"}
        roots = {"workspace_roots": [self.project.root], "transcript_path": None}
        return self.send({**common, **roots, "hook_event_name": name, **fields})

    def prompt(self, text):
        self.generation = str(next(self.clock))
        assert self.event("beforeSubmitPrompt", prompt=text) == {"continue": True}

    def before(self, kind, given):
        self.call = {"tool_name": self.names[kind], "tool_use_id": str(next(self.clock)), "cwd": ""}
        reply = self.event("preToolUse", **self.call, tool_input=given)
        return reply.get("permission"), reply.get("agent_message", "")

    def after(self, kind, given, output, code):
        result = json.dumps({"exitCode": code, "output": output})
        reply = self.event("postToolUse", **self.call, tool_input=given, tool_output=result)
        return reply.get("additional_context", "")

    def stop(self, status="completed"):
        return self.event("stop", status=status, loop_count=self.blocks).get("followup_message")


class Copilot(Client):
    names = {"shell": "Bash", "edit": "Write", "read": "Read"}  # noqa: RUF012

    def event(self, name, **fields):
        common = {"session_id": "s", "timestamp": str(next(self.clock)), "cwd": self.project.root}
        return self.send({"hook_event_name": name, **common, **fields})

    def prompt(self, text):
        self.event("UserPromptSubmit", prompt=text)

    def before(self, kind, given):
        reply = self.event("PreToolUse", tool_name=self.names[kind], tool_input=given)
        rewritten = reply.get("modifiedArgs", {}).get("command", "")
        return reply.get("permissionDecision"), reply.get("permissionDecisionReason", rewritten)

    def after(self, kind, given, output, code):
        said = (
            f"{output}<shellId: 0 completed with exit code {code}>" if kind == "shell" else "Done"
        )
        result = {"result_type": "success", "text_result_for_llm": said}
        call = {"tool_name": self.names[kind], "tool_input": given, "tool_result": result}
        return self.event("PostToolUse", **call).get("additionalContext", "")

    def stop(self):
        reply = self.event("Stop", stop_reason="end_turn", stop_hook_active=self.blocks > 0)
        return reply["reason"] if reply.get("decision") == "block" else None


class CamelCopilot(Copilot):
    names = {"shell": "bash", "edit": "create", "read": "view"}  # noqa: RUF012

    def send(self, payload):
        del payload["hook_event_name"]
        if "tool_input" in payload:
            payload["tool_args"] = json.dumps(payload.pop("tool_input"))
        return super().send(camel({**payload, "timestamp": int(payload["timestamp"])}))


def camel(value):
    if not isinstance(value, dict):
        return value
    return {key[0] + key.title().replace("_", "")[1:]: camel(each) for key, each in value.items()}


@pytest.fixture(params=[Cursor, Copilot, CamelCopilot])
def client(request, project, send):
    return request.param(project, send)


@pytest.mark.parametrize("installed", [False, True])
def test_attempts_run_out_however_often_the_hook_is_wired(client, installed):
    if installed:
        client.project.sh("donegate install")
        client.project.commit()
        client.copies = 2
    client.prompt("Change the state.")
    client.write("bad\n")
    refusals = [client.finish() for _ in range(4)]
    assert [each and each.partition("(")[2][:12] for each in refusals] == [
        *(f"block {number} of 3" for number in (1, 2, 3)),
        None,
    ]
    assert client.status["outcome"] == "unverified"


def test_a_mended_request_is_verified(client):
    client.prompt("Change the state.")
    client.write("bad\n")
    assert client.finish()
    client.write("good again\n")
    assert not client.finish()
    assert client.status["outcome"] == "verified"


def test_claims_count_only_for_what_ran(client):
    claim = "donegate claim R1 --did it --proof 'grep -q again state.txt'"
    client.prompt("Change the state.")
    client.write("good again\n")
    client.shell("test -e missing && grep -q again state.txt")
    assert "will not count" in client.shell(claim)
    client.shell("test -e state.txt && grep -q again state.txt")
    assert client.shell(claim) == ""
    assert not client.finish()
    state = "not_rerun" if isinstance(client, Cursor) else "proved"  # Cursor may have a sandbox
    assert client.status["requirements"][0]["state"] == state


def test_the_guard_and_the_rules_hold_and_nothing_is_granted(client):
    asks = not isinstance(client, Cursor)
    assert client.before("shell", {"command": "ls"}) == (None, "")
    assert client.before("shell", {"command": "cat .env"})[0] == "deny"
    assert client.before("read", {"path": ".env"})[0] == "deny"
    assert client.before("shell", {"command": "deploy"})[0] == ("ask" if asks else "deny")
    decision, said = client.before("shell", {"command": "git push --force"})
    assert decision == (None if asks else "deny")
    assert said.endswith("git push --force-with-lease")


def test_a_state_folder_that_fails_blocks_once(client, monkeypatch):
    client.project.sh("donegate install")
    monkeypatch.setenv("DONEGATE_HOME", str(client.project.path / "state.txt/state"))
    assert client.before("shell", {"command": "touch a"}) == (None, "")
    assert [bool(client.finish()) for _ in range(2)] == [True, False]


def test_cursor_is_not_restarted_after_the_person_stopped_it(project, send):
    cursor = Cursor(project, send)
    cursor.prompt("Change the state.")
    cursor.write("bad\n")
    assert [bool(cursor.stop(each)) for each in ("aborted", "error", "completed")] == [0, 0, 1]


def test_copilots_main_agent_answers_for_a_nested_subagent(project, send):
    copilot = Copilot(project, send)
    copilot.prompt("Change the state.")
    for parent, agent in (("s", "child"), ("child", "grandchild")):
        own = {"session_id": agent, "agent_id": agent, "parent_agent_id": parent}
        copilot.event("UserPromptSubmit", prompt="Help.", **own)
    call = {"tool_name": "Edit", "tool_input": "*** Update File: state.txt\n", **own}
    copilot.event("PreToolUse", **call)
    project.write("state.txt", "bad\n")
    copilot.event("PostToolUse", **call)
    assert copilot.event("Stop", **own) == {}
    assert copilot.finish()
    assert copilot.status["requirements"][0]["text"] == "Change the state."


@pytest.mark.parametrize("program", ["", "#!/no/python\n"], ids=["missing", "cannot start"])
@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_without_the_program_copilot_is_refused_no_tool(project, name, program):
    project.sh("donegate install")
    if program:
        project.write("bin/donegate", program)
    hooks = json.loads((project.path / ".claude" / name).read_text())["hooks"]
    handler = hooks["PreToolUse"][0]["hooks"][0]
    command = handler.get("bash", handler["command"])  # Copilot's own choice
    assert project.sh(f"PATH=$PWD/bin; {command}", check=False).returncode == 0
    assert handler["powershell"] == command

    call = {"hook_event_name": "PreToolUse", "timestamp": "1", "cwd": project.root}
    call |= {"tool_name": "Read", "tool_input": {"path": ".env"}}
    assert '"deny"' in project.sh(command, stdin=json.dumps(call)).stdout


@pytest.fixture
def claimed(project, send):
    """A Copilot session that is about to stop. Its proof leaves a line for each run."""
    copilot = Copilot(project, send)
    proof = "sh prove.sh"
    project.commit({"prove.sh": "echo >> ../runs; grep -q again state.txt\n"})
    copilot.prompt("Change the state.")
    copilot.write("good again\n")
    copilot.shell(proof)
    copilot.shell(f"donegate claim R1 --did it --proof '{proof}'")
    return copilot


def reruns(project):
    return len((project.path.parent / "runs").read_text()) - 1


@pytest.mark.parametrize(("flag", "state"), [("--sandbox", "not_rerun"), ("--banner", "proved")])
def test_copilots_sandbox_flag_holds_a_proof_back(claimed, project, flag, state):
    stop = {"hook_event_name": "Stop", "session_id": "s", "timestamp": "1", "cwd": project.root}
    project.sh(f"sh -c 'donegate hook; exit' {flag}", stdin=json.dumps(stop), COPILOT_CLI="1")
    assert claimed.status["requirements"][0]["state"] == state
    assert reruns(project) == (state == "proved")


@pytest.mark.parametrize("sandboxed", [True, False])
def test_a_sandbox_that_only_copilots_transcript_shows_holds_a_proof_back(
    claimed, project, home, sandboxed
):
    ended = {"type": "tool.execution_complete", "data": {"sandboxed": sandboxed}}
    (folder := home / ".copilot/session-state/s").mkdir(parents=True)
    (folder / "events.jsonl").write_text(json.dumps(ended, separators=",:"))
    assert not claimed.finish()
    assert claimed.status["outcome"] == ("unverified" if sandboxed else "verified")
    project.sh("donegate verify", check=False)  # the person's shell has no sandbox either
    assert bool(reruns(project)) != sandboxed


def test_hooks_inside_copilots_sandbox_remember_each_other(project, home, tmp_path):
    """As there, each gets an empty home folder, with only the session's files mounted in it."""
    (kept := tmp_path / "files").mkdir()
    inside = (
        'mount -t tmpfs home ~ && mkdir -p "$1" && mount --bind "$0" "$1" && exec donegate hook'
    )
    files = home / ".copilot/session-state/s/files"

    def send(payload):
        done = subprocess.run(
            ["unshare", "-rm", "sh", "-c", inside, kept, files, "--sandbox"],
            input=json.dumps(payload).encode(),
            capture_output=True,
            check=True,
            env={**os.environ, "COPILOT_CLI": "1"},
        )
        return json.loads(done.stdout.splitlines()[-1]) if done.stdout else {}

    copilot = Copilot(project, send)
    copilot.prompt("Change the state.")
    copilot.write("good\ntoo\n")
    copilot.shell("grep -q again state.txt")
    copilot.shell("donegate claim R1 --did it --proof 'grep -q again state.txt'")
    assert "block 1 of 3" in copilot.finish()
    assert "block 2 of 3" in copilot.finish()
