import io
import json
import time

import pytest
from support.agent import check

from donegate import hook

CONFIG = (
    check("grep -q good state.txt")
    + """
[[rule]]
match = "Bash(deploy*)"
action = "ask"

[[rule]]
match = "Bash(git push --force*)"
action = "rewrite"
replace = "--force"
with = "--force-with-lease"

[[rule]]
match = "WebFetch(domain:*.example)"
action = "deny"

[[rule]]
match = "mcp__db__drop"
action = "deny"
"""
)


@pytest.fixture
def project(repo):
    """Its one check passes while state.txt says "good"."""
    files = {"donegate.toml": CONFIG, "state.txt": "good\n", "src/app.py": "TOKEN = None\n"}
    repo.commit({**files, ".gitignore": ".env\n"})
    repo.write(".env", "TOKEN=tok-4f9a1c77d2e0b6\n")
    repo.write("keys/server.key", "-----BEGIN PRIVATE KEY-----\nc2VjcmV0c2VjcmV0\n")
    return repo


@pytest.fixture
def send():
    """A payload through the real hook. Only Claude Code is ever answered with an exit code."""

    def send(payload, *arguments):
        data = io.BytesIO(json.dumps(payload).encode())
        printed, _, code = hook.reply(data, list(arguments), time.monotonic())
        assert code == 0
        lines = [json.loads(line) for line in printed.splitlines()]
        return {key: value for line in lines for key, value in line.items()}

    return send
