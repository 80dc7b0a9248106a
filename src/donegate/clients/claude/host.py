"""What the running hook needs to know from Claude Code's settings files."""

from __future__ import annotations

import os
import sys

from donegate import fastjson, state
from donegate.clients import table, text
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
        self._user = _read(f"{user_folder()}/settings.json")
        self._by_rank = [  # a later one overrides an earlier one
            self._user,
            _read(f"{project}/.claude/settings.json"),
            *(
                _read(f"{folder}/.claude/settings.local.json")
                for folder in dict.fromkeys((location.main_checkout(root), root, project))
            ),
            _read(f"{MANAGED_FOLDER}/managed-settings.json"),
        ]

    def _handlers(self, event: str) -> list[dict[str, Any]]:
        return [handler for each in self._by_rank for handler in _our_handlers(each, event)]

    def user_wide(self) -> bool:
        return bool(_our_handlers(self._user, "Stop") or _our_handlers(self._by_rank[-1], "Stop"))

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


def _read(file: str) -> dict[str, Any]:
    """A file that the client cannot read wires nothing."""
    try:
        settings = fastjson.loads(state.read(file).decode("utf-8-sig") or "{}")
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}


def _tables(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _our_handlers(settings: dict[str, Any], event: str) -> list[dict[str, Any]]:
    groups = _tables(table(settings, "hooks").get(event))
    handlers = [handler for group in groups for handler in _tables(group.get("hooks"))]
    return [each for each in handlers if "donegate" in text(each, "command") and "if" not in each]
