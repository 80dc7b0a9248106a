"""Tests for `go test`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from donegate.weakening.outline.tokenizer import Tokenizer
from donegate.weakening.outline.units import (
    Outline,
    Unit,
    descendants,
    field_text,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FAILING = re.compile(r"(t|tt|tb|b|f|s\.T\(\))\.(Error|Fatal|Fail|FailNow)f?")
_LOGGING = re.compile(r"(t|tt|tb|b|f)\.(Log|Logf|Helper|Parallel)")
_ASSERTING = re.compile(r"(assert|require|Expect|expect)|(s|suite|is)\.(Equal|True|False|\w*Error)")
_TEST = re.compile(r"(Test|Fuzz|Example)(?![a-z])")


class _Tokenizer(Tokenizer):
    strings = ("interpreted_string_literal", "raw_string_literal", "rune_literal")
    special = ("call_expression", "if_statement", "literal_value")

    def is_assertion(self, node: Node) -> bool:
        return node.type == "call_expression" and bool(
            _ASSERTING.match(field_text(node, "function"))
        )

    def is_row(self, node: Node) -> bool:
        return node.type == "call_expression" and field_text(node, "function") == "t.Run"

    def is_table(self, node: Node) -> bool:
        table = node.type == "literal_value" and node.parent
        return bool(table and re.match(r"(map)?\[\w*\]\*?struct", field_text(table, "type")))

    def spell(self, node: Node) -> None:
        callee = field_text(node, "function") if node.type == "call_expression" else ""
        if _FAILING.fullmatch(callee):
            self.tokens.append("fail")
        elif node.type == "if_statement" and _fails(node.children_by_field_name("consequence")[0]):
            self.add(node.child_by_field_name("initializer"))
            start = len(self.tokens)
            self.add(node.child_by_field_name("condition"))
            self.assertions.append((start, len(self.tokens)))
            self.tokens.append("fail")
            self.add(node.child_by_field_name("alternative"))
        elif not _LOGGING.fullmatch(callee):
            super().spell(node)


def _fails(block: Node) -> bool:
    """Whether the block starts by failing the test."""
    lists = (
        part.named_children if part.type == "statement_list" else [part]
        for part in block.named_children
    )
    statements = [each for listed in lists for each in listed]
    called = [text_of(each).partition("(")[0] for each in statements]
    first = next((name for name in called if not name.startswith(("//", "t.Log"))), "")
    return bool(_FAILING.fullmatch(first))


def read_tests(path: str, root: Node) -> Outline:
    return Outline([unit for node in root.named_children for unit in _units(path, node)])


def read_source(path: str, root: Node) -> Outline:
    return Outline()


def _units(path: str, node: Node) -> Iterator[Unit]:
    name = field_text(node, "name")
    if node.type == "comment" and re.match(r"//(go:| \+)build ", text_of(node)):
        tags = ("+build", *text_of(node).partition("build")[2].split())
        yield Unit("ambient", path, node.start_point[0] + 1, (), "", tags)
    elif node.type in ("function_declaration", "method_declaration"):
        parts = (node.child_by_field_name(each) for each in ("parameters", "result", "body"))
        tokenizer = _Tokenizer().add(*parts)
        if name.startswith("Example"):
            _add_output(tokenizer, node)
        if name in ("TestMain", "init") or name.startswith(("Setup", "TearDown")):
            yield tokenizer.unit("ambient", path, node, (), name)
        elif not name.startswith("Example") or tokenizer.assertions:
            yield tokenizer.unit("test" if _TEST.match(name) else "support", path, node, (), name)
    elif node.type in ("var_declaration", "const_declaration", "type_declaration"):
        for spec in descendants(node):
            is_own = spec.parent == node or (spec.parent and spec.parent.parent == node)
            if is_own and spec.type.endswith(("_spec", "_alias")):
                for each in spec.children_by_field_name("name"):
                    yield _Tokenizer().add(spec).unit("support", path, spec, (), text_of(each))


def _add_output(tokenizer: Tokenizer, example: Node) -> None:
    """An example runs only if a comment says what it prints."""
    comments = [text_of(each) for each in descendants(example) if each.type == "comment"]
    said = " ".join(comment.removeprefix("//").strip() for comment in comments)
    if output := re.search(r"(?i)\boutput:(.*)", said):
        tokenizer.assertions.append((len(tokenizer.tokens), len(tokenizer.tokens) + 1))
        tokenizer.tokens.append(f'"{output[1].strip()}')
