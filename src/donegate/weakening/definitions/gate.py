"""Edits that loosen the gate itself: to `donegate.toml`, and to the hooks that start it."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Callable, Iterator, Sequence

from donegate import config
from donegate.config import Check, Config, parse
from donegate.errors import ConfigError
from donegate.tree.content import Change, Diff
from donegate.weakening.definitions import Effect, commands
from donegate.weakening.definitions.reach import Reach

_PROOFS = ("off", "auto", "required")


def config_loosenings(
    diff: Diff, checks: Sequence[Check], reach: Callable[[Check], Reach]
) -> Iterator[str]:
    """`checks` are those in force, which a repository with no config takes from a script."""
    before, after = diff.old_text(config.FILE_NAME), diff.new_text(config.FILE_NAME)
    if after is None:
        yield "was removed"
        return
    try:
        old = _build(before) if before is not None else None
    except ConfigError:
        return  # a repair
    try:
        new = _build(after)
    except ConfigError as error:
        yield f"can no longer be read ({error})"
        return
    if old:
        yield from _gate(old, new)
    enabled = [check for check in new.check if check.enabled]
    for check in old.check if old else checks:
        if check.enabled and not any(_covers(each, check, reach) for each in enabled):
            heir = next((each for each in enabled if each.name == check.name), None)
            if heir is None:
                yield f"no longer runs the check `{check.name}`"
            elif heir.run != check.run:
                yield f"has `{heir.run[:120]}` in place of `{check.run[:120]}`"
            else:
                yield f"narrows the paths, folder or results of the check `{check.name}`"


def _build(text: str) -> Config:
    return config.build(parse.tables(text.encode()))


def _covers(new: Check, old: Check, reach: Callable[[Check], Reach]) -> bool:
    if new.cwd != old.cwd or new.affected > old.affected or (old.junit and not new.junit):
        return False
    if new.paths and (not old.paths or _is_narrower(new.paths, old.paths)):
        return False
    altered = () if new.run == old.run else commands.compare(reach(old), reach(new))
    return all(each.effect == Effect.EDITED for each in altered)


def _is_narrower(new: Sequence[str], old: Sequence[str]) -> bool:
    """A pattern with `!` takes paths out."""
    return any((pattern in old) != pattern.startswith("!") for pattern in {*old} ^ {*new})


def _gate(old: Config, new: Config) -> Iterator[str]:
    was, now = old.gate, new.gate
    loosened = {
        "gate.mode": was.mode == "block" != now.mode,
        "gate.proofs": _PROOFS.index(now.proofs) < _PROOFS.index(was.proofs),
        "gate.proofs_for": _is_narrower(now.proofs_for, was.proofs_for),
        "gate.attempts": now.attempts < was.attempts,
        "gate.ignore": _is_narrower(was.ignore, now.ignore),
        "gate.weakening": now.weakening < was.weakening,
        "gate.impact": now.impact < was.impact,
        "guard.enabled": new.guard.enabled < old.guard.enabled,
        "guard.protect_gate": new.guard.protect_gate < old.guard.protect_gate,
        "guard.protect": _is_narrower(new.guard.protect, old.guard.protect),
        "guard.allow": _is_narrower(old.guard.allow, new.guard.allow),
    }
    for name in filter(loosened.get, loosened):
        table, key = name.split(".")
        yield f"sets {name} to {json.dumps(getattr(getattr(new, table), key))}"
    kept = [rule.replace(reason="") for rule in new.rule]
    for rule in old.rule:
        denied = config.Rule(match=rule.match, action="deny")
        if rule.replace(reason="") not in kept and denied not in kept:
            yield f"drops or softens the rule `{rule.match}`"


def hook_loosenings(diff: Diff, changes: Sequence[Change]) -> Iterator[tuple[str, str]]:
    """The path and what happened there. No client's format is assumed beyond JSON or TOML."""
    old = {each: c.path for c in changes for each in _wiring(c.path, diff.old_text(c.path))}
    new = {each: c.path for c in changes for each in _wiring(c.path, diff.new_text(c.path))}
    for (keys, value, limits), path in old.items():
        is_kept = any(
            (keys, _command(value)) == (other, _command(text)) and _is_as_wide(now, limits)
            for other, text, now in new
        )
        if not is_kept and not _turns_off(keys, value):
            yield path, f"changes or drops donegate's entry under {'.'.join(keys) or 'its lines'}"
    for (keys, value, limits), path in new.items():
        if (keys, value, limits) not in old and _turns_off(keys, value):
            yield path, f"sets {'.'.join(keys)} to {value}"


def wiring_of(diff: Diff, path: str) -> object:
    """All that a hook file now says about donegate."""
    return sorted(_wiring(path, diff.new_text(path)))


_Limits = tuple[tuple[str, str], ...]  # what stands beside an entry: its matcher, its timeout


def _wiring(path: str, text: str | None) -> Iterator[tuple[tuple[str, ...], str, _Limits]]:
    try:
        if path.endswith((".json", ".toml")):
            load = json.loads if path.endswith(".json") else tomllib.loads
            yield from _entries(load(text or ""), (), ())
        else:
            lines = (line.strip() for line in (text or "").splitlines())
            yield from (
                ((), each, ()) for each in lines if "donegate" in each and each[0] not in "#/"
            )
    except (ValueError, RecursionError):
        return  # a client drops a file that it cannot read, and our hook with it


def _entries(
    value: object, keys: tuple[str, ...], limits: _Limits
) -> Iterator[tuple[tuple[str, ...], str, _Limits]]:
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


def _turns_off(keys: tuple[str, ...], value: str) -> bool:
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
        if "timeout" in name.lower() and before.isdigit() and after.isdigit():
            is_wide = int(after) >= int(before)
        elif name == "matcher":
            matched = [set(each.strip('"').split("|")) for each in (before, after)]
            is_wide = matched[0] <= matched[1] or matched[1] <= {"", "*"}
        else:
            is_wide = before == after
        if not is_wide:
            return False
    return True
