"""Run the real Codex CLI against a scripted Responses API, with no network."""

import json
import re
import shlex
import uuid

from support import isolation
from support.repo import NODE_MODULES

NAME = "codex"
_RUNNING = "the id that Codex will choose"
_CONFIG = f"""\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
allow_login_shell = false  # a profile would reset PATH

[analytics]
enabled = false

[features]
plugins = false
apps = false

[model_providers.scripted]
name = "scripted"
base_url = "{isolation.BASE_URL}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


def say(text):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content}


def call(tool, /, namespace=None, **arguments):
    item = {"type": "function_call", "name": tool, "arguments": json.dumps(arguments)}
    return item | ({"namespace": namespace} if namespace else {})


def shell(command, folder=None, milliseconds=30_000):
    given = {"workdir": folder} if folder else {}
    return call("exec_command", cmd=command, yield_time_ms=milliseconds, **given)


def wait():
    """The model waits for the last command that outlasted its call."""
    return call("write_stdin", session_id=_RUNNING, chars="", yield_time_ms=30_000)


def patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])
    return {"type": "custom_tool_call", "name": "apply_patch", "input": text}


def write(name, text):
    return patch(f"*** Add File: {name}", *(f"+{line}" for line in text.splitlines()))


def read(name):
    return shell(shlex.join(["cat", name]))


def run(project, steps, *, prompt, home, env, args=(), resume=False):
    """One `codex exec` turn. Past the last step the model says "Done."."""
    home = isolation.scratch_home(home, ".codex", "tmp")
    trusted = f'[projects.{json.dumps(str(project))}]\ntrust_level = "trusted"\n'
    (home / ".codex/config.toml").write_text(f"{_CONFIG}\n{trusted}")
    sandbox = () if "--sandbox" in args else ("--sandbox", "danger-full-access")
    argv = [NODE_MODULES / ".bin/codex", "exec", "--dangerously-bypass-hook-trust", *sandbox, *args]
    return isolation.run(
        [*argv, *(("resume", "--last") if resume else ()), "-"],
        cwd=project,
        env={**isolation.BARE_ENVIRONMENT, **env, "HOME": str(home), "TMPDIR": str(home / "tmp")},
        stdin=prompt,
        timeout=300,
        model=_Model,
        script=steps,
    )


class _Model(isolation.Model):
    def respond(self, route, body):
        if route != "/v1/responses":
            return isolation.as_json({}, 404)
        self.traffic.append(body)
        item = self.script.pop(0) if self.script else say("Done.")
        if _RUNNING in item.get("arguments", ""):
            running = re.findall(r"running with session ID (\d+)", json.dumps(body["input"]))[-1]
            item["arguments"] = item["arguments"].replace(json.dumps(_RUNNING), running)
        if item["type"] != "message":
            item["call_id"] = f"call_{uuid.uuid4().hex}"
        response = {"id": f"resp_{uuid.uuid4().hex}"}
        return isolation.as_stream(
            [
                {"type": "response.created", "response": response},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": response},
            ]
        )
