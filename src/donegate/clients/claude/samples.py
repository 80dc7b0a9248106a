"""Payloads as Claude Code sends them, for the demo."""

from __future__ import annotations

import json

Payload = dict[str, object]


def _event(name: str, **fields: object) -> Payload:
    return {"hook_event_name": name, "session_id": "demo", "prompt_id": "demo", **fields}


def prompt(text: str) -> Payload:
    return _event("UserPromptSubmit", prompt=text)


def write(file: str, call: str) -> tuple[Payload, Payload]:
    """Before and after the call."""
    tool = {"tool_name": "Write", "tool_input": {"file_path": file}, "tool_use_id": call}
    return _event("PreToolUse", **tool), _event("PostToolUse", **tool)


def stop(message: str, repeated: bool) -> Payload:
    return _event("Stop", last_assistant_message=message, stop_hook_active=repeated)


def read_stop(printed: str) -> tuple[str, str]:
    """What the agent and what the person would be shown."""
    reply = json.loads(printed or "{}")
    return reply.get("reason", ""), reply.get("systemMessage", "")
