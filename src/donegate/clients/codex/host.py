"""Codex's settings, and its sandbox. Flags override the settings, so the transcript is asked."""

from __future__ import annotations

import os

from donegate import fastjson
from donegate.clients import HOOK_FILES, table, text, transcripts
from donegate.events import Host
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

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
        from pathlib import Path

        context = turn_context(self._transcript)
        profile, program = table(context, "permission_profile"), _program()
        if not (profile and program) or self._ran_outside(command):
            return None
        if isinstance(entries := table(profile, "file_system").get("entries"), list):
            entries += (
                {"path": {"type": "path", "path": at}, "access": "write"} for at in writable
            )
        limits = {"permissionProfile": profile, "sandboxCwd": Path(context["cwd"]).as_uri()}
        return [
            *("env", f"CODEX_HOME={user_folder()}"),
            *(program, "sandbox", "--sandbox-state-json", fastjson.dumps(limits), "--"),
            *("sh", "-c", 'cd "$0" && exec "$@"', folder),
        ]

    def _ran_outside(self, command: str) -> bool:
        """Such a command needs more than the sandbox gives, and was approved for one run only."""
        spelled = fastjson.dumps(command.strip())[1:-1]
        calls = (
            table(record, "payload")
            for record in transcripts.records(self._transcript, "require_escalated")
        )
        return any(
            spelled in given or command.strip() in given
            for call in calls
            if (given := text(call, "arguments") or text(call, "input"))
        )


def _program() -> str | None:
    """Codex puts a link to its own executable on a hook's PATH, under the name of a tool."""
    from donegate import process

    linked = os.path.realpath(process.which("apply_patch") or "")
    if os.path.basename(linked) == "codex" and os.path.isfile(linked):
        return linked
    return process.which("codex")
