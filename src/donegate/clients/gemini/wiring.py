"""The hooks that put the gate into Gemini CLI."""

from __future__ import annotations

from pathlib import Path

from donegate.clients import settings, table
from donegate.clients.findings import Finding, Survey
from donegate.clients.gemini.host import user_file
from donegate.clients.wiring import Hook, SettingsFile, Wiring, stop_seconds
from donegate.config import Config

# Gemini reads the exit code of a missing program as a refusal. We answer on standard output.
_ARGUMENTS = "--client gemini; exit 0"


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
        Hook(event, seconds * 1000, matcher, _ARGUMENTS, {"name": "donegate"})
        for event, seconds, matcher in events
    ]


def _survey(root: Path | None) -> Survey:
    files = [Path(user_file()), *([root / ".gemini/settings.json"] if root else [])]
    found = Survey(files=[file for file in files if file.exists()])
    for file in map(str, found.files):
        switches = table(settings.read(file), "hooksConfig")
        if switches.get("enabled") is False or "donegate" in str(switches.get("disabled")):
            message, fix = "`hooksConfig` switches the gate's hooks off.", "Remove that entry."
            found.findings.append(Finding("hooks-disabled", message, fix, file=file))
    return found


WIRING = Wiring(
    title="Gemini CLI",
    project_files=lambda root: [SettingsFile(root / ".gemini/settings.json", "project")],
    user_file=lambda: SettingsFile(Path(user_file()), "user"),
    hooks=_hooks,
    survey=_survey,
    skills=".gemini/skills",
    hint=(
        "Gemini runs hooks only in a folder that you trust: start `gemini` and answer its "
        "question. A session that starts in a subfolder gets only the hooks of a --user install."
    ),
)
