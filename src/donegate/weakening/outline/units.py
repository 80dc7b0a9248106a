"""The pieces of a test file, as tokens that layout, comments and type annotations do not change."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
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
_COMMENTS = ("comment", "line_comment", "block_comment", "html_comment")
_RETURNS = ("return_statement", "return_expression")
_PARENTHESIZED = "parenthesized_expression"
_OPERATIONS = ("binary_", "unary_", "boolean_", "not_operator")


@dataclass(eq=False)
class Unit:
    """A test; a `support` or `import` that tests reach by name; or `ambient` code, such as a
    `beforeEach` or an autouse fixture, which bears on every test within its scope."""

    role: Role
    path: str
    line: int
    scope: Trail
    name: str  # in a test's name, `*` stands for what is only known when it runs
    tokens: Tokens
    assertions: list[Span] = field(default_factory=list)
    rows: list[Span] = field(default_factory=list)  # cases of a table, or subtests
    is_doctest: bool = False

    @property
    def title(self) -> str:
        return "::".join((*self.scope, self.name))

    @cached_property
    def names(self) -> dict[str, None]:
        """In order. A string counts too: pytest asks for fixtures that way."""
        words = (token.removeprefix('"') for token in dict.fromkeys(self.tokens))
        return dict.fromkeys(filter(is_name, words))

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


class Tokenizer:
    """Builds one unit. Each language says what is an assertion, a table row or mere wording."""

    strings: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    special: tuple[str, ...] = ()  # the only types of node that the methods below are asked about

    _dropped: frozenset[str]
    _special: frozenset[str]

    def __init_subclass__(cls) -> None:
        cls._dropped = frozenset((*cls.ignored, *_COMMENTS, ",", ";"))
        cls._special = frozenset((*cls.special, *cls.strings, *_RETURNS, _PARENTHESIZED))

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.assertions: list[Span] = []
        self.rows: list[Span] = []

    def is_assertion(self, node: Node) -> bool:
        raise NotImplementedError

    def is_row(self, node: Node) -> bool:
        return False

    def is_table(self, node: Node) -> bool:
        """Whether its children are rows."""
        return False

    def children(self, node: Node) -> list[Node]:
        """Those that count. An assertion's message does not."""
        return node.children

    def add(self, *nodes: Node | None) -> Tokenizer:
        self.add_parts([detached(node) for node in nodes if node])
        return self

    def add_parts(self, nodes: Iterable[Node]) -> None:
        """Runs for every node of every changed test file."""
        tokens, dropped, special = self.tokens, self._dropped, self._special
        for node in nodes:
            kind = node.type
            if kind in dropped:
                continue
            if kind in special:
                start = len(tokens)
                self.spell(node)
                if self.is_assertion(node):
                    self.assertions.append((start, len(tokens)))
                elif self.is_row(node):
                    self.rows.append((start, len(tokens)))
            elif node.child_count:
                self.add_parts(node.children)
            elif token := _token(node.text):
                tokens.append(token)

    def spell(self, node: Node) -> None:
        kind = node.type
        if kind in self.strings:
            self.tokens.append(f'"{string_value(node)}')
        elif kind == _PARENTHESIZED and not _is_operand(node):
            self.add_parts(node.named_children)
        elif kind in _RETURNS and not node.named_child_count:
            self.tokens.append(BARE_RETURN)
        elif self.is_table(node):
            for row in node.children:
                start = len(self.tokens)
                self.add_parts((row,))
                if row.is_named and row.type not in self._dropped and not self.is_assertion(row):
                    self.rows.append((start, len(self.tokens)))
        else:
            self.add_parts(self.children(node))

    def unit(
        self,
        role: Role,
        path: str,
        node: Node,
        scope: Trail,
        name: str = "",
    ) -> Unit:
        line = node.start_point[0] + 1
        return Unit(role, path, line, scope, name, tuple(self.tokens), self.assertions, self.rows)


def imported(path: str, node: Node, scope: Trail, name: str, origin: str) -> Unit:
    """`origin` is reduced to its words, so that a test file can move and keep its imports."""
    words = re.findall(r"[\w$]+", re.sub(r"\.[cm]?[jt]sx?\b", "", origin))
    return Unit("import", path, node.start_point[0] + 1, scope, name, ("import", *words))


@lru_cache(maxsize=2**12)
def _token(leaf: bytes | None) -> str:
    text = (leaf or b"").decode(errors="replace").strip()
    if text[:1].isdigit():
        return text.lower().replace("_", "")
    return "" if text in (",", ";") else text


def _is_operand(node: Node) -> bool:
    return (parent := node.parent) is not None and parent.type.startswith(_OPERATIONS)
