"""The hooks that put the gate into Gemini CLI."""

from __future__ import annotations

from pathlib import Path

from donegate.clients.gemini.host import user_file
from donegate.clients.wiring import Hook, SettingsFile, Wiring, stop_seconds
from donegate.config import Config


def _hooks(config: Config) -> list[Hook]:
    events = [
        ("SessionStart", 60, ""),
        ("BeforeAgent", 60, ""),
        ("BeforeTool", 120, ""),
        ("AfterTool", 60, "^(run_shell_command|write_file|replace|mcp_.*)$"),
        ("AfterAgent", stop_seconds(config), ""),
        ("Notification", 60, ""),
    ]
    return [
        Hook(event, seconds * 1000, matcher, "--client gemini", {"name": "donegate"})
        for event, seconds, matcher in events
    ]


WIRING = Wiring(
    title="Gemini CLI",
    project_files=lambda root: [SettingsFile(root / ".gemini/settings.json", "project")],
    user_file=lambda: SettingsFile(Path(user_file()), "user"),
    hooks=_hooks,
    skills=".gemini/skills",
    hint=(
        "Gemini runs hooks only in a folder that you trust: start `gemini` and answer its "
        "question. It reads a project's hooks only when it starts in the project's top folder."
    ),
)
