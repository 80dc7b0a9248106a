"""How far an edit took a test from what it used to demand."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import pairwise

from donegate.weakening.edits.following import ANY_NAME, OPERATORS, closing, spell
from donegate.weakening.edits.interface import Interface, LazyInterface
from donegate.weakening.outline.units import BARE_RETURN, Span, Tokens, Unit, is_literal, is_name

Units = Sequence[Unit]

SKIPS = frozenset(
    "skip skipif skipIf skipUnless skipTest SkipTest importorskip xfail expectedFailure __test__ "
    "xit xtest xdescribe todo runIf fails failing Skip Skipf SkipNow +build ignore no_run "
    "cfg".split()
)
_ANY_VARIABLE = "_"
_KEYWORDS = OPERATORS | {"for", "while", "return", "function", "func", "fn", "async", "await"}
ASSERTION_WORD = re.compile(r"assert\w*|expect|to[A-Z]\w*|self|ok")
_SWALLOWS = frozenset("except catch suppress recover catch_unwind should_panic".split())
_MOCKS = frozenset("patch setattr Mock MagicMock mock doMock spyOn stub mockImplementation".split())


class Grade(IntEnum):
    SAME = 0  # but for layout, or with more assertions or cases
    FOLLOWS = 1  # but for a rename, a move or a new signature in the code under test
    REWORKED = 2  # it gets there in another way, with the same values and assertions
    CHANGED = 3


def grade(old: Units, new: Units, read_interface: LazyInterface) -> tuple[Grade, str]:
    """The grade, and for `CHANGED` the reason."""
    if _only_grew(old, new):
        return Grade.SAME, ""
    interface = read_interface()
    if _stands_in(old, new, interface):
        return Grade.CHANGED, "replaces the code under test"
    old = _less_removed_features(old, new, interface)
    if _follows(old, new, interface):
        return Grade.FOLLOWS, ""
    reason = _evasion(old, new) or _lost_demand(old, new, interface)
    return (Grade.CHANGED if reason else Grade.REWORKED), reason


def count(units: Units, wanted: frozenset[str]) -> int:
    own = (unit.tokens for unit in units if unit.role != "import")
    return sum(tokens.count(word) for tokens in own for word in wanted.intersection(tokens))


def uses_removed_feature(tokens: Tokens, interface: Interface) -> bool:
    return _names_removed(tokens, interface) and any(
        (token in interface.removed and (before in (".", "::") or after in ("(", ".", "::", "{")))
        or (token in interface.removed_members and (before in (".", "::") or after in ("=", ":")))
        for before, token, after in _with_neighbours(tokens)
    )


def is_gutted(old: Units, new: Units) -> bool:
    """It asserted something and now asserts nothing, not even through a new helper."""
    fresh = {name for unit in new for name in called(unit.tokens)} - {"print"}
    fresh -= {name for unit in old for name in unit.names}
    calls_more = not all(map(ASSERTION_WORD.fullmatch, fresh))
    return any(map(_asserts, old)) and not any(map(_asserts, new)) and not calls_more


def called(tokens: Tokens) -> set[str]:
    return {a for a, b in pairwise(tokens) if b == "(" and is_name(a)} - _KEYWORDS


def _names_removed(tokens: Tokens, interface: Interface) -> bool:
    gone = (interface.removed, interface.removed_members)
    return any(names and not names.isdisjoint(tokens) for names in gone)


def _asserts(unit: Unit) -> bool:
    depth, end = 0, len(unit.tokens)
    for at, token in enumerate(unit.tokens):
        depth += (token == "{") - (token == "}")
        if token == BARE_RETURN and depth == 1 and "if" not in unit.tokens[max(at - 12, 0) : at]:
            end = min(end, at)
    return any(
        is_name(token) and not ASSERTION_WORD.fullmatch(token)
        for part in unit.parts(span for span in unit.assertions if span[0] < end)
        if part[-2:] != ("or", "True")
        for token in part
    )


def _only_grew(old: Units, new: Units) -> bool:
    if [(u.role, u.name, u.tokens) for u in old] == [(u.role, u.name, u.tokens) for u in new]:
        return True
    spare = list(new)
    for before in old:
        alike = (each for each in spare if each.role == before.role)
        alike = (each for each in alike if each.role == "test" or each.name == before.name)
        if not (after := next((each for each in alike if _grew(before, each)), None)):
            return False
        spare.remove(after)
    names = {name for unit in old if unit.role != "import" for name in unit.names}
    return not any(unit.role == "ambient" or unit.name in names for unit in spare)


def _grew(old: Unit, new: Unit) -> bool:
    if old.tokens == new.tokens:
        return True
    known = set(old.parts((*old.assertions, *old.rows)))
    spans = (*new.assertions, *new.rows)
    rest = _without(new, [span for span in spans if new.tokens[slice(*span)] not in known]).tokens
    if not known.issubset(new.parts(spans)):
        return False
    is_appended = old.role == "test" and rest[: len(old.tokens) - 1] == old.tokens[:-1]
    return rest == old.tokens or (is_appended and old.tokens[-1:] == ("}",) == rest[-1:])


def _without(unit: Unit, spans: Iterable[Span]) -> Unit:
    dropped = {at for start, end in spans for at in range(start, end)}
    if not dropped:
        return unit
    places = [0]
    for at in range(len(unit.tokens)):
        places.append(places[-1] + (at not in dropped))

    def moved(spans: Iterable[Span]) -> list[Span]:
        return [(places[start], places[end]) for start, end in spans if start not in dropped]

    tokens = tuple(token for at, token in enumerate(unit.tokens) if at not in dropped)
    return replace(unit, tokens=tokens, assertions=moved(unit.assertions), rows=moved(unit.rows))


def _less_removed_features(old: Units, new: Units, interface: Interface) -> Units:
    def lapsed(unit: Unit) -> Iterator[Span]:
        for span in (*unit.assertions, *unit.rows):
            part = unit.tokens[slice(*span)]
            if uses_removed_feature(part, interface) and spell(part, interface).tokens not in kept:
                yield span

    if not any(_names_removed(unit.tokens, interface) for unit in old):
        return old
    parts = (part for unit in new for part in unit.parts((*unit.assertions, *unit.rows)))
    kept = {spell(part, interface).tokens for part in parts}
    return [_without(unit, lapsed(unit)) for unit in old]


def _stands_in(old: Units, new: Units, interface: Interface) -> bool:
    """The tests now define a name of the source for themselves."""
    before, after = ({u.name for u in units if u.role == "support"} for units in (old, new))
    borrowed = {unit.name for unit in old if unit.role == "import"}
    defined = interface.defined & (after - before)
    return any(name in borrowed or name in interface.renamed for name in defined)


def _follows(old: Units, new: Units, interface: Interface) -> bool:
    before, after = ([unit for unit in units if unit.role != "import"] for units in (old, new))
    origins = {unit.name: unit.tokens for unit in old if unit.role == "import"}
    redirected = any(
        origins[unit.name] != unit.tokens
        and interface.went.isdisjoint(origins[unit.name])
        and interface.moved.isdisjoint(origins[unit.name])
        for unit in new
        if unit.role == "import" and unit.name in origins
    )
    return (
        not redirected
        and len(before) == len(after)
        and all(
            was.tokens == now.tokens
            or spell(was.tokens, interface).is_followed_by(spell(now.tokens, interface), interface)
            for was, now in zip(before, after, strict=True)
        )
    )


def _evasion(old: Units, new: Units) -> str:
    if count(new, _SWALLOWS) > count(old, _SWALLOWS):
        return "swallows an exception"
    if sum(map(_mocks, new)) > sum(map(_mocks, old)):
        return "mocks something"
    if sum(map(_ways_around, new)) > sum(map(_ways_around, old)):
        return "can pass without reaching its assertions"
    return ""


def _mocks(unit: Unit) -> int:
    if _MOCKS.isdisjoint(unit.tokens):
        return 0
    return sum(token in _MOCKS and after in "(." for token, after in pairwise(unit.tokens))


def _ways_around(unit: Unit) -> int:
    """Its early exits, and the conditions that stand over an assertion."""
    tokens = unit.tokens
    found = tokens.count(BARE_RETURN) + tokens.count("continue")
    for at, token in enumerate(tokens) if "if" in tokens else ():
        if token == "if" and "{" in tokens[at:]:
            end = closing(tokens, tokens.index("{", at))
            found += any(at < start < end for start, _ in unit.assertions)
    return found


def _lost_demand(old: Units, new: Units, interface: Interface) -> str:
    shared = {name for unit in old for name in unit.names}
    shared &= {name for unit in new for name in unit.names}
    before, after = (
        [
            spell(_less_locals(part, shared), interface)
            for u in units
            for part in u.parts(u.assertions)
        ]
        for units in (old, new)
    )
    exact = {each.tokens for each in after}
    for was in before:
        if was.tokens in exact and not was.calls:
            continue
        if not any(
            _only_adapts(was.tokens, now.tokens) and was.keeps_arguments(now, interface)
            for now in after
        ):
            return "lost an assertion" if len(after) < len(before) else "has a changed expectation"
    values, now_values = _literals(old, interface), _literals(new, interface)
    is_swapped = values - now_values and now_values - values
    return "has changed values" if is_swapped or values.keys() - now_values.keys() else ""


def _less_locals(tokens: Tokens, shared: set[str]) -> Tokens:
    """A variable that only one version has may have been renamed."""
    spelled = list(tokens)
    for at, (before, token, after) in enumerate(_with_neighbours(tokens)):
        is_variable = token[0].islower() and is_name(token) and before != "." and after not in "(!"
        if is_variable and token not in shared and token not in _KEYWORDS:
            spelled[at] = _ANY_VARIABLE
    return tuple(spelled)


def _with_neighbours(tokens: Tokens) -> Iterator[tuple[str, str, str]]:
    return zip((";", *tokens), tokens, (*tokens[1:], ";"), strict=False)


def _only_adapts(old: Tokens, new: Tokens) -> bool:
    """`new` is `old` with a wrapper, a qualifier or a stand-in for a name that went.

    It has no new value or operator.
    """
    at = 0
    for token in new:
        if old[at : at + 1] == (token,) or (old[at : at + 1] == (ANY_NAME,) and is_name(token)):
            at += 1
        elif is_literal(token) or token in OPERATORS:
            return False
    return at == len(old)


def _literals(units: Units, interface: Interface) -> Counter[str]:
    found: Counter[str] = Counter()
    for unit in units:
        if unit.role == "ambient" and unit.tokens[:3] == ("sys", ".", "path"):
            continue
        spelling = spell(unit.tokens, interface)
        passed = (
            each
            for name, values in spelling.calls
            if name not in interface.shrunk
            for each in values.elements()
        )
        found.update(filter(is_literal, (*spelling.tokens, *passed)))
    for value in [each for each in found if each[0] == '"' and each[1:] in interface.files]:
        del found[value]  # where the code is, not what it should do
    return found
