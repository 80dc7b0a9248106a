"""Is the file built as the client expects: events, then matcher groups, then handlers?"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from donegate.clients.claude import reference
from donegate.clients.claude.lint.handler import Spot
from donegate.clients.findings import Finding
from donegate.clients.jsontext import Document

_GROUP = '{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}'
_TYPE_NAMES = {
    str: "a string",
    bool: "true or false",
    list: "a list",
    dict: "an object",
    int: "a number",
}
_COMMENT = re.compile(r"[_$/#].*|comments?|description|notes?", re.IGNORECASE)
_DROPS_FILE = " The client silently drops every hook in this file for it."


def events(document: Document) -> Iterator[Spot]:
    if isinstance(hooks := document.get("hooks"), dict):
        for event, value in hooks.items():
            if not (_COMMENT.fullmatch(event) and isinstance(value, str)):
                yield Spot(document, ("hooks", event), event)


def groups(document: Document) -> Iterator[Spot]:
    for event in events(document):
        yield from (group for group in event.items() if isinstance(group.value, dict))


def handlers(group: Spot) -> Iterator[Spot]:
    """Also one that stands in its group's place, so that all its faults show at once."""
    found = group.at("hooks").items() if "hooks" in group.value else [group]
    return (handler for handler in found if isinstance(handler.value, dict))


def check(document: Document) -> list[Finding]:
    found = list(_check_top(document))
    for event in events(document):
        found += _check_event(event)
    for group in groups(document):
        found += _check_group(group)
        for spot in (group, *handlers(group)):
            found += _check_timeout(spot.at("timeout"))
    return list(dict.fromkeys(found))


def _malformed(spot: Spot, message: str, fix: str) -> Finding:
    consequence = _DROPS_FILE if spot.event in reference.STRICT_EVENTS else ""
    return spot.finding("bad-shape", message + consequence, fix)


def _check_top(document: Document) -> Iterator[Finding]:
    for event in (key for key in document.value if key in reference.EVENTS):
        message = f"{event} stands outside `hooks`, where the client does not look for it."
        fix = f'Move it: {{"hooks": {{"{event}": [...]}}}}.'
        yield Spot(document, (event,), event).finding("bad-shape", message, fix)
    if "hooks" not in document.value:
        return
    hooks = Spot(document, ("hooks",))
    if not isinstance(hooks.value, dict):
        message = "`hooks` must be an object whose keys are events."
        named = [each.at("event").value for each in hooks.items()]
        for event in dict.fromkeys(each if isinstance(each, str) else "" for each in named or [""]):
            fix = f'Write {{"{event or "EVENT"}": [{_GROUP}]}}.'
            yield Spot(document, hooks.place, event).finding("bad-shape", message, fix)
    repeats = [Spot(document, ("hooks", key), key) for key in document.repeated_keys(hooks.place)]
    for spot in repeats + [hooks] * ("hooks" in document.repeated_keys(())):
        message = f"`{spot.place[-1]}` is written twice, and only this last one counts."
        yield spot.finding("bad-shape", message, "Merge the two.")
    for key, wanted in reference.SETTING_TYPES.items():
        spot = Spot(document, key.split("."))
        if spot.value is not None and not isinstance(spot.value, wanted):
            message = f"`{key}` must be {_TYPE_NAMES[wanted]}.{_DROPS_FILE}"
            yield spot.finding("bad-setting", message, "Mend it, or take it out.")


def _check_event(event: Spot) -> Iterator[Finding]:
    if event.event not in reference.EVENTS:
        known = {name.lower(): name for name in reference.EVENTS}
        near = difflib.get_close_matches(re.sub(r"\W|_", "", event.event.lower()), known, 1, 0.75)
        usual = "an event such as PreToolUse, PostToolUse, UserPromptSubmit, SessionStart or Stop"
        fix = f"Use {known[near[0]] if near else usual}."
        yield event.finding("unknown-event", f"There is no event `{event.event}`.", fix)
    if not isinstance(event.value, list):
        yield _malformed(event, "An event takes a list of matcher groups.", f"Write [{_GROUP}].")
        return
    for group in event.items():
        if not isinstance(group.value, dict):
            yield _malformed(group, "A matcher group must be an object.", f"Write {_GROUP}.")


def _check_group(group: Spot) -> Iterator[Finding]:
    if not isinstance(group.value.get("matcher", ""), str):
        fix = 'Write it like "Edit|Write", or leave it out.'
        yield _malformed(group.at("matcher"), "`matcher` must be a string.", fix)
    if not isinstance(group.value.get("hooks"), list):
        yield _malformed(group, "Handlers go in the `hooks` list of a group.", f"Write {_GROUP}.")
        return
    for key in ("command", "timeout", "if", "async"):
        if key in group.value:
            message = f"`{key}` is ignored on a matcher group."
            yield group.at(key).finding("bad-shape", message, "Move it into the handler.")
    for handler in group.at("hooks").items():
        yield from _check_handler(handler)


def _check_handler(handler: Spot) -> Iterator[Finding]:
    fields = handler.value
    if not isinstance(fields, dict):
        fix = 'Write {"type": "command", "command": "..."}.'
        yield _malformed(handler, "A handler must be an object.", fix)
        return
    kind = str(fields.get("type"))
    if kind not in reference.HANDLER_TYPES:
        message = f"There is no handler type `{kind}`." if "type" in fields else "It has no `type`."
        fix = f"Set `type` to one of {', '.join(reference.HANDLER_TYPES)}."
        yield _malformed(handler.at("type"), message, fix)
    if kind in reference.UNSUPPORTED_TYPES.get(handler.event, ()):
        message = f"{handler.event} does not run `{kind}` handlers."
        yield handler.at("type").finding("bad-shape", message, "Use a `command` handler.")
    for key in reference.HANDLER_TYPES.get(kind, ()):
        if key not in fields:
            yield _malformed(handler, f"A `{kind}` handler needs `{key}`.", f"Add `{key}`.")
    for key in fields:
        yield from _check_field(handler.at(key), key)
    command = fields.get("command")
    if "args" in fields and isinstance(command, str) and re.match(r"[\w.-]+\s+\S", command):
        message = "With `args` there is no shell, so all of `command` is taken as a program's name."
        yield handler.finding("bad-shape", message, "Move the other words into `args`.")


def _check_field(field: Spot, key: str) -> Iterator[Finding]:
    value, wanted = field.value, reference.HANDLER_FIELDS.get(key)
    if key == "timeout":
        if type(value) not in (int, float) or value <= 0:
            yield _malformed(field, "`timeout` must be a number above 0.", "Give it in seconds.")
    elif key == "matcher":
        message = "`matcher` is ignored on a handler."
        yield field.finding("bad-shape", message, "Move it to the group, beside `hooks`.")
    elif wanted is None:
        if not _COMMENT.fullmatch(key) and key not in ("name", "id", *reference.COPILOT_FIELDS):
            message = f"The client ignores `{key}`."
            yield field.finding("unknown-field", message, "Take it out.", certain=False)
    elif not isinstance(value, wanted):
        yield _malformed(field, f"`{key}` must be {_TYPE_NAMES[wanted]}.", "Mend it.")
    elif key == "shell" and value not in ("bash", "powershell"):
        yield _malformed(field, f"There is no shell `{value}`.", "Use bash or powershell.")


def _check_timeout(timeout: Spot) -> Iterator[Finding]:
    """Long waits that are meant, such as 1800 or 3600, are whole minutes and no round thousands."""
    value = timeout.value
    if type(value) not in (int, float) or not 1000 <= value < 1e15:
        return
    if value % 1000 == 0 or value % 60 or value > 86400:
        span = f"{value / 3600:.1f} hours" if value >= 7200 else f"{value / 60:.0f} minutes"
        message = f"Timeouts are in seconds, so {value} is {span}."
        yield timeout.finding("timeout-unit", message, f"Write {value / 1000:g}.")
