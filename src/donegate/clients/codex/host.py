"""Codex's settings, and its sandbox. Flags override the settings, so the transcript is asked."""

from __future__ import annotations

import os

from donegate.clients import HOOK_FILES, table, transcripts
from donegate.events import Host
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from donegate.clients.codex.sandbox import Sandbox

DEFAULT_TIMEOUT = 600


def user_folder() -> str:
    return os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")


def turn_context(transcript: str) -> dict[str, Any]:
    """The folder and the permissions of the running turn."""
    return table(transcripts.latest(transcript, '"type":"turn_context"'), "payload")


def find_transcript(session: str) -> str:
    from glob import escape, glob

    pattern = f"{escape(user_folder())}/sessions/*/*/*/rollout-*-{escape(session)}.jsonl"
    return max(glob(pattern), default="")


class CodexHost(Host):
    hook_files = HOOK_FILES

    def __init__(self, project: str, transcript: str) -> None:
        self._project, self._transcript = project, transcript
        self._sandbox: Sandbox | None = None

    def user_wide(self) -> bool:
        from donegate.clients import settings

        folders, names = (user_folder(), "/etc/codex"), ("hooks.json", "config.toml")
        return settings.any_starts_us(f"{folder}/{name}" for folder in folders for name in names)

    def time_limit(self) -> float | None:
        from donegate.clients import settings

        root = location.find_root(self._project) or self._project
        files = (f"{user_folder()}/hooks.json", f"{root}/.codex/hooks.json")
        return settings.shortest_timeout(files, "Stop", DEFAULT_TIMEOUT)

    def sandboxed(self) -> bool:
        """It is on by default, so a session with no transcript counts as sandboxed."""
        profile = table(turn_context(self._transcript), "permission_profile")
        # An external sandbox holds all of Codex, hooks included.
        return profile.get("type") not in ("disabled", "external")

    def confine(self, command: str, folder: str, writable: Sequence[str]) -> list[str] | None:
        from donegate.clients.codex.sandbox import Sandbox

        self._sandbox = self._sandbox or Sandbox(self._transcript)
        return self._sandbox.around(command, folder, writable)
