"""Tests for `cargo test`: in files of their own, in `#[cfg(test)]` modules and in doc comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from donegate import syntax
from donegate.weakening.outline.tokenizer import Tokenizer
from donegate.weakening.outline.units import (
    Outline,
    Region,
    Trail,
    Unit,
    field_text,
    imported,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_TEST = re.compile(r"#\[(\w+::)*(test|rstest|test_case|quickcheck)\b")
_ASSERTING = re.compile(r"(\w+::)*(debug_|prop_)?assert")
_EXAMPLE = re.compile(r"```([\w, ]*)\n(.*?)```", re.DOTALL)
_COMPARED = {"assert": 1, "assert_eq": 2, "assert_ne": 2}  # the arguments before the message


class _Tokenizer(Tokenizer):
    strings = ("string_literal", "raw_string_literal", "char_literal")
    special = ("macro_invocation", "attribute_item", "token_tree")

    def is_assertion(self, node: Node) -> bool:
        return node.type == "macro_invocation" and bool(_ASSERTING.match(text_of(node)))

    def is_row(self, node: Node) -> bool:
        return node.type == "attribute_item" and text_of(node).startswith(("#[case", "#[test_case"))

    def children(self, node: Node) -> list[Node]:
        if node.type == "attribute_item" and re.match(r"#\[(allow|expect|rustfmt)", text_of(node)):
            return []
        macro = node.type == "token_tree" and node.parent
        if macro and (count := _COMPARED.get(field_text(macro, "macro"))):
            commas = [at for at, each in enumerate(node.children) if each.type == ","]
            if len(commas) >= count:
                return [*node.children[: commas[count - 1]], node.children[-1]]
        return node.children


def read_tests(path: str, root: Node) -> Outline:
    return Outline(list(_units(path, root, (), [])))


def read_source(path: str, root: Node) -> Outline:
    outline = Outline()
    _read_items(path, root, (), outline)
    _read_doc(path, [each for each in root.children if text_of(each)[:3] == "//!"], (), 0, outline)
    return outline


def _items(body: Node) -> Iterator[tuple[list[Node], Node]]:
    """Each item, with the attributes and comments above it."""
    above: list[Node] = []
    for node in body.named_children:
        if node.type == "attribute_item" or "comment" in node.type:
            above += [] if text_of(node).startswith("//!") else [node]
        else:
            yield above, node
            above = []


def _read_items(path: str, body: Node, trail: Trail, outline: Outline) -> None:
    for above, node in _items(body):
        attributes = [each for each in above if each.type == "attribute_item"]
        said, start = "".join(map(text_of, attributes)), (attributes or [node])[0].start_byte
        name = field_text(node, "name") or field_text(node, "type").partition("<")[0]
        inner = node.child_by_field_name("body")
        is_test_module = node.type == "mod_item" and (
            name in ("test", "tests") or ("#[cfg(" in said and _TEST.search(text_of(node)))
        )
        if is_test_module or _TEST.search(said) or re.search(r"#\[cfg\((all\()?test\b", said):
            outline.units += _item(path, attributes, node, trail, [])
            outline.regions.append(Region(("tests", *trail), start, node.end_byte))
            continue
        if name and node.type != "impl_item":
            doc = [each for each in above if text_of(each).startswith("///")]
            _read_doc(path, doc, (*trail, name), start, outline)
        if inner and node.type in ("mod_item", "impl_item", "trait_item"):
            _read_items(path, inner, (*trail, name), outline)
    end = body.end_byte - (body.type == "declaration_list")
    outline.regions.append(Region(("tests", *trail), end, end))


def _read_doc(path: str, doc: list[Node], trail: Trail, place: int, outline: Outline) -> None:
    start, end = (doc[0].start_byte, doc[-1].end_byte) if doc else (place, place)
    outline.regions.append(Region(("doc", *trail), start, end))
    text = "".join(re.sub(r"^//. ?(# )?", "", text_of(line)).rstrip() + "\n" for line in doc)
    tokenizer = _Tokenizer()
    for marks, code in _EXAMPLE.findall(text):
        words = re.findall(r"\w+", marks)
        if set(words) <= {"rust", "ignore", "no_run", "should_panic", "compile_fail"}:
            tokenizer.tokens += [word for word in words if word != "rust"]
            tree = syntax.parse(path, re.sub(r"(?m)^(use|extern crate) .*;", "", code))
            tokenizer.add(tree.root_node if tree else None)
    if tokenizer.tokens:
        unit = tokenizer.unit("test", path, doc[0], trail[:-1], trail[-1] if trail else "")
        unit.is_doctest = True
        outline.units.append(unit)


def _units(path: str, body: Node, scope: Trail, frame: list[Node]) -> Iterator[Unit]:
    for above, node in _items(body):
        attributes = [each for each in above if each.type == "attribute_item"]
        yield from _item(path, attributes, node, scope, frame)


def _item(
    path: str, attributes: list[Node], node: Node, scope: Trail, frame: list[Node]
) -> Iterator[Unit]:
    """`frame` holds the attributes of the enclosing modules."""
    name, body = field_text(node, "name"), node.child_by_field_name("body")
    own = [each for each in attributes if text_of(each) not in ("#[test]", "#[cfg(test)]")]
    if node.type == "mod_item" and body:
        yield from _units(path, body, (*scope, name), frame + own)
        return
    rest = [each for each in node.children if each != node.child_by_field_name("name")]
    tokenizer = _Tokenizer().add(*frame, *own, *rest)
    if node.type == "function_item" and _TEST.search("".join(map(text_of, attributes))):
        yield tokenizer.unit("test", path, node, scope, name)
    elif node.type == "use_declaration":
        origin = field_text(node, "argument")
        for bound in re.findall(r"(\w+)\s*(?:[,}]|$)", origin):
            yield imported(path, node, scope, bound, f"{origin.partition('{')[0]} {bound}")
    elif node.type == "mod_item":  # `mod tests;` is all that ties another file's tests in
        tokenizer.tokens.append(name)
        yield tokenizer.unit("ambient", path, node, scope, name)
    elif call := re.match(r"(\w+)!\s*[({\[]\s*(\w+)\s*[:,]", text_of(node)):
        # `case!(name: input => expected)`: a macro that writes a test.
        tokens = tuple(token for token in tokenizer.tokens if token != call[2])
        line, whole = node.start_point[0] + 1, [(0, len(tokens))]
        yield Unit("test", path, line, scope, call[2], tokens, whole)
    elif name or node.type == "impl_item":
        name = name or field_text(node, "type").partition("<")[0]
        yield tokenizer.unit("support", path, node, scope, name)
    elif tokenizer.tokens and not text_of(node).startswith(("#![allow", "#![deny", "#![warn")):
        yield tokenizer.unit("ambient", path, node, scope)
