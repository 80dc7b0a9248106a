"""Turns syntax nodes into the tokens of a unit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar

from donegate.weakening.outline.units import (
    BARE_RETURN,
    Role,
    Span,
    Trail,
    Unit,
    detached,
    string_value,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_COMMENTS = ("comment", "line_comment", "block_comment", "html_comment")
_BODIES = ("block", "arrow_function", "function_expression")  # read alike wherever they stand
_RETURNS = ("return_statement", "return_expression")
_PARENTHESIZED = "parenthesized_expression"
_OPERATIONS = ("binary_", "unary_", "boolean_", "not_operator")


class Tokenizer:
    """Builds one unit. Each language says what is an assertion, a table row or mere wording."""

    strings: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    special: tuple[str, ...] = ()  # the only types of node that the methods below are asked about

    _bodies: ClassVar[dict[object, Tokenizer] | None] = None
    _dropped: frozenset[str]
    _special: frozenset[str]

    def __init_subclass__(cls) -> None:
        cls._dropped = frozenset((*cls.ignored, *_COMMENTS, ",", ";"))
        cls._special = frozenset((*cls.special, *cls.strings, *_RETURNS, _PARENTHESIZED))

    @staticmethod
    @contextmanager
    def remembering() -> Iterator[None]:
        """For two versions of one file: a function's body that both have is read once."""
        Tokenizer._bodies = {}
        try:
            yield
        finally:
            Tokenizer._bodies = None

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
        for node in filter(None, nodes):
            if self._bodies is None or node.type not in _BODIES or node.has_error:
                self.add_parts([detached(node)])
                continue
            key = (node.start_point[1], node.text)
            if not (body := self._bodies.get(key)):
                body = self._bodies[key] = type(self)()
                body.add_parts([detached(node)])
            shift = len(self.tokens)
            self.tokens += body.tokens
            self.assertions += [(start + shift, end + shift) for start, end in body.assertions]
            self.rows += [(start + shift, end + shift) for start, end in body.rows]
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
        spans = tuple(self.assertions), tuple(self.rows)
        return Unit(role, path, line, scope, name, tuple(self.tokens), *spans)


@lru_cache(maxsize=2**12)
def _token(leaf: bytes | None) -> str:
    text = (leaf or b"").decode(errors="replace").strip()
    if text[:1].isdigit():
        return text.lower().replace("_", "")
    return "" if text in (",", ";") else text


def _is_operand(node: Node) -> bool:
    return (parent := node.parent) is not None and parent.type.startswith(_OPERATIONS)
