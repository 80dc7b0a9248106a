"""What a source file defines: names, signatures and the words of their bodies."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from donegate import syntax
from donegate.weakening import outline
from donegate.weakening.outline.units import descendants, detached, field_text, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

WORD = re.compile(r"[\w$]+")

_NAMED = ("_definition", "_declaration", "_item", "_spec", "_declarator", "_variant", "_signature")
_ATTRIBUTE = re.compile(r"\.(?:(?<=\bself\.)|(?<=\bthis\.))(\w+) *=[^=]")  # a dot is quick to find


class Signature(NamedTuple):
    parameters: tuple[tuple[str, str, bool], ...] = ()  # name, type, optional
    result: str = ""
    is_async: bool = False


class Definition(NamedTuple):
    name: str
    owner: str  # the class or type of a member
    signature: Signature = Signature()


def source(path: str, text: str | None) -> str:
    """Less its inline tests."""
    has_tests = text and ("test)]" in text or "import.meta.vitest" in text)
    return outline.with_old_tests(path, "", text) if text and has_tests else text or ""


def read(path: str, text: str) -> list[Definition]:
    return [definition for definition, _ in _with_nodes(path, text)]


def module(path: str) -> Definition:
    """A file that comes or goes as a whole also defines its own name, or its folder's."""
    *folders, stem = path.rpartition(".")[0].split("/")
    return Definition(folders[-1] if folders and stem in ("__init__", "index", "mod") else stem, "")


def bodies(path: str, text: str, places: list[int]) -> Iterator[Counter[str]]:
    """The words of those at these places in what `read` gives. One place further is the module."""
    found = _with_nodes(path, text)
    for at in places:
        if at == len(found):
            yield Counter(WORD.findall(text))
            continue
        definition, node = found[at]
        leaves = (text_of(each) for each in descendants(node) if each.is_named) if node else ()
        yield Counter(word for word in leaves if word != definition.name and WORD.fullmatch(word))


def _with_nodes(path: str, text: str) -> list[tuple[Definition, Node | None]]:
    tree = syntax.parse(path, text)
    try:
        return list(_walk(path, tree.root_node, "")) if tree else []
    except RecursionError:
        return []


def _walk(path: str, node: Node, owner: str) -> Iterator[tuple[Definition, Node | None]]:
    for child in detached(node).named_children:
        if not child.child_count:
            continue
        if not (name := _defined_name(child)):
            inside = field_text(child, "type") if child.type == "impl_item" else owner
            yield from _walk(path, child, inside)
            continue
        value = child.child_by_field_name("value") or child.child_by_field_name("right")
        if value and value.type == "identifier" and not owner:
            continue  # `Old = New` keeps a former name alive, and defines nothing
        function = value if value and "function" in value.type else child
        receiver = WORD.findall(field_text(child, "receiver"))
        members: list[tuple[Definition, Node | None]]
        if signature := _signature(path, function):
            attributes = dict.fromkeys(_ATTRIBUTE.findall(text_of(function)))
            members = [(Definition(each, owner or name), None) for each in attributes]
        else:
            members = list(_walk(path, child, name))
            is_struct = "struct" in text_of(child).partition("{")[0].split()
            signature = Signature(tuple((each.name, "", False) for each, _ in members if is_struct))
        yield Definition(name, receiver[-1] if receiver else owner, signature), function
        yield from members


def _signature(path: str, function: Node) -> Signature | None:
    listed = function.child_by_field_name("parameters")
    if not listed and not function.child_by_field_name("parameter"):
        return None
    parts = listed.named_children if listed else function.children_by_field_name("parameter")
    result = field_text(function, "return_type") or field_text(function, "result")
    return Signature(
        parameters=tuple(_parameter(each) for each in parts if not each.is_extra),
        result=result or "()" * path.endswith((".go", ".rs")),
        is_async="async" in text_of(function).partition("(")[0].split(),
    )


def _defined_name(node: Node) -> str:
    if node.type in ("assignment", "assignment_expression"):
        target = field_text(node, "left").rpartition(".")[2]
    elif node.type == "pair" and (value := node.child_by_field_name("value")):
        target = field_text(node, "key") if "function" in value.type else ""
    else:
        target = field_text(node, "name") if node.type.endswith(_NAMED) else ""
    return target if target.isidentifier() and target != "exports" else ""


def _parameter(node: Node) -> tuple[str, str, bool]:
    text, kind = text_of(node), "".join(field_text(node, "type").split())
    name = "".join(re.split(r"[:=?]", text)[0].removesuffix(field_text(node, "type")).split())
    has_default = node.child_by_field_name("value") is not None or node.type == "assignment_pattern"
    is_optional = node.type.startswith(("optional", "variadic")) or text.startswith(("*", "..."))
    return name, kind, has_default or is_optional
