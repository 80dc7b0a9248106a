"""Tests for pytest and unittest, and doctests."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from donegate import syntax
from donegate.weakening.outline.tokenizer import Tokenizer
from donegate.weakening.outline.units import (
    Outline,
    Region,
    Role,
    Trail,
    Unit,
    arguments_of,
    field_text,
    imported,
    string_value,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_ASSERTING = re.compile(r"(^|\.)_?(assert\w*|raises|warns|fail|deprecated_call|expect\w*)$")
_IMPLICIT = re.compile(
    r"(async)?(set_?up|tear_?down).*|pytest.*|collect_ignore.*|load_tests|run|__(test|init)__",
    re.IGNORECASE,
)
# What stands before and after the first argument, once such a call is written with `assert`.
_AS_STATEMENT = {
    "equal": ("", "=="),
    "notequal": ("", "!="),
    "in": ("", "in"),
    "notin": ("", "not in"),
    "is": ("", "is"),
    "true": ("", ""),
    "false": ("not", ""),
    "isnone": ("", "is None"),
    "isnotnone": ("", "is not None"),
}
_DEFINITIONS = ("function_definition", "class_definition")


class _Tokenizer(Tokenizer):
    strings = ("string",)
    ignored = ("type", ":", "->", "line_continuation", "pass_statement")
    special = tuple(
        "assert_statement call list tuple keyword_argument expression_statement "
        "concatenated_string block".split()
    )

    def is_assertion(self, node: Node) -> bool:
        kind = node.type
        return kind == "assert_statement" or (kind == "call" and _asserts(_callee(node)))

    def is_table(self, node: Node) -> bool:
        arguments = node.type in ("list", "tuple") and node.parent
        call = arguments and arguments.type == "argument_list" and arguments.parent
        return bool(call and _callee(call).endswith("parametrize"))

    def children(self, node: Node) -> list[Node]:
        if node.type == "assert_statement":
            return [node.children[0], node.named_children[0]]
        if node.type == "keyword_argument" and field_text(node, "name") in ("msg", "reason"):
            return []
        if node.type == "expression_statement" and node.children[0].type == "string":
            return []
        return node.children

    def spell(self, node: Node) -> None:
        if node.type == "concatenated_string":
            parts = (string_value(each) for each in node.children if each.type == "string")
            self.tokens.append('"' + "".join(parts))
        elif node.type == "call" and (style := _AS_STATEMENT.get(_assertion_name(_callee(node)))):
            before, after = (words.split() for words in style)
            arguments = arguments_of(node)
            self.tokens += ["assert", *before]
            self.add_parts(arguments[:1])
            self.tokens += after
            self.add_parts(arguments[1:2] if after and after[-1] != "None" else ())
        elif node.type == "block":
            self.tokens.append("{")
            self.add_parts(node.children)
            self.tokens.append("}")
        else:
            super().spell(node)


def _callee(call: Node) -> str:
    return field_text(call, "function")


@lru_cache(maxsize=2**8)
def _asserts(callee: str) -> bool:
    return bool(_ASSERTING.search(callee))


@lru_cache(maxsize=2**8)
def _assertion_name(callee: str) -> str:
    """`equal` for `self.assertEqual` and for `assert_equal`. NumPy's and the like mean more."""
    found = re.fullmatch(r"(?:self\.)?assert_?(\w+)", callee)
    return found[1].lower().replace("_", "").replace("equals", "equal") if found else ""


def read_tests(path: str, root: Node) -> Outline:
    units = list(_units(path, root, (), []))
    latest = {unit.title: unit for unit in units if unit.role == "test"}  # it hides the others
    return Outline([u for u in units if u.role != "test" or latest[u.title] is u])


def read_source(path: str, root: Node) -> Outline:
    outline = Outline()
    for node in root.named_children:
        may_hold_tests = re.search(r"def[\s\\]+test", text_of(node))
        found = list(_units(path, root, (), [], [node])) if may_hold_tests else []
        if any(unit.role == "test" and unit.assertions for unit in found):
            outline.units += found
            outline.regions.append(Region(("tests",), node.start_byte, node.end_byte))
    outline.regions.append(Region(("tests",), root.end_byte, root.end_byte))
    _read_docstrings(path, root, (), outline)
    return outline


def _units(
    path: str, body: Node, scope: Trail, frame: list[Node], only: list[Node] | None = None
) -> Iterator[Unit]:
    """`frame` holds what the enclosing classes and conditions say about a test."""
    for node in only or body.named_children:
        inner = node.child_by_field_name("definition") or node
        decorators = [each for each in node.children if each.type == "decorator"]
        name, block = field_text(inner, "name"), inner.child_by_field_name("body")
        if inner.type == "function_definition":
            yield _function(path, node, inner, scope, frame, decorators)
        elif inner.type == "class_definition" and block and _holds_tests(inner, name):
            header = [*decorators, *inner.children_by_field_name("superclasses")]
            members = list(_units(path, block, (*scope, name), frame + header))
            yield from members
            if not any(unit.role == "test" for unit in members):  # it inherits them
                yield _Tokenizer().add(*header).unit("support", path, node, (*scope, name), name)
        elif inner.type == "class_definition":
            yield _Tokenizer().add(node).unit("support", path, node, scope, name)
        elif node.type in ("import_statement", "import_from_statement"):
            origin = field_text(node, "module_name")
            for each in node.children_by_field_name("name"):
                original = field_text(each, "name") or text_of(each)
                bound = field_text(each, "alias") or original.partition(".")[0]
                yield imported(path, node, scope, bound, f"{origin} {original}")
        elif node.type == "if_statement" and (branch := node.child_by_field_name("consequence")):
            condition = node.children_by_field_name("condition")
            if "__name__" not in text_of(condition[0]):
                others = node.children_by_field_name("alternative")
                for each in (branch, *(other.children[-1] for other in others)):
                    yield from _units(path, each, scope, frame + condition)
        elif node.type != "future_import_statement":
            yield from _statement(path, node, scope, frame)


def _function(
    path: str, node: Node, inner: Node, scope: Trail, frame: list[Node], decorators: list[Node]
) -> Unit:
    name, said = field_text(inner, "name"), " ".join(map(text_of, decorators))
    parts = [each for each in inner.children if each.type in ("async", "parameters", "block")]
    if name.startswith("test") and "fixture" not in said:
        return _Tokenizer().add(*frame, *decorators, *parts).unit("test", path, inner, scope, name)
    is_ambient = "autouse" in said or _IMPLICIT.fullmatch(name)
    alias = re.search(r"""fixture\(.*\bname=["'](\w+)""", said)
    tokenizer = _Tokenizer().add(*decorators, *parts)
    role: Role = "ambient" if is_ambient else "support"
    return tokenizer.unit(role, path, inner, scope, alias[1] if alias else name)


def _statement(path: str, node: Node, scope: Trail, frame: list[Node]) -> Iterator[Unit]:
    first = node.children[0] if node.child_count else node
    target = first.child_by_field_name("left") if first.type == "assignment" else None
    name = text_of(target) if target and target.type == "identifier" else ""
    if name and not _IMPLICIT.fullmatch(name) and not name.startswith("test"):
        value = first.child_by_field_name("right")
        yield _Tokenizer().add(value).unit("support", path, node, scope, name)
    elif (tokenizer := _Tokenizer().add(node)).tokens:
        is_data = name.startswith("test") and field_text(first, "right")[:1] in "[({\"'"
        yield tokenizer.add(*frame).unit(
            "support" if is_data else "ambient", path, node, scope, name
        )


def _holds_tests(node: Node, name: str) -> bool:
    return bool(re.search(r"(?m)^\s+(async )?def test", text_of(node))) or "Test" in name


def _read_docstrings(path: str, body: Node, trail: Trail, outline: Outline) -> None:
    statements = [each for each in body.named_children if not each.is_extra]
    if not statements:
        return
    first = statements[0]
    start = end = first.start_byte
    if first.type == "expression_statement" and first.children[0].type == "string":
        end = statements[1].start_byte if statements[1:] else first.end_byte
        if unit := _doctest(path, first.children[0], trail):
            outline.units.append(unit)
    outline.regions.append(Region(("doc", *trail), start, end))
    for node in statements:
        inner = node.child_by_field_name("definition") or node
        if inner.type in _DEFINITIONS and (block := inner.child_by_field_name("body")):
            _read_docstrings(path, block, (*trail, field_text(inner, "name")), outline)


def _doctest(path: str, docstring: Node, trail: Trail) -> Unit | None:
    if ">>>" not in text_of(docstring):
        return None
    import doctest  # with pdb and unittest

    try:
        examples = doctest.DocTestParser().get_examples(inspect.cleandoc(string_value(docstring)))
    except ValueError:
        return None
    tokenizer = _Tokenizer()
    for example in examples:
        start, tree = len(tokenizer.tokens), syntax.parse(path, example.source)
        tokenizer.add(tree.root_node if tree else None)
        tokenizer.tokens += ["skip"] * (doctest.SKIP in example.options)
        if example.want:
            tokenizer.tokens += ["==", f'"{example.want.strip()}']
            tokenizer.assertions.append((start, len(tokenizer.tokens)))
    module = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
    unit = tokenizer.unit("test", path, docstring, trail[:-1], trail[-1] if trail else module)
    unit.is_doctest = True
    return unit if examples else None
