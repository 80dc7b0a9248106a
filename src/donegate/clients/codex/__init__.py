"""Codex CLI's hook payloads and answers. One key that it does not know voids a whole answer."""

from __future__ import annotations

import os

from donegate import session, state
from donegate.clients import EVENTS, table, text, transcripts, translation
from donegate.clients.codex.host import CodexHost, turn_context
from donegate.events import REFUSAL, Answer, Event, Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.clients import Reply
    from donegate.events import EventKind, ToolKind

_EVENTS: dict[str, EventKind] = {**EVENTS, "PermissionRequest": "waiting"}
_TOOLS: dict[str, tuple[ToolKind, str]] = {
    "Bash": ("shell", "Bash"),
    "apply_patch": ("edit", "Edit"),
    "view_image": ("read", "Read"),
    "spawn_agent": ("agent", "Agent"),
}
_AUTOMATIC = (REFUSAL, "<hook_prompt", "<subagent_notification>")


def parse(payload: dict[str, Any]) -> Event:
    name = text(payload, "hook_event_name")
    kind = _EVENTS.get(name, "other")
    agent, prompt = text(payload, "agent_id"), text(payload, "prompt")
    transcript = text(payload, "transcript_path")
    project = cwd = text(payload, "cwd") or os.getcwd()
    tool = None
    if kind in ("before_tool", "after_tool"):
        # Here `cwd` is the call's own folder.
        tool = _tool(payload, cwd, ended=kind == "after_tool")
        project = text(turn_context(transcript), "cwd") or _sessions_folder(payload)
        cwd = translation.checkout_of_call(cwd, project)
    elif kind in ("session_start", "prompt") and not (transcript or agent):
        try:
            state.write(_folder_file(payload), os.fsencode(cwd))
        except OSError:
            pass  # the gate reports a state folder that fails
    return Event(
        kind=kind,
        name=name,
        client="codex",
        session=text(payload, "session_id"),
        cwd=cwd,
        host=CodexHost(project, transcript),
        project=project,
        agent=agent,
        turn=text(payload, "turn_id"),
        prompt=prompt,
        automatic=bool(agent) or prompt.lstrip().startswith(_AUTOMATIC),
        message=text(payload, "last_assistant_message"),
        repeated=payload.get("stop_hook_active") is True,
        source=text(payload, "source"),
        tool=tool,
    )


def _folder_file(payload: dict[str, Any]) -> str:
    return f"{session.session_folder(text(payload, 'session_id'))}/folder"


def _sessions_folder(payload: dict[str, Any]) -> str:
    """With no transcript. Never the call's folder: its repository would pass for the trusted one.

    Codex starts its hooks in the session's folder, which is the last resort.
    """
    try:
        noted = os.fsdecode(state.read(_folder_file(payload)))
    except OSError:
        noted = ""
    return text(payload, "workspace_cwd") or noted or os.getcwd()


def _tool(payload: dict[str, Any], cwd: str, ended: bool) -> Tool:
    own, given = text(payload, "tool_name"), table(payload, "tool_input")
    kind, name = _TOOLS.get(own) or ("mcp" if own.startswith("mcp__") else "other", own)
    # A patch sent through the shell is announced a second time, and only that call ends.
    call = text(payload, "parent_tool_use_id") or text(payload, "tool_use_id")
    tool = Tool(kind=kind, name=name, input=given, id=call)
    if kind == "edit":
        files = translation.patched_files(text(given, "command"))
        return tool.replace(paths=translation.absolute(cwd, files))
    if kind == "read":
        return tool.replace(paths=translation.absolute(cwd, [given.get("path")]))
    if kind != "shell":
        return tool
    code = _exit_code(text(payload, "transcript_path"), call) if ended else 0
    return tool.replace(
        command=text(given, "command"),
        folder=cwd,
        output=text(payload, "tool_response"),
        failed=bool(code),
        unfinished=code is None,
    )


def _exit_code(transcript: str, call: str) -> object:
    """The payload of a command that failed looks like any other."""
    record = transcripts.latest(transcript, f'"type":"CommandExecution","id":"{call}"')
    return table(table(record, "payload"), "item").get("exit_code")


def render(event: Event, answer: Answer) -> Reply:
    answer = translation.without_asking(answer)
    reply: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if answer.action == "block" and event.kind == "before_tool":
        specific = {"permissionDecision": "deny", "permissionDecisionReason": answer.reason}
    elif answer.action == "block":
        reply = {"decision": "block", "reason": answer.reason}
    elif (rewritten := translation.new_input(event.tool, answer)) is not None:
        # Codex wants this word with every rewrite. Its approvals and sandbox still apply.
        specific = {"permissionDecision": "allow", "updatedInput": rewritten}
    return translation.nested_reply(event, answer, reply, specific)
