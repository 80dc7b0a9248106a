"""Any line, read with tree-sitter-bash.

The grammar hangs a redirection on a whole `a && b`, and takes later words for part of it.
So its tree is flattened to tokens in source order, which `plain.assemble` groups as bash does.
"""

from __future__ import annotations

import re
import time

from tree_sitter import Node, Parser

from donegate import syntax
from donegate.shell import disguise, documents
from donegate.shell.model import (
    MAX_DEPTH,
    MAX_TOKENS,
    Command,
    Part,
    Redirect,
    Script,
    TooComplexError,
    Word,
)
from donegate.shell.plain import assemble, make_word, read_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from donegate.shell.plain import Token

MAX_SECONDS = 0.4  # of processor time: recovery from syntax errors can take quadratic time

_LANGUAGE = syntax.grammar("bash")
_OPERATORS = {"&&", "||", "|", "|&", ";", "&", "!"}
_SEQUENCES = {"list", "pipeline", "negated_command", "redirected_statement"}
_SIMPLE = {"command", "declaration_command", "unset_command", "variable_assignments"}
_COMPOUND: dict[str, Any] = {
    "subshell": "subshell",
    "compound_statement": "group",
    "if_statement": "if",
    "for_statement": "for",
    "c_style_for_statement": "while",
    "while_statement": "while",
    "case_statement": "case",
    "function_definition": "function",
}
_STATEMENTS = {*_SEQUENCES, *_SIMPLE, *_COMPOUND, "test_command", "variable_assignment", "ERROR"}
_CLAUSES = {"elif_clause", "else_clause", "do_group", "case_item"}
_EXPANSIONS: dict[str, Any] = {
    "command_substitution": "output",
    "process_substitution": "file",
    "expansion": "variable",
    "arithmetic_expansion": "other",
    "ansi_c_string": "other",
}
_ESCAPE = re.compile(r"\\(?:[abfnrtv\\'\"]|x[0-9a-fA-F]{2}|[0-3]?[0-7]{1,2})")


def parse(text: str) -> Script:
    """Raises TooComplexError."""
    return _Reader(text, 0, time.process_time() + MAX_SECONDS).read()


class _Reader:
    def __init__(self, text: str, depth: int, deadline: float) -> None:
        self.text, self.depth, self.deadline = text, depth, deadline
        self.documents: dict[int, documents.Document] = {}  # by where their operator is
        self.expansions: dict[int, Part] = {}
        self.count = 0

    def read(self) -> Script:
        source = disguise.for_grammar(self.text)
        root, at, document = self.tree(source), -1, None
        while (at := source.find(b"<<", at + 1)) >= 0:
            self.spend(1)
            if _opens_document(root, at) and (document := documents.cut(self.text, at, document)):
                self.documents[at] = document
                source[at : at + len(document.operator)] = b"<".ljust(len(document.operator))
                size = document.closing_end - document.start
                source[document.start : document.closing_end] = b" " * size
                root = self.tree(source)
        script = self.script([root] if root.type == "ERROR" else root.children)
        script.broken |= root.has_error
        return script

    def tree(self, source: bytearray) -> Node:
        def chunk(offset: int, _: object) -> bytes:
            in_time = time.process_time() < self.deadline
            return bytes(source[offset : offset + 1024]) if in_time else b""

        root = Parser(_LANGUAGE).parse(chunk).root_node
        if time.process_time() >= self.deadline:
            raise TooComplexError(f"syntax that takes more than {MAX_SECONDS} s to parse")
        return root

    def inner(self, text: str) -> Script:
        self.spend(10)
        return _Reader(text, self.depth, self.deadline).read()

    def spend(self, tokens: int) -> None:
        self.count += tokens
        if self.count > 2 * MAX_TOKENS:
            raise TooComplexError(f"more than about {MAX_TOKENS:,} words and operators")

    def script(self, nodes: Sequence[Node]) -> Script:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooComplexError(f"more than {MAX_DEPTH} levels of nesting")
        tokens: list[Token] = []
        pending: list[Node | str] = [*reversed(self.separated(nodes))]
        while pending:  # a long `a && b && ...` is a deep tree, so this is no recursion
            node = pending.pop()
            if isinstance(node, str):
                tokens.append(node)
            else:
                pending += reversed(self.flatten(node, tokens))
        self.depth -= 1
        return assemble(self.text, tokens)

    def separated(self, nodes: Sequence[Node]) -> list[Node | str]:
        """The tree has no nodes for newlines."""
        self.spend(len(nodes))
        items: list[Node | str] = []
        for node in nodes:
            if node.type in _STATEMENTS:
                items += ("\n", node)
            elif node.type in _OPERATORS:
                items.append(node)
        return items

    def flatten(self, node: Node, tokens: list[Token]) -> Sequence[Node | str]:
        """Add what `node` stands for to `tokens`, or return the nodes to take in its place."""
        kind = node.type
        if kind in _OPERATORS:
            tokens.append("|" if kind == "&" and self.text[self.start(node)] == "|" else kind)
        elif kind in _SEQUENCES or kind in _SIMPLE or kind in ("command_name", "ERROR"):
            self.spend(node.child_count)
            return self.with_newlines(node.children)
        elif kind in _COMPOUND:
            tokens.append(self.compound(node))
            return node.children_by_field_name("redirect")
        elif kind == "test_command":
            self.test(node, tokens)
        elif kind in ("file_redirect", "herestring_redirect"):
            return self.redirect(node, tokens)
        elif kind != "comment":
            self.add_word(node, tokens)
        return ()

    def with_newlines(self, nodes: Sequence[Node]) -> list[Node | str]:
        """The grammar sometimes runs a command on into the next line."""
        items: list[Node | str] = []
        end = nodes[0].start_byte if nodes else 0
        for node in nodes:
            if "\n" in self.text[end : self.start(node)].replace("\\\n", ""):
                items.append("\n")
            items.append(node)
            end = node.end_byte
        return items

    def start(self, node: Node) -> int:
        """The grammar counts the blanks before some tokens as their own."""
        at = node.start_byte
        while at < node.end_byte and self.text.startswith((" ", "\t", "\n"), at):
            at += 1
        return min(at, len(self.text))

    def add_word(self, node: Node, tokens: list[Token]) -> None:
        """The grammar splits some words, so a node that touches the last word extends it."""
        word = self.word(node)
        last = tokens[-1] if tokens else None
        before = last.target if isinstance(last, Redirect) and not last.document else last
        if isinstance(before, Word) and self.text[before.end : word.start] in ("", "\\\n"):
            self.spend(len(before.parts) + len(before.text) // 100)
            word = self.word(node, before.start)
            tokens[-1] = (
                last.replace(target=word, end=word.end) if isinstance(last, Redirect) else word
            )
        elif word.text:
            tokens.append(word)

    def word(self, node: Node, start: int | None = None) -> Word:
        if start is None:
            start = self.start(node)
            self.expansions |= self.holes(node)
        end = min(node.end_byte, len(self.text))
        word = read_word(self.text, start, end, self.expansions)
        if any(part.text.startswith("$'") and part.kind == "other" for part in word.parts):
            return make_word(self.text, start, end, [_unescaped(part) for part in word.parts])
        return word

    def holes(self, node: Node) -> dict[int, Part]:
        found, pending = {}, [node]
        while pending:
            inner = pending.pop()
            self.spend(inner.child_count)
            if inner.type not in _EXPANSIONS:
                pending += inner.children
                continue
            start, scripts = self.start(inner), []
            nested = [inner]
            while nested:
                each = nested.pop()
                if each.type.endswith("_substitution"):
                    scripts.append(self.substitution(each))
                else:
                    self.spend(each.child_count)
                    nested += each.children
            if text := self.text[start : inner.end_byte]:
                found[start] = Part(kind=_EXPANSIONS[inner.type], text=text, scripts=scripts or ())
        return found

    def substitution(self, node: Node) -> Script:
        if redirects := node.children_by_field_name("redirect"):  # $(<file)
            tokens: list[Token] = []
            self.redirect(redirects[0], tokens)
            return assemble(self.text, tokens)
        return self.script(node.children)

    def test(self, node: Node, tokens: list[Token]) -> None:
        pending = node.children[::-1]
        while pending:
            inner = pending.pop()
            if inner.type.endswith("_expression") or inner.type in _STATEMENTS:
                self.spend(inner.child_count)
                pending += inner.children[::-1]
            else:
                self.add_word(inner, tokens)

    def redirect(self, node: Node, tokens: list[Token]) -> Sequence[Node | str]:
        rest = list(node.children)
        number = rest.pop(0) if rest[0].type == "file_descriptor" else None
        sign = rest.pop(0)
        operator = sign.type.removesuffix("-")
        if operator != sign.type or not rest:  # >&- closes a descriptor
            end = min(sign.end_byte, len(self.text))
            target = read_word(self.text, end - (operator != sign.type), end, {})
        else:
            target = self.word(rest.pop(0))
        redirect = Redirect(
            operator=operator,
            descriptor=self.text[self.start(number) : number.end_byte] if number else "",
            target=target,
            start=self.start(node),
            end=target.end,
        )
        if document := self.documents.get(self.start(sign)):
            self.spend(
                0 if document.is_literal else self.text.count("$", document.start, document.end)
            )
            redirect.operator = document.operator
            redirect.target = documents.body(self.text, document, self.inner)
            redirect.document = self.text[document.start : document.closing_end]
        tokens.append(redirect)
        return self.with_newlines(rest)

    def compound(self, node: Node) -> Command:
        kind = _COMPOUND[node.type]
        words: list[Word] = []
        bodies: list[list[Node]] = [[]]
        pending = node.children[::-1]
        while pending:
            child = pending.pop()
            if child.type in _CLAUSES:
                bodies.append([])
                pending += child.children[::-1]
            elif child.type == "then":
                bodies.append([])
            elif child.type in _STATEMENTS or (child.type in _OPERATORS and bodies[-1]):
                bodies[-1].append(child)
            elif child.is_named and not child.type.endswith(("comment", "_redirect")):
                words.append(self.word(child))
            self.spend(1)
        return Command(
            kind=kind,
            words=words,
            assignments=[],
            redirects=[],
            start=self.start(node),
            end=min(node.end_byte, len(self.text)),
            bodies=[self.script(body) for body in bodies if body],
        )


def _unescaped(part: Part) -> Part:
    """`$'a\\tb'` is plain text."""
    if part.kind != "other" or not part.text.startswith("$'"):
        return part
    text = _ESCAPE.sub(lambda found: found[0].encode().decode("unicode_escape"), part.text[2:-1])
    return Part(kind="text", text=text, quoted=True)


def _opens_document(root: Node, at: int) -> bool:
    """It may also stand in a string, or shift a number."""
    node = root.descendant_for_byte_range(at, at + 2)
    if node is None or node.parent is None:
        return False
    return node.type in ("<<", "<<-") and node.parent.type != "binary_expression"
