"""Copilot CLI's settings, and its sandbox. No payload or variable says that the sandbox is on."""

from __future__ import annotations

import os

from donegate import state
from donegate.clients import borrowed, settings, table, transcripts

_ANCESTORS = 3  # a shell or two lie between Copilot and its hook


def _user_folder() -> str:
    return os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot")


def _sessions_folder() -> str:
    return f"{_user_folder()}/session-state"


class CopilotHost(borrowed.BorrowedHost):
    def __init__(self, project: str, session: str) -> None:
        super().__init__(project)
        self._transcript = f"{_sessions_folder()}/{session}/events.jsonl"
        self._files = f"{_sessions_folder()}/{session}/files"

    def user_wide(self) -> bool:
        from glob import escape, glob

        own = [f"{_user_folder()}/settings.json", *glob(f"{escape(_user_folder())}/hooks/*.json")]
        return settings.any_starts_us(own)

    def sandboxed(self) -> bool:
        """Only the transcript knows of a policy or of `/sandbox`, but it may be written late."""
        if os.path.ismount(self._files):
            return False  # the hook is inside it too
        sandbox = table(settings.read(f"{_user_folder()}/settings.json"), "sandbox")
        calls = transcripts.records(self._transcript, '"sandboxed":true')
        return (
            sandbox.get("enabled") is True
            or any(table(call, "data").get("sandboxed") is True for call in calls)
            or _started_with_sandbox()
        )


def _started_with_sandbox() -> bool:
    if "COPILOT_CLI" not in os.environ:
        return False
    import psutil

    try:
        return any(
            "--sandbox" in each.cmdline() for each in psutil.Process().parents()[:_ANCESTORS]
        )
    except psutil.Error:
        return True


def keep_state_in_reach() -> None:
    """Newer versions run hooks inside the sandbox, where on Linux each gets an empty home folder.

    Unless its policy lets the state folder in, blocks and claims would be forgotten at once.
    """
    if os.path.isdir(state.home()) or not os.path.isdir(_sessions_folder()):
        return
    for session in os.listdir(_sessions_folder()):  # inside, only the running one shows
        if os.path.ismount(files := f"{_sessions_folder()}/{session}/files"):
            os.environ["DONEGATE_HOME"] = f"{files}/donegate"
