"""Cursor's hook payloads and answers. It sets no limit on the loops of an imported hook."""

from __future__ import annotations

import os

from donegate import fastjson
from donegate.clients import EVENTS, borrowed, settings, text, translation
from donegate.events import REFUSAL, Answer, Event, Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.clients import Reply
    from donegate.events import EventKind, ToolKind

_EVENTS: dict[str, EventKind] = {
    **{name.lower(): kind for name, kind in EVENTS.items()},
    "beforesubmitprompt": "prompt",
    "subagentstop": "other",  # it does not say which subagent; the main agent answers for all
}
_TOOLS: dict[str, tuple[ToolKind, str]] = {
    "Shell": ("shell", "Bash"),
    "Read": ("read", "Read"),
    "Grep": ("search", "Grep"),
    "Write": ("edit", "Write"),
    "Delete": ("edit", "Edit"),
    "Task": ("agent", "Agent"),
    "WebFetch": ("web", "WebFetch"),
}


class CursorHost(borrowed.BorrowedHost):
    def user_wide(self) -> bool:
        return settings.any_starts_us([self.user_file, os.path.expanduser("~/.cursor/hooks.json")])

    def sandboxed(self) -> bool:
        """It may be, and none of the events that Cursor imports says."""
        return True


def parse(payload: dict[str, Any]) -> Event:
    name = text(payload, "hook_event_name")
    kind = _EVENTS.get(name.lower(), "other")
    if kind == "stop" and payload.get("status") in ("aborted", "error"):
        kind = "other"  # a refusal would restart a turn that the person ended
    roots = translation.absolute("", payload.get("workspace_roots") or ())
    project = roots[0] if roots else os.environ.get("CURSOR_PROJECT_DIR") or os.getcwd()
    cwd = text(payload, "cwd") or project
    tool = _tool(payload, cwd) if kind in ("before_tool", "after_tool") else None
    prompt, host = text(payload, "prompt"), CursorHost(project)
    event = Event(
        kind=kind,
        name=name,
        client="cursor",
        session=text(payload, "conversation_id") or text(payload, "session_id"),
        cwd=translation.checkout_of_call((tool and tool.folder) or cwd, project),
        host=host,
        project=project,
        turn=text(payload, "generation_id"),
        prompt=prompt,
        automatic=prompt.lstrip().startswith(REFUSAL),
        repeated=bool(payload.get("loop_count")),
        source="startup" if kind == "session_start" else "",
        tool=tool,
    )
    return borrowed.once(event, payload, host)


def _tool(payload: dict[str, Any], cwd: str) -> Tool:
    own, given = text(payload, "tool_name"), translation.arguments(payload.get("tool_input"))
    kind, name = _TOOLS.get(own, ("other", own))
    if own.startswith("MCP:"):
        kind, name = "mcp", f"mcp__cursor__{own.removeprefix('MCP:')}"
    result, failure = translation.arguments(payload.get("tool_output")), payload.get("failure_type")
    path = text(given, "file_path") or text(given, "path") or (cwd if kind == "search" else "")
    folder = text(given, "working_directory") or text(given, "cwd")
    printed = [text(result, key) for key in ("output", "stdout", "stderr")]
    return Tool(
        kind=kind,
        name=name,
        input=given,
        id=text(payload, "tool_use_id"),
        command=text(given, "command") if kind == "shell" else "",
        folder=os.path.join(cwd, folder) if kind == "shell" and folder else "",
        paths=translation.absolute(cwd, [path] * (kind in ("read", "search", "edit"))),
        glob=text(given, "glob"),
        shows_content=given.get("output_mode", "content") == "content",
        output="\n".join(printed) if result else text(payload, "tool_output"),
        failed=bool(failure or result.get("exitCode")),
        unfinished="exitCode" not in result,
        ran=failure != "permission_denied",
    )


def render(event: Event, answer: Answer) -> Reply:
    """Always JSON: before a tool, anything else can count as a refusal."""
    answer = translation.without_asking(answer)
    rewritten = translation.new_input(event.tool, answer)
    if rewritten is not None and answer.action != "block":
        # Cursor documents a rewrite only beside "allow", which is the person's to say.
        instead = answer.command or fastjson.dumps(rewritten)
        answer = Answer(action="block", reason=f"donegate: a rule asks for this instead: {instead}")
    reply: dict[str, Any] = {}
    if answer.action == "block" and event.kind == "before_tool":
        reply = {
            "permission": "deny",
            "user_message": answer.reason,
            "agent_message": answer.reason,
        }
    elif answer.action == "block":
        reply = {"followup_message": answer.reason}
    elif event.kind == "prompt":
        reply = {"continue": True}
    elif answer.context and event.kind in ("session_start", "after_tool"):
        reply = {"additional_context": answer.context}
    return fastjson.dumps(reply), answer.notice, 0  # standard error goes to Cursor's hooks log
