"""What the running hook needs to know from Gemini CLI's settings files."""

from __future__ import annotations

import os
import sys

from donegate import state
from donegate.clients import HOOK_FILES
from donegate.events import Host

DEFAULT_TIMEOUT = 60_000  # milliseconds
_SYSTEM_FOLDER = {
    "darwin": "/Library/Application Support/GeminiCli",
    "win32": "C:/ProgramData/gemini-cli",
}.get(sys.platform, "/etc/gemini-cli")


def user_file() -> str:
    home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
    return os.path.join(home, ".gemini", "settings.json")


class GeminiHost(Host):
    hook_files = HOOK_FILES

    def __init__(self, project: str) -> None:
        self._project_file = f"{project}/.gemini/settings.json"

    def _machine_files(self) -> list[str]:
        system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        return [
            user_file(),
            system or f"{_SYSTEM_FOLDER}/settings.json",
            f"{_SYSTEM_FOLDER}/system-defaults.json",
        ]

    def user_wide(self) -> bool:
        from donegate.clients import settings

        return settings.any_starts_us(self._machine_files())

    def time_limit(self) -> float | None:
        from donegate.clients import settings

        files = [*self._machine_files(), self._project_file]
        milliseconds = settings.shortest_timeout(files, "AfterAgent", DEFAULT_TIMEOUT)
        return milliseconds and milliseconds / 1000

    def sandboxed(self) -> bool:
        """`--sandbox` holds all of Gemini, hooks included. This setting holds only its tools."""
        # Not parsed: these files may have comments.
        texts = (state.read(file) for file in (*self._machine_files(), self._project_file))
        return any(b'"toolSandboxing":true' in b"".join(each.split()) for each in texts)
