"""Putting our entries into a settings document, and taking only those out again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from donegate.clients.jsontext import Document, Place
from donegate.clients.wiring import Rules

Group = tuple[str, dict[str, Any]]  # an event, and one matcher group for it

_PROGRAM = r"(?:[\w./~:-]*/)?donegate(?:\.cmd)?|'(?:[^']|'\\'')*/donegate(?:\.(?i:cmd))?'"
_OUR_COMMAND = re.compile(rf"(?:{_PROGRAM}) +hook(?: [\w =-]*)?(?:; exit 0)?")


@dataclass
class Receipt:
    """What the document itself cannot tell about an install."""

    rules: dict[str, list[str]] = field(default_factory=dict)  # ours, under their dotted keys
    were_empty: list[list[str]] = field(default_factory=list)  # the user's, so they stay
    blank: str | None = None  # the text of a file that was there, but held no JSON


def is_ours(handler: object) -> bool:
    command = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(command, str) and _OUR_COMMAND.fullmatch(command.strip()) is not None


def our_handlers(document: Document) -> list[tuple[str, int, str, int]]:
    """The place of each under `hooks`."""
    events = document.get("hooks")
    return [
        (event, group, "hooks", index)
        for event in (events if isinstance(events, dict) else ())
        for group, _ in enumerate(entries(document, "hooks", event))
        for index, handler in enumerate(entries(document, "hooks", event, group, "hooks"))
        if is_ours(handler)
    ]


def apply(
    document: Document, groups: Sequence[Group], rules: Rules, receipt: Receipt | None
) -> Receipt:
    """Make `groups` and `rules` our only entries. `receipt` is None where we have none yet."""
    first_time = receipt is None
    receipt = receipt or Receipt(were_empty=list(_empty_places(document.value, [])))
    emptied = _set_hooks(document, groups)
    ours = {}
    for key in dict.fromkeys([*receipt.rules, *map(".".join, rules)]):
        place = tuple(key.split("."))
        wanted, old = rules.get(place, ()), receipt.rules.get(key, ())
        ours[key] = _set_rules(document, place, wanted, old, first_time)
        emptied.append(place)
    for touched in emptied:
        for around in (touched[:length] for length in range(len(touched), 0, -1)):
            if document.get(*around) in ([], {}) and list(around) not in receipt.were_empty:
                document.remove(around)
    return replace(receipt, rules=ours)


def _set_hooks(document: Document, groups: Sequence[Group]) -> list[Place]:
    """Returns the lists that lost an entry."""
    missing = list(groups)
    touched: list[Place] = []
    for event, index, *handler in reversed(our_handlers(document)):
        group = document.get("hooks", event, index)
        if (event, group) in missing:
            missing.remove((event, group))
        else:
            shared = len(group["hooks"]) > 1
            document.remove(["hooks", event, index, *(handler if shared else ())])
            touched.append(("hooks", event))
    for event, group in missing:
        document.insert(("hooks", event), [group])
    return touched


def _set_rules(
    document: Document, place: Place, wanted: Sequence[str], old: Sequence[str], first_time: bool
) -> list[str]:
    """Returns the rules that are ours now.

    A first install adds a copy even of a rule that the user has, and one copy is all that is
    ever taken out, so the user's survives an uninstall on any machine. Ours go first, as one
    run, because a `!` rule lifts the rules before it and must not lift the user's.
    """
    present = entries(document, *place)
    if not first_time and set(old) <= set(wanted) and all(rule in present for rule in wanted):
        return list(old)
    for rule in old:
        if rule in (present := entries(document, *place)):
            document.remove([*place, present.index(rule)])
    if wanted:
        document.insert(place, wanted, first=True)
    return list(wanted)


def entries(document: Document, *place: str | int) -> list[Any]:
    value = document.get(*place)
    return value if isinstance(value, list) else []


def _empty_places(value: object, place: list[str]) -> Iterator[list[str]]:
    if value in ([], {}):
        yield place
    elif isinstance(value, dict):
        for key, child in value.items():
            yield from _empty_places(child, [*place, key])
