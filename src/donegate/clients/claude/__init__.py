"""Claude Code's hook payloads, and answers in the forms that it cannot misread."""

from __future__ import annotations

import os

from donegate import fastjson, session, state
from donegate.clients import EVENTS, HOOK_FILES, table, text
from donegate.events import Answer, Event, Host, Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.clients import Reply
    from donegate.clients.claude.host import Settings
    from donegate.events import EventKind, ToolKind

_EVENTS: dict[str, EventKind] = {
    **EVENTS,
    "TaskCompleted": "task_completed",
    "ConfigChange": "config_change",
}
_TOOLS: dict[str, ToolKind] = {
    "Bash": "shell",
    "Monitor": "shell",
    "PowerShell": "shell",
    "Read": "read",
    "Grep": "search",
    "Edit": "edit",
    "MultiEdit": "edit",
    "Write": "edit",
    "NotebookEdit": "edit",
    "Agent": "agent",
    "Task": "agent",
    "WebFetch": "web",
}
_NOTIFICATION = "<task-notification>"
_LONGEST_DECISION = 2000  # bytes in the journal


class ClaudeHost(Host):
    hook_files = HOOK_FILES

    def __init__(self, project: str) -> None:
        self._project = project
        self.wiring = "plugin" if "CLAUDE_PLUGIN_ROOT" in os.environ else ""

    def _settings(self) -> Settings:
        from donegate.clients.claude.host import Settings

        return Settings(self._project)

    def user_wide(self) -> bool:
        return bool(self.wiring) or self._settings().user_wide()

    def sandboxed(self) -> bool:
        return self._settings().sandboxed()

    def prelude(self, command: str) -> str:
        from donegate.clients.claude import searches

        return searches.prelude(command)

    def time_limit(self) -> float | None:
        return self._settings().stop_timeout()

    def wakes(self) -> bool:
        """Under `-p` nothing is woken: the client waits for the hook or cancels it."""
        return os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "cli" and self._settings().rewakes()

    def unwired(self) -> bool:
        return self._settings().unwired(by_plugin=bool(self.wiring))


def parse(payload: dict[str, Any]) -> Event:
    name = text(payload, "hook_event_name")
    kind = _EVENTS.get(name, "other")
    agent, prompt = text(payload, "agent_id"), text(payload, "prompt")
    cwd = text(payload, "cwd") or os.getcwd()
    project = os.environ.get("CLAUDE_PROJECT_DIR") or cwd
    tool = _tool(payload, name, cwd) if kind in ("before_tool", "after_tool") else None
    if kind == "before_tool" and tool and tool.name == "StructuredOutput":
        # With --json-schema this call ends the turn, and a block of the Stop is ignored.
        kind = "subagent_stop" if agent else "stop"
    elif kind == "subagent_stop" and payload.get("agent_type") == "":
        kind = "other"  # compaction
    automatic = prompt.lstrip().startswith(_NOTIFICATION)
    event = Event(
        kind=kind,
        name=name,
        client="claude",
        session=text(payload, "session_id"),
        cwd=cwd,
        host=ClaudeHost(project),
        project=project,
        agent=agent,
        turn=text(payload, "prompt_id"),
        prompt=prompt,
        automatic=automatic,
        subagent=prompt.partition("<task-id>")[2].partition("<")[0] if automatic else "",
        message=text(payload, "last_assistant_message") or text(payload, "message"),
        task=text(payload, "task_id"),
        repeated=payload.get("stop_hook_active") is True,
        subagents_running=any(
            isinstance(task, dict)
            and (task.get("type"), task.get("status")) == ("subagent", "running")
            for task in payload.get("background_tasks") or ()
        ),
        source=text(payload, "source"),
        path=text(payload, "file_path"),
        tool=tool,
    )
    return event.replace(kind="other") if name == "Stop" and _is_answered(event) else event


def _is_answered(stop: Event) -> bool:
    """Was this turn let through at its StructuredOutput call, with nothing done since?"""
    try:
        journal = session.latest(stop.session)
        file = journal.file if journal else os.devnull
        entries = state.entries(file, max(state.size(file) - _LONGEST_DECISION, 0))
    except OSError:
        return False  # the gate reports a state folder that fails
    last = entries[-1] if entries else {}
    call = stop.replace(name="PreToolUse", repeated=False, message="")
    if last.get("stop") != call.identity or last["judged"] or last["blocked"] or last["pending"]:
        return False
    return last["outcome"] != "skipped" or not stop.message  # its words may ask for a look


def _tool(payload: dict[str, Any], event_name: str, cwd: str) -> Tool:
    name, given = text(payload, "tool_name"), table(payload, "tool_input")
    kind = _TOOLS.get(name, "mcp" if name.startswith("mcp__") else "other")
    response, error = table(payload, "tool_response"), text(payload, "error")
    path = text(given, "file_path") or text(given, "notebook_path")
    if kind == "search":
        path = text(given, "path") or cwd
    failed = event_name == "PostToolUseFailure"
    original = response.get("originalFile")
    return Tool(
        kind=kind,
        name=name,
        input=given,
        id=text(payload, "tool_use_id"),
        command=text(given, "command") if kind == "shell" else "",
        paths=(os.path.join(cwd, os.path.expanduser(path)),) if path else (),
        glob=text(given, "glob"),
        shows_content=kind != "search" or given.get("output_mode") == "content",
        output=error or f"{text(response, 'stdout')}\n{text(response, 'stderr')}",
        failed=failed,
        unfinished=name == "Monitor"
        or "backgroundTaskId" in response
        or bool(response.get("interrupted")),
        ran=not failed or error.startswith(("Exit code", "Command timed out")),
        original="" if response.get("type") == "create" else original,
        subagent=text(response, "agentId") if response.get("status") == "completed" else "",
    )


def render(event: Event, answer: Answer) -> Reply:
    """A block goes out as JSON, on standard error and as exit 2: each alone can fail open."""
    reply: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if event.name == "PreToolUse" and event.tool:
        if answer.action != "none":
            specific["permissionDecision"] = "deny" if answer.action == "block" else "ask"
            specific["permissionDecisionReason"] = answer.reason
        if answer.command is not None:
            specific["updatedInput"] = {**event.tool.input, "command": answer.command}
        elif answer.updated_input is not None:
            specific["updatedInput"] = answer.updated_input
    elif answer.action == "block":
        reply = {"decision": "block", "reason": answer.reason}
    if answer.context:
        specific["additionalContext"] = answer.context
    if specific:
        reply["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    if answer.notice:
        reply["systemMessage"] = answer.notice
    if answer.alert:
        reply["terminalSequence"] = f"\x1b]9;{answer.alert}\x07\x07"  # a notice, then the bell
    printed = fastjson.dumps(reply) if reply else ""
    return (printed, answer.reason, 2) if answer.action == "block" else (printed, "", 0)
