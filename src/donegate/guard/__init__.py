"""What is decided before a tool call: secrets, the gate's own files, and the user's rules."""

from __future__ import annotations

import os

from donegate.events import Answer, Event, Tool
from donegate.guard.policy import Policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.config import Config


def before_tool(event: Event, root: str | None, config: Config) -> Answer:
    """The strictest of the answers: block, then ask, then a rewrite, then no opinion."""
    if event.tool is None:
        return Answer()
    policy = Policy(event, root, config)
    _inspect(event.tool, policy)
    if not config.rule or policy.answer.action == "block":
        return policy.answer
    from donegate.guard import rules

    rewritten = rules.rewrite(event.tool, policy)
    if rewritten is not event.tool:
        _inspect(rewritten, policy)
    if rewritten is event.tool or policy.answer.action == "block":
        return policy.answer
    if rewritten.kind == "shell":
        return policy.answer.replace(command=rewritten.command)
    return policy.answer.replace(updated_input=rewritten.input)


def refusal(command: str, folder: str, root: str, config: Config) -> str | None:
    """Why the gate may not run `command` as a proof, or None. A proof has nobody to ask."""
    tool = Tool(kind="shell", name="Bash", input={}, command=command)
    cwd = os.path.join(root, folder)
    policy = Policy(
        Event(kind="before_tool", name="", client="", session="", cwd=cwd), root, config
    )
    _inspect(tool, policy)
    return policy.answer.reason or None


def _inspect(tool: Tool, policy: Policy) -> None:
    if policy.config.rule:
        from donegate.guard import rules

        rules.check_call(tool, policy)
    elif not (policy.config.guard.enabled or policy.config.guard.protect_gate):
        return
    if tool.kind == "shell":
        from donegate.guard.flow import follow

        follow(tool.command, os.path.join(policy.event.cwd, tool.folder), policy)
    elif tool.kind == "read":
        for path in tool.paths:
            if policy.reads(path):
                policy.exposed(path, "show")
    elif tool.kind == "edit":
        for path in tool.paths:
            policy.changes(path, "overwrite")
    elif tool.kind == "search":
        from donegate.guard.programs.search import search_tool

        search_tool(tool, policy)
    elif tool.kind == "mcp":
        from donegate.guard.mcp import inspect_arguments

        inspect_arguments(tool, policy)
