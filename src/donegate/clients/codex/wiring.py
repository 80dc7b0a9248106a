"""The hooks that put the gate into Codex CLI."""

from __future__ import annotations

import tomllib
from pathlib import Path

from donegate import state
from donegate.clients import settings, table
from donegate.clients.codex.host import user_folder
from donegate.clients.findings import Finding, Survey
from donegate.clients.wiring import Hook, SettingsFile, Wiring, stop_seconds
from donegate.config import Config

_APPROVE = "Start `codex`, trust the project, and approve each donegate hook under /hooks."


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


def _survey(root: Path | None) -> Survey:
    """Codex skips a hook that is not approved, and `codex exec` does not say so."""
    config = Path(user_folder(), "config.toml")
    wired = [Path(user_folder(), "hooks.json"), *([root / ".codex/hooks.json"] if root else [])]
    found = Survey(files=[file for file in (config, *wired) if file.exists()])
    try:
        own = tomllib.loads(state.read(str(config)).decode("utf-8-sig"))
    except ValueError as error:
        found.findings.append(Finding("bad-setting", str(error), "Mend it.", file=str(config)))
        return found
    if table(own, "features").get("hooks") is False:
        message, fix = "All hooks are switched off.", "Remove `hooks = false` from [features]."
        found.findings.append(Finding("hooks-disabled", message, fix, file=str(config)))
    reviewed = table(table(own, "hooks"), "state")
    for file in map(str, wired):
        approved = any(key.startswith(f"{file}:stop:") for key in reviewed)
        if settings.any_starts_us([file]) and not approved:
            message = "Codex has no record that you approved these hooks, so it skips them."
            found.findings.append(
                Finding("unapproved", message, _APPROVE, file=file, certain=False)
            )
    return found


WIRING = Wiring(
    title="Codex CLI",
    project_files=lambda root: [SettingsFile(root / ".codex/hooks.json", "project")],
    user_file=lambda: SettingsFile(Path(user_folder(), "hooks.json"), "user"),
    hooks=_hooks,
    survey=_survey,
    skills=".agents/skills",
    hint=f"Codex skips hooks until you approve them. {_APPROVE}",
)
