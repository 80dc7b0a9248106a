"""Edits that loosen `donegate.toml`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence

from donegate import config
from donegate.config import Check, Config, parse
from donegate.errors import ConfigError
from donegate.tree.content import Diff
from donegate.weakening.definitions import Effect, commands
from donegate.weakening.definitions.reach import Reach

_PROOFS = ("off", "auto", "required")


def loosenings(
    diff: Diff, checks: Sequence[Check], reach: Callable[[Check], Reach]
) -> Iterator[tuple[str, object]]:
    """What the file now does, and anything else that a judgment is bound to.

    `checks` are those in force, which a repository with no config takes from a script.
    """
    before, after = diff.old_text(config.FILE_NAME), diff.new_text(config.FILE_NAME)
    if after is None:
        yield "was removed", None
        return
    try:
        old = _build(before) if before is not None else None
    except ConfigError:
        return  # a repair
    try:
        new = _build(after)
    except ConfigError as error:
        yield f"can no longer be read ({error})", None
        return
    yield from ((what, None) for what in (_loosened_keys(old, new) if old else ()))
    enabled = [check for check in new.check if check.enabled]
    for check in old.check if old else checks:
        if check.enabled and not any(_covers(each, check, reach) for each in enabled):
            heir = next((each for each in enabled if each.name == check.name), None)
            if heir is None:
                yield f"no longer runs the check `{check.name}`", None
            elif heir.run != check.run:
                yield f"has `{heir.run[:120]}` in place of `{check.run[:120]}`", heir
            else:
                yield f"narrows the paths, folder or results of the check `{check.name}`", heir


def _build(text: str) -> Config:
    return config.build(parse.tables(text.encode()))


def _covers(new: Check, old: Check, reach: Callable[[Check], Reach]) -> bool:
    if new.cwd != old.cwd or new.affected > old.affected or (old.junit and not new.junit):
        return False
    if new.paths and (not old.paths or _is_narrower(new.paths, old.paths)):
        return False
    altered = () if new.run == old.run else commands.compare(reach(old), reach(new))
    # Nothing is run here, so a step may be added, but none changed in a way that we cannot read.
    return all(each.effect == Effect.ADDED for each in altered)


def _is_narrower(new: Sequence[str], old: Sequence[str]) -> bool:
    """A pattern with `!` takes paths out."""
    return any((pattern in old) != pattern.startswith("!") for pattern in {*old} ^ {*new})


def _loosened_keys(old: Config, new: Config) -> Iterator[str]:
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
