"""Copilot CLI's hook payloads, in both dialects. Before a tool, any exit code but 0 denies it."""

from __future__ import annotations

import os

from donegate import fastjson, session, state
from donegate.clients import EVENTS, borrowed, table, text, translation
from donegate.clients.copilot.host import CopilotHost, keep_state_in_reach
from donegate.events import REFUSAL, Answer, Event, Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.clients import Reply
    from donegate.events import ToolKind


# The camelCase dialect does not name its event. The first that fits counts.
_TELLING_FIELDS = {
    "PostToolUse": {"tool_args", "tool_result"},
    "PostToolUseFailure": {"tool_args", "error"},
    "PreToolUse": {"tool_args"},
    "SubagentStop": {"stop_reason", "agent_name"},
    "Stop": {"stop_reason"},
    "UserPromptTransformed": {"transformed_prompt"},
    "UserPromptSubmit": {"prompt"},
    "SessionStart": {"source"},
    "Other": set(),
}
_CLAUDE_NAMES = {
    **dict.fromkeys(("bash", "powershell"), "Bash"),
    **dict.fromkeys(("edit", "str_replace_editor", "apply_patch"), "Edit"),
    **dict.fromkeys(("grep", "rg"), "Grep"),
    "view": "Read",
    "create": "Write",
    "web_fetch": "WebFetch",
    "task": "Agent",
}
_KINDS: dict[str, ToolKind] = {
    "Bash": "shell",
    "Read": "read",
    "Grep": "search",
    "Edit": "edit",
    "Write": "edit",
    "WebFetch": "web",
    "Agent": "agent",
}
_EXIT = " with exit code "


def parse(sent: dict[str, Any]) -> Event:
    keep_state_in_reach()
    payload = _snake_case(sent)
    name = text(payload, "hook_event_name") or next(
        name for name, fields in _TELLING_FIELDS.items() if fields <= payload.keys()
    )
    kind = EVENTS.get(name, "other")
    agent, prompt = text(payload, "agent_id"), text(payload, "prompt")
    waits = payload.get("notification_type") in ("permission_prompt", "elicitation_dialog")
    if (kind, bool(agent)) in (("stop", True), ("subagent_stop", False)) or (
        kind == "waiting" and not waits
    ):
        kind = "other"  # a subagent's Stop is followed by its SubagentStop
    cwd = text(payload, "cwd") or os.getcwd()
    project = os.environ.get("COPILOT_PROJECT_DIR") or cwd
    main = _main_session(payload)
    host = CopilotHost(project, main)
    event = Event(
        kind=kind,
        name=name,
        client="copilot",
        session=main,
        cwd=cwd,
        host=host,
        project=project,
        agent=agent,
        prompt=prompt,
        automatic=bool(agent) or prompt.lstrip().startswith((REFUSAL, "<system_notification>")),
        message=text(payload, "last_assistant_message") or text(payload, "message"),
        repeated=payload.get("stop_hook_active") is True,
        source=text(payload, "source").replace("new", "startup"),
        tool=_tool(payload, cwd) if kind in ("before_tool", "after_tool") else None,
    )
    return borrowed.once(event, sent, host)


def _snake_case(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in key): value
        for key, value in fields.items()
    }


def _main_session(payload: dict[str, Any]) -> str:
    """A subagent has a session of its own, and names only its direct parent."""
    own, parent = text(payload, "session_id"), text(payload, "parent_agent_id")
    if not parent:
        return own
    try:
        main = state.read(f"{session.session_folder(parent)}/main").decode() or parent
        if "prompt" in payload:
            state.write(f"{session.session_folder(own)}/main", main.encode())
    except OSError:
        return parent  # the gate reports a state folder that fails
    return main


def _tool(payload: dict[str, Any], cwd: str) -> Tool:
    own, sent = text(payload, "tool_name"), payload.get("tool_input", payload.get("tool_args"))
    name, given = _CLAUDE_NAMES.get(own, own), translation.arguments(sent)
    # An MCP tool is named `server-tool`.
    kind = _KINDS.get(name, "mcp" if "-" in name else "other")
    said = text(_snake_case(table(payload, "tool_result")), "text_result_for_llm")
    named = given.get("paths") or given.get("path") or given.get("file_path")
    files = named if isinstance(named, list) else [named or (cwd if kind == "search" else "")]
    if kind == "edit" and not named:
        patch = text(given, "input") or text(given, "patch") if given else str(sent)
        files = translation.patched_files(patch)
    _, ended, code = said.rstrip().rpartition("\n")[2].rpartition(_EXIT)
    return Tool(
        kind=kind,
        name=f"mcp__{name.replace('-', '__', 1)}" if kind == "mcp" else name,
        input=given,
        id=translation.call_id(own, given),
        command=text(given, "command") if kind == "shell" else "",
        paths=translation.absolute(cwd, files * (kind in ("read", "search", "edit"))),
        glob=text(given, "glob"),
        shows_content=kind != "search" or given.get("output_mode") == "content",
        output=said,
        failed="error" in payload or (kind == "shell" and bool(ended) and code != "0>"),
        unfinished=not ended,
        ran="error" not in payload,
    )


def render(event: Event, answer: Answer) -> Reply:
    answer = translation.despite_fault(answer)
    reply: dict[str, Any] = {}
    if answer.action != "none" and event.kind == "before_tool":
        decision = "deny" if answer.action == "block" else "ask"
        reply = {"permissionDecision": decision, "permissionDecisionReason": answer.reason}
    elif answer.action == "block":
        reply = {"decision": "block", "reason": answer.reason}
    if (rewritten := translation.new_input(event.tool, answer)) is not None:
        reply["modifiedArgs"] = rewritten
    if answer.context:
        reply["additionalContext"] = answer.context
    # A progress line is the one way to tell the person something.
    progress = {"type": "progress", "message": answer.notice} if answer.notice else {}
    return "\n".join(fastjson.dumps(each) for each in (progress, reply) if each), "", 0
