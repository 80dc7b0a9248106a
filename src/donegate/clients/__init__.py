"""Each client's payloads, answers and settings. No other folder knows a client."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from donegate.events import Answer, Event, Host

    Reply = tuple[str, str, int]  # standard output, standard error, exit code

    class Client(Protocol):
        def parse(self, payload: dict[str, Any]) -> Event: ...

        def render(self, event: Event, answer: Answer) -> Reply: ...


HOOK_FILES = (
    "**/.claude/settings.json",
    "**/.claude/settings.local.json",
    "**/.codex/hooks.json",
    "**/.gemini/settings.json",
)


def select(payload: dict[str, Any], named: str) -> Client:
    """The adapter for this payload. `named` is the value of `hook --client`."""
    from donegate.clients import claude

    return claude


def host_for(folder: str) -> Host:
    """The settings that hold in a folder, for a command that no client has started."""
    from donegate.clients import claude

    return claude.ClaudeHost(folder)


def shell_session() -> str:
    """The session whose shell tool started this process, if the client says."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def text(payload: dict[str, Any], key: str) -> str:
    """Clients leave fields out, or send null, where they have nothing to say."""
    value = payload.get(key)
    return value if isinstance(value, str) else ""


def table(payload: dict[str, Any], key: str) -> dict[str, Any]:
    value = payload.get(key)
    return value if isinstance(value, dict) else {}
