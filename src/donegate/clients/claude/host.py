"""What the running hook needs to know from Claude Code's settings files."""

from __future__ import annotations

import os
import sys

from donegate.clients import table
from donegate.clients.settings import our_handlers, read
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MANAGED_FOLDER = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}.get(sys.platform, "/etc/claude-code")


def user_folder() -> str:
    return os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")


class Settings:
    def __init__(self, project: str) -> None:
        root = location.find_root(project) or project
        self._user = read(f"{user_folder()}/settings.json")
        self._by_rank = [  # a later one overrides an earlier one
            self._user,
            read(f"{project}/.claude/settings.json"),
            *(
                read(f"{folder}/.claude/settings.local.json")
                for folder in dict.fromkeys((location.main_checkout(root), root, project))
            ),
            read(f"{MANAGED_FOLDER}/managed-settings.json"),
        ]

    def _handlers(self, event: str) -> list[dict[str, Any]]:
        return [handler for each in self._by_rank for handler in our_handlers(each, event)]

    def user_wide(self) -> bool:
        return bool(our_handlers(self._user, "Stop") or our_handlers(self._by_rank[-1], "Stop"))

    def sandboxed(self) -> bool:
        return _last([table(each, "sandbox").get("enabled") for each in self._by_rank])

    def stop_timeout(self) -> float | None:
        timeouts = (handler.get("timeout") for handler in self._handlers("Stop"))
        return min((each for each in timeouts if isinstance(each, int | float)), default=None)

    def rewakes(self) -> bool:
        return any(handler.get("asyncRewake") for handler in self._handlers("Stop"))

    def unwired(self, by_plugin: bool) -> bool:
        if _last([each.get("disableAllHooks") for each in self._by_rank]):
            return True
        if by_plugin:
            plugins = [table(each, "enabledPlugins").items() for each in self._by_rank]
            return not _last(
                [True] + [on for each in plugins for name, on in each if "donegate" in name]
            )
        return not all(map(self._handlers, ("Stop", "PreToolUse", "ConfigChange")))


def _last(values: list[Any]) -> bool:
    return next((value is True for value in reversed(values) if value is not None), False)
