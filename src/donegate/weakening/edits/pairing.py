"""Finds what became of each old test, across the whole change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from donegate.weakening.edits.following import spell
from donegate.weakening.edits.grading import ASSERTION_WORD, called
from donegate.weakening.edits.interface import Interface
from donegate.weakening.edits.suite import Suite, Test
from donegate.weakening.outline.units import Tokens, Unit, is_literal

_ALIKE = 0.7  # the share of an old test's facts from which a new one counts as its successor


def successors(old: Suite, new: Suite, interface: Interface) -> dict[Test, Test]:
    found: dict[Test, Test] = {}

    def match(key: Callable[[Test], Hashable]) -> None:
        taken, spare = set(found.values()), defaultdict(list)
        for test in new.tests.values():
            if test not in taken:
                spare[key(test)].append(test)
        for test in old.tests.values():
            if test not in found and (candidates := spare.get(key(test))):
                found[test] = candidates.pop(0)

    def body(test: Test) -> Hashable:
        return tuple(spell(unit.tokens, interface).tokens for unit in test.own)

    match(lambda test: test.key)
    match(lambda test: (test.first.name, body(test)))
    match(lambda test: test.key[1:])
    match(body)
    match(lambda test: (test.first.path, test.first.name, test.first.is_doctest))
    taken = set(found.values())
    spare = {test: facts(test.own, interface) for test in new.tests.values() if test not in taken}
    for test in old.tests.values():
        if test not in found and spare and (wanted := facts(test.own, interface)):
            best = max(spare, key=lambda each: len(wanted & spare[each]))
            if len(wanted & spare[best]) >= _ALIKE * len(wanted):
                found[test] = best
                del spare[best]
    return found


def facts(units: Iterable[Unit], interface: Interface) -> set[str]:
    """What a test is about, whatever its style: its values, and what it calls."""
    found: set[str] = set()
    for unit in units:
        calls = called(unit.tokens) - interface.renamed
        found.update(name for name in calls if not ASSERTION_WORD.fullmatch(name))
        found.update(values(unit.tokens))
    return found


def values(tokens: Tokens) -> Tokens:
    return tuple(filter(is_literal, tokens))
