"""Any line, read with tree-sitter-bash.

The grammar hangs a redirection on a whole `a && b`, and the rest of a line on a here-document.
So its tree is flattened to tokens in source order, which `plain.assemble` groups as bash does.
"""

from __future__ import annotations

import time

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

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

_LANGUAGE = Language(tree_sitter_bash.language())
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
# One byte for each character, so that the tree's offsets are the text's.
_ONE_BYTE = bytes(byte if 0 < byte < 128 and byte != 13 else ord("_") for byte in range(256))


def parse(text: str, depth: int = 0) -> Script:
    """Raises TooComplexError."""
    source = text.replace("?", "\x80").encode("latin-1", "replace").replace(b"?", b"_")
    source = source.replace(b"\x80", b"?").translate(_ONE_BYTE) + b"\n"
    deadline = time.process_time() + MAX_SECONDS

    def read(offset: int, _: object) -> bytes:
        return source[offset : offset + 1024] if time.process_time() < deadline else b""

    root = Parser(_LANGUAGE).parse(read).root_node
    if time.process_time() >= deadline:
        raise TooComplexError(f"syntax that takes more than {MAX_SECONDS} s to parse")
    reader = _Reader(text, depth)
    script = reader.script([root] if root.type == "ERROR" else root.children)
    script.broken |= root.has_error
    return script


class _Reader:
    def __init__(self, text: str, depth: int) -> None:
        self.text, self.depth, self.count = text, depth, 0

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
            tokens.append(kind)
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
        elif kind == "heredoc_redirect":
            return self.document(node, tokens)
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
        word = self.word(node)
        last = tokens[-1] if tokens else None
        before = last.target if isinstance(last, Redirect) else last
        if isinstance(before, Word) and self.text[before.end : word.start] in ("", "\\\n"):
            self.spend(len(before.parts))
            word = make_word(self.text, before.start, word.end, [*before.parts, *word.parts])
            tokens[-1] = (
                last.replace(target=word, end=word.end) if isinstance(last, Redirect) else word
            )
        elif word.text:
            tokens.append(word)

    def word(self, node: Node) -> Word:
        end = min(node.end_byte, len(self.text))
        word = read_word(self.text, self.start(node), end, self.holes(node))
        if any(part.text.startswith("$'") and part.kind == "other" for part in word.parts):
            return make_word(self.text, word.start, end, [_unescaped(part) for part in word.parts])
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
        descriptor, children = self.descriptor(node)
        sign, *rest = children
        operator = sign.type.removesuffix("-")
        if operator != sign.type or not rest:  # >&- closes a descriptor
            end = min(sign.end_byte, len(self.text))
            target = read_word(self.text, end - (operator != sign.type), end, {})
        else:
            target = self.word(rest.pop(0))
        start, end = self.start(node), target.end
        tokens.append(
            Redirect(operator=operator, descriptor=descriptor, target=target, start=start, end=end)
        )
        return self.with_newlines(rest)

    def descriptor(self, node: Node) -> tuple[str, list[Node]]:
        first, *rest = node.children
        if first.type == "file_descriptor":
            return self.text[self.start(first) : first.end_byte], rest
        return "", [first, *rest]

    def document(self, node: Node, tokens: list[Token]) -> Sequence[Node | str]:
        descriptor, children = self.descriptor(node)
        own = {
            each.type: each for each in children if each.type.endswith(("_start", "_body", "_end"))
        }
        rest = [each for each in children[1:] if each.type not in own]
        opening, closing = own.get("heredoc_start", children[0]), own.get("heredoc_end")
        line_end = max(each.end_byte for each in (opening, *rest))
        start = self.text.find("\n", line_end) + 1 or len(self.text)
        end = max(start, min(closing.start_byte if closing else node.end_byte, len(self.text)))
        body = self.text[start:end]
        quoted = any(mark in self.text[opening.start_byte : opening.end_byte] for mark in "'\"\\")
        if quoted or not any(mark in body for mark in "$`\\"):
            target = make_word(self.text, start, end, [Part(kind="text", text=body, quoted=True)])
        else:
            self.spend(body.count("$"))
            holes = self.holes(own["heredoc_body"]) if "heredoc_body" in own else {}
            target = read_word(self.text, start, end, holes, document=True)
        tokens.append(
            Redirect(
                operator=children[0].type,
                descriptor=descriptor,
                target=target,
                start=self.start(node),
                end=opening.end_byte,
                document=self.text[start : node.end_byte],
            )
        )
        return rest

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
    escaped = part.text[2:-1].encode("latin-1", "backslashreplace")
    return Part(kind="text", text=escaped.decode("unicode_escape", "replace"), quoted=True)
