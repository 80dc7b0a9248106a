"""Run the real Gemini CLI against a scripted Gemini API, with no network."""

import json

from support import isolation
from support.repo import NODE_MODULES

NAME = "gemini"
_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def say(text):
    return {"text": text}


def call(tool, /, **arguments):
    return {"functionCall": {"name": tool, "args": arguments}}


def shell(command, folder=None):
    return call("run_shell_command", command=command, **({"dir_path": folder} if folder else {}))


def write(name, text):
    return call("write_file", file_path=name, content=text)


def read(name):
    return call("read_file", file_path=name)


def run(project, steps, *, prompt, home, env, args=(), resume=False):
    """One headless turn. Past the last step the model says "Done."."""
    home = isolation.scratch_home(home, ".gemini", "tmp")
    file = home / ".gemini/settings.json"
    file.write_text(json.dumps(json.loads(file.read_text() if file.exists() else "{}") | _SETTINGS))
    argv = [NODE_MODULES / ".bin/gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo"]
    own = {
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "GEMINI_API_KEY": isolation.API_KEY,
        "GOOGLE_GEMINI_BASE_URL": isolation.BASE_URL,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",  # or it starts twice, for a larger heap
    }
    return isolation.run(
        [*argv, *args, *(("--resume", "latest") if resume else ()), f"--prompt={prompt}"],
        cwd=project,
        env={**isolation.BARE_ENVIRONMENT, **env, **own},
        stdin="",
        timeout=300,
        model=_Model,
        script=steps,
    )


class _Model(isolation.Model):
    def respond(self, route, body):
        if route.endswith(":countTokens"):
            return isolation.as_json({"totalTokens": 100})
        if not route.endswith(":streamGenerateContent"):  # the CLI's own questions
            return isolation.as_json(_reply(say("{}")))
        self.traffic.append(body)
        return isolation.as_stream([_reply(self.script.pop(0) if self.script else say("Done."))])


def _reply(part):
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": {"totalTokenCount": 110}}
