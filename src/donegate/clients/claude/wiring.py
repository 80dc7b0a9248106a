"""The hooks and permission rules that put the gate into Claude Code."""

from __future__ import annotations

import os
from pathlib import Path

from donegate import protected
from donegate.clients.wiring import Hook, Rules, SettingsFile, Wiring, stop_seconds
from donegate.config import Config

_SHELLS = "Bash|Monitor|PowerShell"
_WRITERS = f"{_SHELLS}|Edit|Write|MultiEdit|NotebookEdit|Agent|Task|mcp__.*"


def user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def _user_file() -> SettingsFile:
    return SettingsFile(user_folder() / "settings.json", "user")


def _project_files(root: Path) -> list[SettingsFile]:
    """A session that starts in a subfolder reads only the second. Equal commands run once."""
    return [
        SettingsFile(root / ".claude/settings.json", "project"),
        SettingsFile(root / ".claude/settings.local.json", "local"),
    ]


def _hooks(config: Config) -> list[Hook]:
    stop = stop_seconds(config)
    hooks = [
        Hook("SessionStart", 60),
        Hook("UserPromptSubmit", 60),
        Hook("PreToolUse", 120),  # may take a snapshot
        Hook("PostToolUse", 60, _WRITERS),
        Hook("PostToolUseFailure", 60, _SHELLS),
        Hook("Stop", stop),
        Hook("SubagentStop", stop, ".+"),  # compaction stops a subagent that has no type
        Hook("TaskCompleted", stop),
        Hook("ConfigChange", 60),
        Hook("Notification", 60, "permission_prompt|idle_prompt"),
    ]
    if any(check.background and check.enabled for check in config.check):
        hooks.append(Hook("Stop", 3600, arguments="--background", options={"asyncRewake": True}))
    return hooks


def _rules(config: Config, file: SettingsFile) -> Rules:
    return {
        ("permissions", "allow"): ["Bash(donegate claim *)", "Bash(donegate judge *)"],
        ("permissions", "deny"): _deny_rules(config, file) if config.guard.enabled else [],
    }


def _deny_rules(config: Config, file: SettingsFile) -> list[str]:
    """A file named with `@` in a prompt reaches no hook, so only these rules can stop it."""
    denied = [*protected.DENY_PATTERNS, *config.guard.protect]
    exempt = [*protected.TEMPLATE_PATTERNS, *config.guard.allow]
    return [*(f"Read({each})" for each in denied), *(f"Read(!{each})" for each in exempt)]


WIRING = Wiring(
    title="Claude Code",
    project_files=_project_files,
    user_file=_user_file,
    hooks=_hooks,
    rules=_rules,
)
