"""Can a group's matcher, and a handler's `if`, ever select anything?"""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator, Sequence

from donegate.clients.claude import reference
from donegate.clients.claude.lint.handler import Handler, Spot
from donegate.clients.findings import Finding

_KIND = "dead-matcher"
_LIST_OF_NAMES = re.compile(r"[\w ,|-]+", re.ASCII)  # anything else is a regular expression
_BARE_LIST = re.compile(r"[\w|]+", re.ASCII)
_TOOLS = (*reference.TOOLS, *reference.FORMER_TOOLS)
_OPERATORS = re.compile(r"\[[^\]]*\]|\{[\d,]*\}|\\[wdbS]|\(\?<?[:=!]|[.*+?^$()|]")
_RULE = re.compile(r"([\w*-]+)(?:\((.*)\))?", re.DOTALL)


def check_group(group: Spot) -> Iterator[Finding]:
    spot = group.at("matcher")
    matcher, event = spot.value, spot.event
    if not isinstance(matcher, str) or matcher.strip() in ("", "*", ".*"):
        return
    if event in reference.EVENTS_WITHOUT_MATCHER:
        message = f"{event} ignores matchers, so `{matcher}` filters nothing: the hook always runs."
        fix = "Take it out, and filter inside the command."
        yield spot.finding(_KIND, message, fix, certain=not _selects_all(matcher, event))
        return
    on_tools = event in reference.TOOL_EVENTS
    values = _TOOLS if on_tools else reference.MATCHER_VALUES.get(event, ())
    names = _BARE_LIST if event == "StopFailure" else _LIST_OF_NAMES
    exact = names.fullmatch(matcher) is not None
    if event == "FileChanged" and "*" in matcher:
        message = f"FileChanged watches files by their literal names, and `{matcher}` is none."
        yield spot.finding(_KIND, message, 'List the names, like ".env|.envrc".', certain=False)
    elif event.startswith("Subagent") and all(each in _TOOLS for each in matcher.split("|")):
        message = f"`{matcher}` is tested against the subagent's type, not a tool's name."
        yield spot.finding(_KIND, message, "Name a type, such as Explore, or take it out.")
    if not exact and event != "FileChanged" and _compile(matcher) is None:
        message = f"`{matcher}` is not a valid regular expression, so it never matches."
        yield spot.finding(_KIND, message, _fix(matcher, values, on_tools))
        return
    choices = re.split(r"\s*[|,]\s*", matcher.strip()) if exact else _alternatives(matcher)
    dead = [each for each in choices if values and not _lives(each, exact, values, on_tools)]
    subject = "the tool's name" if on_tools else f"the kind of {event}"
    if dead == choices:
        message = f"`{matcher}` is tested against {subject} alone, and matches none."
        yield spot.finding(_KIND, message, _fix(matcher, values, on_tools))
    elif meant := [each for each in dead if re.search(r"[(:]|^mcp__", each)]:
        message = f"The part `{meant[0]}` is tested against {subject} alone, and matches none."
        yield spot.finding(_KIND, message, _fix(meant[0], values, on_tools))
    elif on_tools and all(each in reference.FORMER_TOOLS for each in choices):
        message = f"Current versions have no tool `{matcher}`."
        yield spot.finding(_KIND, message, "Name the tool that replaced it.", certain=False)


def check_condition(handler: Handler) -> Iterator[Finding]:
    spot = handler.spot.at("if")
    if not isinstance(rule := spot.value, str) or handler.event not in reference.EVENTS:
        return
    parsed = _RULE.fullmatch(rule.strip())
    if handler.event not in reference.TOOL_EVENTS:
        message = f"`if` works only on tool events. On {handler.event} this handler never runs."
        yield spot.finding(_KIND, message, "Take `if` out, and filter inside the command.")
    elif parsed is None or re.search(r"\)\s*(?:[|&,]+|or|and)\s*[A-Z]\w+\(", rule):
        message = f"`if` takes exactly one permission rule, which `{rule}` is not."
        yield spot.finding(_KIND, message, 'Write one handler for each rule, like "Bash(git *)".')
    elif (
        parsed[1] == "Bash"
        and _LIST_OF_NAMES.fullmatch(handler.matcher)
        and not re.search(r"\b(Bash|Monitor)\b", handler.matcher)
    ):
        message = f"`{rule}` is about Bash, which the matcher `{handler.matcher}` leaves out."
        yield spot.finding(_KIND, message, "Add Bash to the matcher.")


def _selects_all(matcher: str, event: str) -> bool:
    """Its author wanted no filter, so no harm is done."""
    return matcher.lower() in (event.lower(), "all", "always", "**", ".+", "^.*$")


def _compile(pattern: str) -> re.Pattern[str] | None:
    """Python's syntax stands in for JavaScript's, but for inline flags and named groups."""
    if re.search(r"\(\?[a-z]+\)", pattern):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(re.sub(r"\(\?<\w+>", "(", pattern))
    except (re.error, RecursionError, OverflowError):
        return None


def _alternatives(pattern: str) -> list[str]:
    found, depth = [""], 0
    for token in re.findall(r"\\.|\[[^\]]*\]|.", pattern, re.DOTALL):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            found.append("")
        else:
            found[-1] += token
    return found


def _lives(choice: str, exact: bool, values: Sequence[str], on_tools: bool) -> bool:
    if exact:
        return choice in values or (on_tools and bool(re.fullmatch(r"mcp__.+__.+", choice)))
    pattern = _compile(choice)
    if pattern is None or any(map(pattern.search, values)):
        return True
    # The names of MCP tools are unknown here, so whatever could be part of one is alive.
    letters = _OPERATORS.sub("", choice).replace("\\-", "-")
    if not on_tools or not re.fullmatch(r"[\w-]*", letters):
        return False
    miscased = any(re.fullmatch(pattern.pattern, tool, re.IGNORECASE) for tool in values)
    return "__" in letters or not (letters[:1].isupper() or miscased or choice.startswith("^"))


def _fix(matcher: str, values: Sequence[str], on_tools: bool) -> str:
    if not on_tools:
        return f"Use one of {', '.join(values)}." if values else "Use `*` to match everything."
    if matcher.startswith("mcp__"):
        return f"For all of a server's tools, write `mcp__{matcher.split('__')[1]}__.*`."
    names = {tool.lower(): tool for tool in reference.TOOLS}
    first = re.split(r"\W", matcher)[0]
    if (tool := names.get(first.lower())) and tool != first:
        return f"Names are case-sensitive: write `{tool}`."
    example = f"{tool}(...)" if tool else "Bash(git commit *)"
    return f'Match `{tool or "Bash"}`, say, and filter in the handler with "if": "{example}".'
