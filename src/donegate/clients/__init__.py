"""Each client's payloads, answers and settings. No other folder knows a client."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from donegate.events import Answer, Event, EventKind, Host

    Reply = tuple[str, str, int]  # standard output, standard error, exit code

    class Client(Protocol):
        def parse(self, payload: dict[str, Any]) -> Event: ...

        def render(self, event: Event, answer: Answer) -> Reply: ...


HOOK_FILES = (
    "**/.claude/settings.json",
    "**/.claude/settings.local.json",
    "**/.codex/hooks.json",
    "**/.codex/config.toml",
    "**/.gemini/settings.json",
)
# Claude Code's names, which most other clients have taken over.
EVENTS: dict[str, EventKind] = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "Stop": "stop",
    "SubagentStop": "subagent_stop",
    "Notification": "waiting",
}

_ADAPTERS = ("claude", "codex", "gemini", "cursor", "copilot")
_GEMINI_EVENTS = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool")


def select(payload: dict[str, Any], named: str) -> Client:
    """The adapter for this payload. `named` is the value of `hook --client`."""
    name = named if named in _ADAPTERS[1:] else _sender(payload)
    client: Client = __import__(f"{__name__}.{name}", fromlist=["parse"])
    return client


def _sender(payload: dict[str, Any]) -> str:
    """Cursor and Copilot run Claude Code's hooks, and the others can import them."""
    if "prompt_id" in payload:
        return "claude"
    if "conversation_id" in payload or "cursor_version" in payload:
        return "cursor"
    name = text(payload, "hook_event_name")
    if name in _GEMINI_EVENTS:
        return "gemini"
    if "timestamp" in payload:
        shared = name in ("SessionStart", "SessionEnd", "Notification")
        return "gemini" if shared and "transcript_path" in payload else "copilot"
    rollout = os.path.basename(text(payload, "transcript_path")).startswith("rollout-")
    return "codex" if rollout or "turn_id" in payload else "claude"


def host_for(folder: str) -> Host:
    """The settings that hold in a folder, for a command that no client has started."""
    from donegate.session.request import latest_in
    from donegate.tree import location

    root = location.find_root(folder)
    request = latest_in(root) if root else None
    if request and request.client == "codex":
        from donegate.clients.codex.host import CodexHost, find_transcript

        return CodexHost(folder, find_transcript(request.journal.session))
    payload = {"cwd": folder, "session_id": request.journal.session if request else ""}
    return select({}, request.client if request else "").parse(payload).host


def shell_session() -> str:
    """The session whose shell tool started this process, or "" in a person's own shell."""
    for name in ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "COPILOT_AGENT_SESSION_ID"):
        if session := os.environ.get(name):
            return session
    return "unnamed" if "GEMINI_CLI" in os.environ or "CURSOR_AGENT" in os.environ else ""


def text(payload: dict[str, Any], key: str) -> str:
    """Clients leave fields out, or send null, where they have nothing to say."""
    value = payload.get(key)
    return value if isinstance(value, str) else ""


def table(payload: dict[str, Any], key: str) -> dict[str, Any]:
    value = payload.get(key)
    return value if isinstance(value, dict) else {}
