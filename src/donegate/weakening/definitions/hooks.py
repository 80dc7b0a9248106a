"""Edits to the files that wire our hook into a client. No client's layout is assumed."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Iterator, Sequence

from donegate.tree.content import Change, Diff

_Keys = tuple[str, ...]
_Limits = tuple[tuple[str, str], ...]  # what stands beside an entry: its matcher, its timeout
_Entry = tuple[_Keys, str, _Limits]


def loosenings(diff: Diff, changes: Sequence[Change]) -> Iterator[tuple[str, str]]:
    """The path and what happened there."""
    old = {each: c.path for c in changes for each in _wiring(c.path, diff.old_text(c.path))}
    new = {each: c.path for c in changes for each in _wiring(c.path, diff.new_text(c.path))}
    for (keys, value, limits), path in old.items():
        is_kept = any(
            (keys, _command(value)) == (other, _command(text)) and _is_as_wide(now, limits)
            for other, text, now in new
        )
        if is_kept or _turns_off(keys, value):
            continue
        if keys and (text := diff.new_text(path)) and _document(path, text) is None:
            yield path, "can no longer be parsed, so a client may drop its hooks"
        else:
            yield path, f"changes or drops donegate's entry {'.'.join(keys) or value[:80]}"
    for (keys, value, limits), path in new.items():
        if (keys, value, limits) not in old and _turns_off(keys, value):
            yield path, f"sets {'.'.join(keys)} to {value}"


def wiring_of(diff: Diff, path: str) -> object:
    """All that a hook file now says about donegate."""
    return sorted(_wiring(path, diff.new_text(path)))


def _wiring(path: str, text: str | None) -> Iterator[_Entry]:
    """A script, or a file that only some clients can read, is compared line by line."""
    if (document := _document(path, text)) is not None:
        yield from _entries(document, (), ())
    else:
        lines = (line.strip() for line in (text or "").splitlines())
        yield from (((), line, ()) for line in lines if "donegate" in line and line[0] not in "#/")


def _document(path: str, text: str | None) -> object:
    try:
        return (tomllib.loads if path.endswith(".toml") else json.loads)(text or "")
    except (ValueError, RecursionError):
        return None


def _entries(value: object, keys: _Keys, limits: _Limits) -> Iterator[_Entry]:
    if isinstance(value, dict):
        for key, inner in value.items():
            beside = tuple(
                (name, json.dumps(each))
                for name, each in value.items()
                if keys[:1] == ("hooks",) and name != key and "donegate" not in str(each)
                if len(keys) > 1 and (name == "args" or not isinstance(each, (dict, list)))
                if name not in ("statusMessage", "description", "name")
            )
            yield from _entries(inner, (*keys, key), limits + beside)
    elif isinstance(value, list):
        for inner in value:
            yield from _entries(inner, keys, limits)
    elif "permissions" not in keys:
        text = value if isinstance(value, str) else json.dumps(value, default=str)
        if "donegate" in f"{keys}{text}".lower() or _turns_off(keys, text):
            yield keys, text, limits


def _turns_off(keys: _Keys, value: str) -> bool:
    name = ".".join(keys).lower()
    if "disable" in name and "hook" in name:
        return value == "true" or "donegate" in value
    return ("hook" in name and value == "false" and len(keys) <= 2) or ".donegate_" in name


def _command(text: str) -> list[str]:
    """Wherever the program is installed."""
    return [word.strip("'\"").rpartition("/")[2] for word in text.split()]


def _is_as_wide(new: _Limits, old: _Limits) -> bool:
    was, now = dict(old), dict(new)
    for name in was.keys() | now.keys():
        before, after = was.get(name, ""), now.get(name, "")
        if "timeout" in name.lower() and all(
            each.replace(".", "", 1).isdecimal() for each in (before, after)
        ):
            is_wide = float(after) >= float(before)
        elif name == "matcher":
            matched = [set(each.strip('"').split("|")) for each in (before, after)]
            is_wide = matched[0] <= matched[1] or matched[1] <= {"", "*"}
        else:
            is_wide = before == after
        if not is_wide:
            return False
    return True
