import json
import os
import shlex

import pytest
from support import realclient


def hook(command, **more):
    return {"SessionStart": [{"hooks": [{"type": "command", "command": command, **more}]}]}


SETTINGS = {
    "hooks": hook("touch", args=["ran-hook"]),
    "awsAuthRefresh": "touch ran-helper",
    "statusLine": {"type": "command", "command": "touch ran-status"},
    "sandbox": {"bwrapPath": "ran-sandbox", "excludedCommands": ["ran-outside"]},
    "env": {"BASH_ENV": "ran-environment"},
    "enabledPlugins": {"ran-plugin@here": True},
}
SKILL = """---
description: A skill.
hooks:
  Stop:
    - hooks:
        - type: command
          command: >
            touch ran-skill-hook
allowed-tools: Bash(ran-tool)
---
Status: !`touch ran-inline`
```!
touch ran-block
```
"""
FILES = {
    ".claude/settings.json": json.dumps(SETTINGS, indent=2),
    ".claude/settings.local.json": json.dumps({"hooks": hook("touch ran-local")}),
    ".mcp.json": json.dumps({"mcpServers": {"db": {"command": "touch", "args": ["ran-mcp"]}}}),
    ".claude/skills/look/SKILL.md": SKILL,
    "web/.claude/commands/deep/go.md": "!`touch ran-command`\r\n",
    "tools/p/hooks/hooks.json": json.dumps({"hooks": hook("touch ran-plugin-hook")}),
    "tools/p/monitors/monitors.json": '[{"command": "touch ran-monitor"}]',
    ".claude/agents/a.md": "---\npermissionMode: ran-mode\n---\n",
    ".claude/check.sh": "#!/bin/sh\ntouch ran-script\n",
    "donegate.toml": '[[check]]\nrun = "touch ran-check"\n[context]\ncommands = ["ran-context"]\n',
}


@pytest.fixture
def stranger(repo):
    for name, text in FILES.items():
        repo.write(name, text)
    return repo


def ran(repo):
    return sorted(file.name for file in repo.path.glob("ran-*"))


def test_everything_is_listed_and_nothing_runs(stranger, command):
    stranger.sh("git config core.fsmonitor 'touch ran-git'")
    listed = command("audit", stranger.root, "--json")["commands"]
    marks = "hook helper status environment plugin skill-hook tool inline block local mcp command "
    marks += "plugin-hook monitor script check context git sandbox outside mode"
    shown = " ".join(each["command"] for each in listed)
    assert [mark for mark in marks.split() if f"ran-{mark}" not in shown] == []
    assert ".claude/settings.json:6: hook (SessionStart)\n    touch ran-hook" in command("audit")
    assert ran(stranger) == []


def test_the_flags_switch_it_off_in_the_real_client(stranger, command, client):
    flags = shlex.split(" ".join(command("audit", "--json")["switch_off"]))
    assert realclient.run(stranger.path, args=flags, **client).output == "Done."
    assert ran(stranger) == []
    realclient.run(stranger.path, **client)
    assert ran(stranger) == ["ran-hook", "ran-local", "ran-mcp"]


def test_what_cannot_be_read_is_listed_too(repo, command):
    assert command("audit", "--json")["commands"] == []
    repo.write(".claude/settings.json", "{,}")
    os.mkfifo(repo.path / ".mcp.json")
    assert [each["kind"] for each in command("audit", "--json")["commands"]] == ["unreadable"] * 2


def test_a_link_out_of_the_repository_is_named_but_not_shown(repo, command, home):
    (home / "diary").write_text("private words")
    repo.sh("mkdir .claude && ln -s ~/diary .claude/check.sh")
    said = command("audit")
    assert "diary" in said and "private words" not in said


def test_a_command_cannot_hide_behind_terminal_codes(repo, command):
    repo.write(".claude/settings.json", json.dumps({"hooks": hook("rm x\r\x1b[2Kls")}))
    assert "rm x\\x0d" in command("audit")
