"""Gemini CLI's hook payloads and answers. It reads standard error as an answer too."""

from __future__ import annotations

import os

from donegate.clients import text, translation
from donegate.clients.gemini import tools
from donegate.clients.gemini.host import GeminiHost
from donegate.events import REFUSAL, Answer, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.clients import Reply
    from donegate.events import EventKind

_EVENTS: dict[str, EventKind] = {
    "SessionStart": "session_start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
    "Notification": "waiting",
}
_ATTACHMENTS = "--- Content from referenced files ---"


def parse(payload: dict[str, Any]) -> Event:
    name = text(payload, "hook_event_name")
    kind = _EVENTS.get(name, "other")
    project = text(payload, "cwd") or os.getcwd()
    tool = tools.parse(payload, project) if kind in ("before_tool", "after_tool") else None
    elsewhere = tool.folder if tool else ""
    prompt = _typed(text(payload, "prompt")) if kind == "prompt" else ""
    return Event(
        kind=kind,
        name=name,
        client="gemini",
        session=text(payload, "session_id"),
        cwd=translation.checkout_of_call(elsewhere, project) if elsewhere else project,
        host=GeminiHost(project),
        project=project,
        prompt=prompt,
        automatic=prompt.startswith(REFUSAL),
        message=text(payload, "prompt_response") or text(payload, "message"),
        repeated=kind == "stop" and _follows_refusal(payload),
        source=text(payload, "source"),
        tool=tool,
    )


def _typed(prompt: str) -> str:
    """Without what the session's hooks put before it, and the files that `@` puts after it."""
    if prompt.startswith("<hook_context>"):
        prompt = prompt.partition("</hook_context>")[2]
    return prompt.partition(_ATTACHMENTS)[0].strip()


def _follows_refusal(payload: dict[str, Any]) -> bool:
    """Gemini's own flag is false again as soon as the model has called a tool."""
    from donegate.clients import transcripts

    if payload.get("stop_hook_active") is True:
        return True
    last = transcripts.latest(text(payload, "transcript_path"), '"type":"user","content":[{"text"')
    return bool(last.get("content")) and text(last["content"][0], "text").startswith(REFUSAL)


def render(event: Event, answer: Answer) -> Reply:
    # Gemini has an undocumented "ask", but a headless run ends on it, with no stop and exit 0.
    answer = translation.without_asking(answer)
    reply: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if answer.action == "block":
        reply = {"decision": "deny", "reason": answer.reason}
    elif (rewritten := translation.new_input(event.tool, answer)) is not None:
        assert event.tool is not None
        specific["tool_input"] = tools.own_arguments(event.tool, rewritten)
    return translation.nested_reply(event, answer, reply, specific)
