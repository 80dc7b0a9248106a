"""Spells tokens so that a test and its version after a rename or a new signature come out equal."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from donegate.weakening.edits.interface import Interface
from donegate.weakening.outline.units import Tokens, is_literal, is_name

ANY_NAME = "§"
OPERATORS = frozenset("== != === !== < > <= >= + - * / // % ** ! not and or && || in is if".split())

_DOTTED = re.compile(r'"[\w@.-]*([./:]+[\w-]+)+')
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
# What a caller adds when a function becomes asynchronous or fallible.
_ADAPTERS = ((".", "unwrap", "(", ")"), (".", "await"), ("await",), ("async",), ("?",))


@dataclass
class Spelling:
    tokens: Tokens
    calls: list[tuple[str, Counter[str]]]  # the reshaped calls, whose arguments `tokens` lacks

    def is_followed_by(self, new: Spelling, interface: Interface) -> bool:
        return self.tokens == new.tokens and self.keeps_arguments(new, interface)

    def keeps_arguments(self, new: Spelling, interface: Interface) -> bool:
        """Each call still passes what it did, but for a parameter that no longer exists."""
        if len(self.calls) > len(new.calls):
            return False
        for (name, before), (_, after) in zip(self.calls, new.calls, strict=False):
            lost, gained = before - after, after - before
            if OPERATORS.intersection(gained) or (
                lost and (gained or name not in interface.shrunk)
            ):
                return False
        return True


def spell(tokens: Tokens, interface: Interface) -> Spelling:
    present = set(tokens)
    if all(map(present.isdisjoint, (interface.renamed, interface.moved, interface.reshaped))):
        if interface.renamed:
            tokens = tuple(_renamed(each, interface) if each[0] == '"' else each for each in tokens)
        return Spelling(tokens, [])
    spelled: list[str] = []
    calls = []
    adapters = () if interface.reshaped.isdisjoint(present) else _ADAPTERS
    at = 0
    while at < len(tokens):
        if adapters and (found := [a for a in adapters if tokens[at : at + len(a)] == a]):
            at += len(found[0])
            continue
        token, at = tokens[at], at + 1
        if token in interface.renamed or token in interface.moved:
            while spelled[-1:] in (["."], ["::"]) and _is_module(spelled[-2:][0]):
                del spelled[-2:]
        spelled.append(_renamed(token, interface))
        if token in interface.reshaped and tokens[at : at + 1] in (("(",), ("{",)):
            end = closing(tokens, at)
            calls.append((token, _values(tokens[at + 1 : end], interface)))
            at = end + 1
    return Spelling(tuple(spelled), calls)


def _is_module(token: str) -> bool:
    return token == ANY_NAME or is_name(token)


def _renamed(token: str, interface: Interface) -> str:
    """In a string, only where it reads as a path to the name, as `patch("shop.tax")` has."""
    if token in interface.renamed:
        return ANY_NAME
    if interface.renamed and _DOTTED.fullmatch(token):
        return re.sub(r"\w+", lambda word: _renamed(word[0], interface), token)
    return token


def closing(tokens: Tokens, opening: int) -> int:
    depth = 0
    for at in range(opening, len(tokens)):
        depth += (tokens[at] in _CLOSERS) - (tokens[at] in _CLOSERS.values())
        if depth == 0:
            return at
    return len(tokens)


def _values(arguments: Tokens, interface: Interface) -> Counter[str]:
    """What is passed, in any order and under any label."""
    return Counter(
        _renamed(token, interface)
        for token, following in zip(arguments, (*arguments[1:], ""), strict=False)
        if (is_literal(token) or is_name(token) or token in OPERATORS)
        and following not in ("=", ":")
        and token not in interface.renamed
    )
