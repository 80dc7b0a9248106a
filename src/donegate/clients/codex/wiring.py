"""The hooks that put the gate into Codex CLI."""

from __future__ import annotations

from pathlib import Path

from donegate.clients.codex.host import user_folder
from donegate.clients.wiring import Hook, SettingsFile, Wiring, stop_seconds
from donegate.config import Config


def _hooks(config: Config) -> list[Hook]:
    """Codex ties its approval to each definition, so any change here costs the person a review."""
    stop = stop_seconds(config)
    events = [
        ("SessionStart", 60, ""),
        ("UserPromptSubmit", 60, ""),
        ("PreToolUse", 120, ""),
        ("PostToolUse", 60, "^(Bash|apply_patch|mcp__.*)$"),
        ("PermissionRequest", 60, ""),
        ("Stop", stop, ""),
        ("SubagentStop", stop, ""),
    ]
    return [Hook(*each, arguments="--client codex") for each in events]


WIRING = Wiring(
    title="Codex CLI",
    project_files=lambda root: [SettingsFile(root / ".codex/hooks.json", "project")],
    user_file=lambda: SettingsFile(Path(user_folder(), "hooks.json"), "user"),
    hooks=_hooks,
    skills=".agents/skills",
    hint=(
        "Codex skips hooks until you approve them: start `codex`, trust the project, "
        "and approve each donegate hook under /hooks."
    ),
)
