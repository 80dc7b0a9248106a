"""Finds what became of each old test, across the whole change."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain

from donegate.weakening.edits.following import spell
from donegate.weakening.edits.grading import ASSERTION_WORD, called
from donegate.weakening.edits.interface import Interface, LazyInterface
from donegate.weakening.edits.suite import Suite, Test
from donegate.weakening.outline.units import Tokens, Unit, is_literal

_ALIKE = 0.7  # the share of an old test's facts from which a new one counts as its successor


def successors(old: Suite, new: Suite, interface: LazyInterface) -> dict[Test, Test]:
    found: dict[Test, Test] = {}
    for path, tests in old.tests_in.items():
        found |= _match(tests, new.tests_in.get(path, ()), lambda test: test.key)

    def body(test: Test) -> int:
        return hash(tuple(spell(unit.tokens, interface()).tokens for unit in test.own))

    keys: tuple[Callable[[Test], Hashable], ...] = (
        lambda test: (test.name, body(test)),
        lambda test: test.key[1:],
        body,
        lambda test: (test.path, test.name, test.is_doctest),
    )
    left, spare = _unmatched(old.tests, new.tests, found)
    for key in keys:
        if left and spare:
            found |= (matched := _match(left, spare, key))
            left, spare = _unmatched(left, spare, matched)
    if left and spare:
        found |= _match_alike(left, spare, interface())
    return found


def _unmatched(
    old: Iterable[Test], new: Iterable[Test], matched: dict[Test, Test]
) -> tuple[list[Test], list[Test]]:
    taken = set(matched.values())
    return [test for test in old if test not in matched], [t for t in new if t not in taken]


def _match(
    old: Sequence[Test], new: Sequence[Test], key: Callable[[Test], Hashable]
) -> dict[Test, Test]:
    spare = defaultdict(list)
    for test in reversed(new):
        spare[key(test)].append(test)
    return {test: candidates.pop() for test in old if (candidates := spare.get(key(test)))}


def _match_alike(
    old: Sequence[Test], new: Sequence[Test], interface: Interface
) -> dict[Test, Test]:
    holders: dict[str, list[int]] = defaultdict(list)
    for at, test in enumerate(new):
        for fact in facts(test.own, interface):
            holders[fact].append(at)
    found, taken = {}, set[int]()
    for test in old:
        wanted = facts(test.own, interface)
        least = _ALIKE * len(wanted)
        if len(known := [holders[fact] for fact in wanted if fact in holders]) < least:
            continue
        shares = Counter(chain.from_iterable(known))
        if alike := [(-n, at) for at, n in shares.items() if n >= least and at not in taken]:
            _, best = min(alike)
            found[test] = new[best]
            taken.add(best)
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
