"""What Cursor and Copilot CLI share: they run the hooks in Claude Code's settings."""

from __future__ import annotations

import os
import sys

from donegate import session, state
from donegate.clients import HOOK_FILES, settings
from donegate.events import Host
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.events import Event


class BorrowedHost(Host):
    hook_files = HOOK_FILES

    def __init__(self, project: str) -> None:
        root = location.find_root(project) or project
        self.user_file = os.path.expanduser("~/.claude/settings.json")
        self.files = [f"{root}/.claude/{name}.json" for name in ("settings", "settings.local")]

    def time_limit(self) -> float | None:
        return settings.shortest_timeout([*self.files, self.user_file], "Stop", 30)

    def copies(self) -> int:
        """Claude Code runs equal commands once. These clients run one for each file."""
        return sum(settings.any_starts_us([file]) for file in (*self.files, self.user_file))


def once(event: Event, payload: dict[str, Any], host: BorrowedHost) -> Event:
    """The event for the first copy of the hook, and nothing to do for the others.

    Otherwise each stop would run the checks twice and spend two attempts. Every copy guards.
    """
    if event.kind in ("before_tool", "other"):
        return event
    slot = state.digest(event.name, event.agent, "--background" in sys.argv)
    file, digest = f"{session.session_folder(event.session)}/{slot}.seen", state.digest(payload)
    try:
        if (copies := host.copies()) < 2:
            return event
        with session.lock(event.session, slot):
            earlier = state.load(file).get(digest, 0)
            state.save(file, {digest: earlier + 1})
    except OSError:
        return event  # the gate reports a state folder that fails
    return event.replace(kind="other") if earlier % copies else event
