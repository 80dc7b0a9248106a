"""Tests for Jest, Vitest, `node --test` and their kin, in JavaScript and TypeScript."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from donegate.weakening.outline.tokenizer import Tokenizer
from donegate.weakening.outline.units import (
    Outline,
    Region,
    Role,
    Trail,
    Unit,
    arguments_of,
    descendants,
    detached,
    field_text,
    imported,
    string_value,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_MODIFIERS = "only|skip|todo|each|for|concurrent|sequential|serial|fails|failing|skipIf|runIf"
_SUITE = re.compile(rf"(test\.)?[xf]?(describe|suite|context)(\.({_MODIFIERS}|shuffle))*")
_TEST = re.compile(rf"[xf]?(it|test|specify)(\.({_MODIFIERS}))*")
_ASSERTING = re.compile(
    r"(t\.)?(expect|assert)|t\.(is|ok|not|true|false|throws|\w*[eE]qual)|\w*Equal"
)
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_PLACEHOLDER = re.compile(r"\$\{.*?\}|%[a-zA-Z#$]|\$[\w.]+")


class _Tokenizer(Tokenizer):
    strings = ("string", "template_string", "regex")
    ignored = ("type_annotation", "type_arguments", "type_parameters", "const", "let", "var")
    special = tuple(
        "expression_statement call_expression await_expression array as_expression "
        "satisfies_expression non_null_expression formal_parameters".split()
    )

    def is_assertion(self, node: Node) -> bool:
        is_statement = node.type == "expression_statement"
        return (
            (is_statement or node.type in ("call_expression", "await_expression"))
            and bool(_ASSERTING.match(text_of(node).removeprefix("await ").lstrip("(")))
            and (is_statement or _is_returned(node))
        )

    def is_table(self, node: Node) -> bool:
        holder = node.parent if node.type == "array" else None
        if holder and holder.type == "arguments" and holder.parent:
            return field_text(holder.parent, "function").endswith((".each", ".for"))
        return bool(holder and holder.type == "for_in_statement")

    def children(self, node: Node) -> list[Node]:
        if node.type in ("as_expression", "satisfies_expression", "non_null_expression"):
            return node.children[:1]
        if node.type == "formal_parameters":  # `x =>` and `(x) =>` are the same
            return node.named_children
        return [] if _kind(node) else node.children


def read_tests(path: str, root: Node) -> Outline:
    return Outline(list(_units(path, root.named_children, (), [])))


def read_source(path: str, root: Node) -> Outline:
    """Vitest's in-source tests."""
    outline = Outline()
    for node in root.named_children:
        if node.type == "if_statement" and "import.meta.vitest" in field_text(node, "condition"):
            block = node.children_by_field_name("consequence")[0]
            outline.units += _units(path, block.named_children, (), [])
            outline.regions.append(Region(("tests",), node.start_byte, node.end_byte))
    outline.regions.append(Region(("tests",), root.end_byte, root.end_byte))
    return outline


def _units(path: str, statements: list[Node], scope: Trail, frame: list[Node]) -> Iterator[Unit]:
    """`frame` holds what the enclosing suites, loops and conditions say about a test."""
    for node in statements:
        calls = list(_outermost_calls(detached(node)))
        is_plain = node.type == "expression_statement" and calls == node.named_children[:1]
        for call in calls:
            yield from _call(path, call, scope, frame if is_plain else [*frame, node])
        if not calls:
            yield from _statement(path, node, scope)


def _call(path: str, call: Node, scope: Trail, frame: list[Node]) -> Iterator[Unit]:
    title, *rest = arguments_of(call)
    name = "*"
    if title.type in ("string", "template_string"):
        name = string_value(title)
        if title.type != "string" or re.search(r"\.(each|for)\b", field_text(call, "function")):
            name = _PLACEHOLDER.sub("*", name)
    callee = call.children_by_field_name("function")
    callee = [] if text_of(callee[0]) in ("it", "test", "describe", "suite") else callee
    rest = [each for each in rest if each.type != "number"]  # a timeout
    if _kind(call) == "test":
        yield _Tokenizer().add(*frame, *callee, *rest).unit("test", path, call, scope, name)
        return
    options = [each for each in rest if each.type not in _FUNCTIONS]
    for body in (each.child_by_field_name("body") for each in rest if each.type in _FUNCTIONS):
        if body:
            statements = body.named_children if body.type == "statement_block" else [body]
            yield from _units(path, statements, (*scope, name), [*frame, *callee, *options])


def _statement(path: str, node: Node, scope: Trail) -> Iterator[Unit]:
    inner = node.child_by_field_name("declaration") or node
    if node.type == "import_statement" and node.named_child_count > 1:
        origin = field_text(node, "source")
        for each in descendants(node.named_children[0]):
            if each.type == "import_specifier":
                bound = field_text(each, "alias") or field_text(each, "name")
                yield imported(path, node, scope, bound, f"{origin} {field_text(each, 'name')}")
            elif each.type == "identifier" and each.parent and "specifier" not in each.parent.type:
                yield imported(path, node, scope, text_of(each), origin)
    elif inner.type in ("lexical_declaration", "variable_declaration"):
        for declarator in inner.named_children:
            yield from _declared(path, declarator, scope)
    elif inner.type.startswith(("interface_", "type_alias_")):
        return
    elif inner.type.endswith("_declaration"):
        name = field_text(inner, "name")
        parts = [each for each in inner.children if each != inner.child_by_field_name("name")]
        yield _Tokenizer().add(*parts).unit("support", path, node, scope, name)
    elif (tokenizer := _Tokenizer().add(node)).tokens not in ([], ['"use strict']):
        yield tokenizer.unit("ambient", path, node, scope)


def _declared(path: str, declarator: Node, scope: Trail) -> Iterator[Unit]:
    target, value = (declarator.child_by_field_name(name) for name in ("name", "value"))
    required = re.fullmatch(r"""require\((["'][^"']*["'])\)""", text_of(value))
    for each in descendants(target) if target else ():
        if each.type in ("identifier", "shorthand_property_identifier_pattern"):
            name = text_of(each)
            if required:
                origin = required[1] if each == target else f"{required[1]} {name}"
                yield imported(path, declarator, scope, name, origin)
            else:
                # `const spy = vi.spyOn(...)` takes effect whether or not a test names it.
                acts = re.match(
                    r"(vi|jest|mock|sinon)\.(spyOn|method|stub|replace)", text_of(value)
                )
                role: Role = "ambient" if acts else "support"
                yield _Tokenizer().add(value).unit(role, path, declarator, scope, name)


def _outermost_calls(node: Node) -> Iterator[Node]:
    if _kind(node):
        yield node
    else:
        for child in node.named_children:
            yield from _outermost_calls(child)


def _kind(node: Node) -> str:
    """`suite` or `test` for a call that declares one."""
    if node.type != "call_expression" or not (arguments := arguments_of(node)):
        return ""
    names, callee = [], node.child_by_field_name("function")
    while callee and callee.type in ("call_expression", "member_expression"):
        names += [field_text(callee, "property")] if callee.type == "member_expression" else []
        callee = callee.children[0]
    chain = ".".join((text_of(callee), *reversed(names)))
    if len(arguments) < 2 and not chain.endswith("todo"):
        return ""
    kind = "suite" if _SUITE.fullmatch(chain) else "test" if _TEST.fullmatch(chain) else ""
    is_head = kind and (parent := node.parent) and parent.child_by_field_name("function") == node
    return "" if is_head else kind


def _is_returned(node: Node) -> bool:
    parent = node.parent
    return parent is not None and parent.type in ("arrow_function", "return_statement")
