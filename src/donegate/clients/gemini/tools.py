"""Gemini CLI's tool calls, in the words of the guard and the rules."""

from __future__ import annotations

import os

from donegate.clients import table, text, translation
from donegate.events import Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.events import ToolKind

_TOOLS: dict[str, tuple[ToolKind, str]] = {
    "run_shell_command": ("shell", "Bash"),
    "read_file": ("read", "Read"),
    "read_many_files": ("search", "Read"),
    "grep_search": ("search", "Grep"),
    "write_file": ("edit", "Write"),
    "replace": ("edit", "Edit"),
    "web_fetch": ("web", "WebFetch"),
    "invoke_agent": ("agent", "Agent"),
    "google_web_search": ("other", "WebSearch"),
    "activate_skill": ("other", "Skill"),
    "glob": ("other", "Glob"),
}
# Arguments that the guard and the rules look for, and that Gemini spells otherwise.
_ADDED = {"search": "-i", "web": "url", "agent": "subagent_type"}
_SHELL_TRAILERS = ("Process Group PGID: ", "Background PIDs: ", "</untrusted_context>")


def parse(payload: dict[str, Any], cwd: str) -> Tool:
    own, given = text(payload, "tool_name"), table(payload, "tool_input")
    kind, name = _TOOLS.get(own) or ("mcp" if own.startswith("mcp_") else "other", own)
    if server := table(payload, "mcp_context"):
        kind, name = "mcp", f"mcp__{text(server, 'server_name')}__{text(server, 'tool_name')}"
    response = table(payload, "tool_response")
    failed = bool(response.get("error"))
    tool = Tool(
        kind=kind, name=name, input=given, id=translation.call_id(own, given), failed=failed
    )
    if kind == "shell":
        return _shell(tool, text(response, "llmContent"), cwd)
    if kind == "search":
        return _many_files(tool, cwd) if name == "Read" else _search(tool, cwd)
    if kind == "web":
        words = (word.strip("()<>'\",") for word in text(given, "prompt").split())
        return _with(tool, given.get("url") or next((each for each in words if "://" in each), ""))
    if kind == "agent":
        return _with(tool, text(given, "agent_name"))
    return tool.replace(
        paths=translation.absolute(cwd, [given.get("file_path")] * (kind in ("read", "edit"))),
        original=table(response, "returnDisplay").get("originalContent"),
    )


def own_arguments(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in arguments.items() if key != _ADDED.get(tool.kind)}


def _with(tool: Tool, value: object) -> Tool:
    return tool.replace(input={**tool.input, _ADDED[tool.kind]: value})


def _shell(tool: Tool, said: str, cwd: str) -> Tool:
    """A command that ran to its end reads `Output: ...`, and then `Exit Code: 3` if it failed."""
    said = said.removeprefix("<untrusted_context>\n")
    lines = [line for line in said[-1000:].split("\n") if not line.startswith(_SHELL_TRAILERS)]
    folder = text(tool.input, "dir_path")
    return tool.replace(
        command=text(tool.input, "command"),
        folder=folder and os.path.normpath(os.path.join(cwd, folder)),
        output=said.removeprefix("Output: "),
        failed=tool.failed or "".join(lines[-1:]).startswith(("Exit Code: ", "Signal: ")),
        unfinished=not said.startswith("Output: "),
        ran=not tool.failed,
    )


def _search(tool: Tool, cwd: str) -> Tool:
    given = tool.input
    return _with(tool, not given.get("case_sensitive")).replace(
        paths=translation.absolute(cwd, [text(given, "dir_path") or cwd]),
        glob=text(given, "include_pattern"),
        shows_content=not given.get("names_only"),
    )


def _many_files(tool: Tool, cwd: str) -> Tool:
    """It prints whole files, as a search for the empty pattern would."""
    named, patterns = [], []
    for each in _texts(tool.input.get("include")):
        if os.path.exists(os.path.join(cwd, each)):
            named.append(each)
        else:
            patterns.append(each)
    globs = [*patterns, *(f"!{each}" for each in _texts(tool.input.get("exclude")))]
    if patterns:  # they would narrow the named folders too
        globs[:0] = (f"{each.rstrip('/')}/**" for each in named)
    return tool.replace(
        paths=translation.absolute(cwd, [*named, cwd if patterns else ""]),
        glob=" ".join(each.removeprefix("./").replace(" ", "?") for each in globs),
    )


def _texts(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
