"""Plays the client's side of a session by sending its payloads to the real hook."""

import io
import json
import os
import shlex
import subprocess
import time
import uuid
from dataclasses import dataclass


@dataclass
class Reply:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout) if self.stdout.strip() else {}

    @property
    def blocked(self):
        return self.code == 2

    @property
    def notice(self):
        return self.json.get("systemMessage", "")

    @property
    def context(self):
        return self.json.get("hookSpecificOutput", {}).get("additionalContext", "")

    @property
    def outcome(self):
        """What the person is told, or "block"."""
        assert self.code in (0, 2), self
        return "block" if self.blocked else self.notice.partition(":")[0] or "skipped"


def check(run, name="tests", **more):
    keys = {"name": name, "run": run, **more}
    return "[[check]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def gate(**keys):
    return "[gate]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


class Agent:
    def __init__(self, repo, session=None, subagent="", **env):
        self.repo, self.subagent, self.env = repo, subagent, env
        self.session = session or str(uuid.uuid4())
        self.turn, self.repeated = "", False

    def delegate(self, name="helper"):
        child = type(self)(self.repo, self.session, name, **self.env)
        child.turn = self.turn
        return child

    def payload(self, event, **fields):
        own = {"agent_id": self.subagent, "agent_type": "general-purpose"} if self.subagent else {}
        common = {"session_id": self.session, "cwd": self.repo.root, "prompt_id": self.turn}
        return json.dumps({**common, **own, "hook_event_name": event, **fields})

    def start(self, event, *arguments, **fields):
        """The hook as a running process."""
        hook = subprocess.Popen(
            ["donegate", "hook", *arguments],
            cwd=self.repo.path,
            env={**os.environ, **self.env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        hook.stdin.write(self.payload(event, **fields))
        hook.stdin.close()
        hook.stdin = None
        return hook

    def send(self, event, *arguments, **fields):
        return finish(self.start(event, *arguments, **fields))

    def prompt(self, text="Do the task."):
        self.turn, self.repeated = str(uuid.uuid4()), False
        return self.send("UserPromptSubmit", prompt=text)

    def tool(self, name, given, act):
        call = {"tool_name": name, "tool_input": given, "tool_use_id": uuid.uuid4().hex}
        before = self.send("PreToolUse", **call)
        if before.blocked:
            return before
        event, fields = act()
        return self.send(event, **call, **fields)

    def write(self, name, text):
        def act():
            self.repo.write(name, text)
            return "PostToolUse", {"tool_response": {"type": "update"}}

        return self.tool("Write", {"file_path": str(self.repo.path / name), "content": text}, act)

    def bash(self, command):
        def act():
            done = self.repo.sh(command, check=False, CLAUDE_CODE_SESSION_ID=self.session)
            self.output = done.stdout + done.stderr
            if done.returncode:
                return "PostToolUseFailure", {
                    "error": f"Exit code {done.returncode}\n{self.output}"
                }
            return "PostToolUse", {"tool_response": {"stdout": done.stdout, "stderr": done.stderr}}

        return self.tool("Bash", {"command": command}, act)

    def claim(self, proof, *more, on="R1"):
        return self.bash(
            shlex.join(["donegate", "claim", on, "--did", "it", "--proof", proof, *more])
        )

    def prove(self, proof, *more, on="R1"):
        self.bash(proof)
        return self.claim(proof, *more, on=on)

    def stop_fields(self, message="Done."):
        return {"stop_hook_active": self.repeated, "last_assistant_message": message}

    def stop(self, message="Done.", **fields):
        event = "SubagentStop" if self.subagent else "Stop"
        reply = self.send(event, **self.stop_fields(message), **fields)
        self.repeated = reply.blocked
        return reply

    def stops(self):
        """The outcome of each stop until one is let through."""
        outcomes = [self.stop().outcome]
        while outcomes[-1] == "block":
            assert len(outcomes) < 10, "locked out"
            outcomes.append(self.stop().outcome)
        return outcomes

    def status(self):
        return json.loads(self.repo.sh("donegate status --json", check=False).stdout)


class InProcessAgent(Agent):
    """The same, without starting Python for each event."""

    def send(self, event, *arguments, **fields):
        from donegate import hook

        data = io.BytesIO(self.payload(event, **fields).encode())
        printed, complaint, code = hook.reply(data, list(arguments), time.monotonic())
        return Reply(code, printed, complaint)


def finish(hook):
    stdout, stderr = hook.communicate(timeout=300)
    return Reply(hook.returncode, stdout, stderr)
