"""One call, put to the rules and to the guard for its kind of tool."""

from __future__ import annotations

import os

from donegate.errors import GateError
from donegate.guard.policy import Policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.config import Config
    from donegate.events import Answer, Event, Tool


def decide(tool: Tool, event: Event, root: str | None, config: Config, ordinary: bool) -> Answer:
    """The strictest of the answers: block, then ask, then a rewrite, then no opinion."""
    policy = Policy(event, root, config)
    if not ordinary or any(rule.match.lstrip().startswith("Read") for rule in config.rule):
        _inspect(tool, policy)
    if not config.rule:
        return policy.answer
    from donegate.guard import rules

    rules.check_call(tool, policy)
    rewritten = rules.rewrite(tool, policy)
    if rewritten is not tool:
        rules.check_call(rewritten, policy)
        _inspect(rewritten, policy)
    if rewritten is tool or policy.answer.action == "block":
        return policy.answer
    if rewritten.kind == "shell":
        return policy.answer.replace(command=rewritten.command)
    return policy.answer.replace(updated_input=rewritten.input)


def _inspect(tool: Tool, policy: Policy) -> None:
    try:
        _report_accesses(tool, policy)
    except GateError as limit:
        policy.doubts(str(limit))


def _report_accesses(tool: Tool, policy: Policy) -> None:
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
