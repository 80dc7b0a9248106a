"""The pieces of a test file, as tokens that layout, comments and type annotations do not change."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from tree_sitter import Node

Role = Literal["test", "support", "import", "ambient"]
Tokens = tuple[str, ...]
Span = tuple[int, int]
Trail = tuple[str, ...]  # the classes, suites or modules around something

BARE_RETURN = "return;"

_CONSTANTS = frozenset(("True", "False", "None", "true", "false", "null", "undefined", "nil"))
_QUOTED = re.compile(r"""([A-Za-z]*)(#*)("{3}|'{3}|["'`])(.*)\3\2""", re.DOTALL)
_ESCAPED_QUOTE = re.compile(r"""\\(["'`])""")


@dataclass(eq=False, slots=True)
class Unit:
    """A test; a `support` or `import` that tests reach by name; or `ambient` code, such as a
    `beforeEach` or an autouse fixture, which bears on every test within its scope."""

    role: Role
    path: str
    line: int
    scope: Trail
    name: str  # in a test's name, `*` stands for what is only known when it runs
    tokens: Tokens
    assertions: Sequence[Span] = ()
    rows: Sequence[Span] = ()  # cases of a table, or subtests
    is_doctest: bool = False
    _names: Tokens | None = field(default=None, init=False)

    @property
    def title(self) -> str:
        return "::".join((*self.scope, self.name))

    @property
    def names(self) -> Tokens:
        """Each once, in order. A string counts too: pytest asks for fixtures that way."""
        if self._names is None:
            words = (token.removeprefix('"') for token in dict.fromkeys(self.tokens))
            self._names = tuple(dict.fromkeys(filter(is_name, words)))
        return self._names

    def parts(self, spans: Iterable[Span]) -> list[Tokens]:
        return [self.tokens[start:end] for start, end in spans]


@dataclass
class Region:
    """Test code within a source file, in bytes. Where there is none yet, its place."""

    key: Trail
    start: int
    end: int


@dataclass
class Outline:
    units: list[Unit] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)


def is_literal(token: str) -> bool:
    return token[0] == '"' or token[0].isdigit() or token in _CONSTANTS


@lru_cache(maxsize=2**12)
def is_name(token: str) -> bool:
    return token.replace("$", "_").isidentifier() and token not in _CONSTANTS


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def arguments_of(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return [each for each in listed.named_children if not each.is_extra] if listed else []


def detached(node: Node) -> Node:
    """A node keeps each child that it was asked for. Those of this copy are freed with it."""
    return node.walk().node or node


def descendants(node: Node) -> Iterator[Node]:
    waiting = [detached(node)]
    while waiting:
        yield (current := waiting.pop())
        waiting.extend(reversed(current.children))


def string_value(node: Node) -> str:
    quoted = _QUOTED.fullmatch(text := text_of(node))
    if not quoted:
        return text
    return _ESCAPED_QUOTE.sub(r"\1", quoted[4]) if "\\" in text else quoted[4]


def imported(path: str, node: Node, scope: Trail, name: str, origin: str) -> Unit:
    """`origin` is reduced to its words, so that a test file can move and keep its imports."""
    words = re.findall(r"[\w$]+", re.sub(r"\.[cm]?[jt]sx?\b", "", origin))
    return Unit("import", path, node.start_point[0] + 1, scope, name, ("import", *words))
