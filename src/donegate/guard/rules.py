"""`[[rule]]` entries, written as a client's permission rules are: `Tool` or `Tool(specifier)`."""

from __future__ import annotations

import os

from donegate import protected
from donegate.globs import name_matches, path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from donegate.config import Rule
    from donegate.events import Tool
    from donegate.guard.policy import Policy
    from donegate.shell import Script

# A rule on one of these names covers every tool of the kind.
_KINDS = {"Bash": ("shell",), "Read": ("read", "search"), "Edit": ("edit",), "Agent": ("agent",)}
_MAIN_ARGUMENTS = ("subagent_type", "skill", "url", "query", "pattern", "name")


def check_call(tool: Tool, policy: Policy) -> None:
    for rule in policy.config.rule:
        if rule.action != "rewrite" and _matches(rule, tool, policy):
            _object(rule, policy)


def check_path(tool_name: str, path: str, policy: Policy) -> None:
    """`Read(...)` and `Edit(...)` also hold for the files that a shell command reads or writes."""
    for rule in policy.config.rule:
        name, specifier = _parts(rule)
        applies = name == tool_name and specifier and rule.action != "rewrite"
        if applies and _path_matches(specifier, path, policy):
            _object(rule, policy)


def rewrite(tool: Tool, policy: Policy) -> Tool:
    """The call after every rewrite, in the file's order. The same object if none applies."""
    result = tool
    for rule in policy.config.rule:
        if rule.action != "rewrite" or not _matches(rule, result, policy):
            continue
        if tool.kind == "shell":
            from donegate.guard.commandrules import matching_spans

            line = result.command
            for start, end in reversed(matching_spans(_parts(rule)[1], _script(result))):
                line = line[:start] + _replaced(line[start:end], rule) + line[end:]
            result = result.replace(command=line)
        else:
            # An edit's old text has to stay as the file has it.
            arguments = {
                key: _replaced(value, rule)
                if isinstance(value, str) and key[:3] != "old"
                else value
                for key, value in result.input.items()
            }
            paths = tuple(_replaced(path, rule) for path in result.paths)
            result = result.replace(input=arguments, paths=paths, glob=_replaced(result.glob, rule))
    return tool if result == tool else result


def _object(rule: Rule, policy: Policy) -> None:
    if rule.action == "deny":
        advice = rule.reason or "Do it another way, or ask the person."
        policy.object("block", f"donegate: the rule {rule.match} refuses this. {advice}")
    else:
        reason = f"donegate: the rule {rule.match} needs the person's approval. {rule.reason}"
        policy.object("ask", reason.rstrip())


def _parts(rule: Rule) -> tuple[str, str]:
    name, _, rest = rule.match.strip().partition("(")
    return name, "" if rest == "*)" else rest.removesuffix(")")


def _script(tool: Tool) -> Script:
    from donegate.shell import parse

    return parse(tool.command)


def _matches(rule: Rule, tool: Tool, policy: Policy) -> bool:
    name, specifier = _parts(rule)
    whole_server = name.startswith("mcp__") and tool.name.startswith(f"{name}__")
    if not (whole_server or name_matches(name, tool.name) or tool.kind in _KINDS.get(name, ())):
        return False
    if not specifier:
        return True
    if tool.kind == "shell":
        from donegate.guard.commandrules import matching_spans

        return bool(matching_spans(specifier, _script(tool)))
    if tool.kind in ("read", "edit", "search"):
        return any(_path_matches(specifier, path, policy) for path in tool.paths)
    key, colon, pattern = specifier.partition(":")
    if key == "domain":
        from urllib.parse import urlsplit

        try:
            host = urlsplit(str(tool.input.get("url", ""))).hostname or ""
        except ValueError:
            return False
        return name_matches(pattern.lower(), host.rstrip("."))
    if colon and key in tool.input:
        return name_matches(pattern.lower(), str(tool.input[key]).lower())
    return any(name_matches(specifier, value) for value in _main_values(tool))


def _main_values(tool: Tool) -> Iterator[str]:
    return (str(tool.input[key]) for key in _MAIN_ARGUMENTS if key in tool.input)


def _path_matches(specifier: str, path: str, policy: Policy) -> bool:
    """`//x` is absolute and `~/x` is in the home folder. Any other starts at the repository."""
    anchor, pattern = policy.root or policy.event.cwd, specifier
    if specifier.startswith("//"):
        anchor, pattern = "", specifier[1:]
    elif specifier.startswith("~/"):
        anchor, pattern = os.path.expanduser("~"), specifier[1:]
    return any(
        spelling.startswith(anchor + os.sep * bool(anchor))
        and path_matches([pattern], protected.relative(spelling, anchor).lstrip("/"))
        for spelling in policy.spellings(path)
    )


def _replaced(text: str, rule: Rule) -> str:
    """Whole words only, and never twice: `--force` is not in `--force-with-lease`."""
    old, new = rule.replace_text, rule.with_text
    pieces: list[str] = []
    at = done = 0
    while (at := text.find(old, at)) >= 0:
        end = at + len(old)
        inside_word = _joins(text[at - 1 : at], old[0]) or _joins(old[-1], text[end : end + 1])
        already = old in new and text.startswith(new, max(at - new.find(old), 0))
        if not (inside_word or already):
            pieces += (text[done:at], new)
            done = end
        at = end
    return "".join([*pieces, text[done:]])


def _joins(left: str, right: str) -> bool:
    return all(each.isalnum() or each in ("-", "_") for each in (left, right))
