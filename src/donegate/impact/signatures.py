"""Functions whose parameters or result changed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from donegate.impact import model, roles
from donegate.impact.calls import is_spread, items
from donegate.impact.documents import Document
from donegate.impact.edits import Edit
from donegate.impact.model import Signature, Subject

if TYPE_CHECKING:
    from tree_sitter import Node

_CONSTRUCTORS = ("__init__", "constructor")
_Key = tuple[str, str]  # the owner and the name


def changed(edit: Edit) -> Iterator[Subject]:
    if edit.new.kind != "source" or not (edit.old.text and edit.new.text):
        return
    # One side after the other, since only one large syntax tree is held at a time.
    touched = {*_headers(edit.new, edit.added), *_headers(edit.old, edit.removed)}
    earlier = {key: _signature(old) for key in sorted(touched) if (old := _find(edit.old, key))}
    for (owner, name), before in earlier.items():
        new = _find(edit.new, (owner, name))
        if new and before.text != (after := _signature(new)).text:
            owner, name = ("", owner) if name in _CONSTRUCTORS else (owner, name)
            kind = model.MEMBER if owner else model.NAME
            line = new.start_point[0] + 1
            yield Subject(name, kind, edit.new.path, line, owner=owner, signatures=(before, after))


def _headers(document: Document, lines: Iterable[int]) -> Iterator[_Key]:
    """The functions whose header lies on one of these lines."""
    for line in lines:
        row = document.lines[line - 1]
        columns = (len(row) - len(row.lstrip()), row.find("("))
        for node in (document.node(line, column) for column in columns if column >= 0):
            function = node and next(filter(_has_parameters, (node, *roles.ancestors(node))), None)
            body = function and function.child_by_field_name("body")
            if function and (body is None or line - 1 <= body.start_point[0]):
                yield _key(function)


def _has_parameters(node: Node) -> bool:
    return node.type in roles.FUNCTIONS and node.child_by_field_name("parameters") is not None


def _key(function: Node) -> _Key:
    name = function.child_by_field_name("name")
    if name is None and (holder := function.parent):  # const f = () => ..., exports.f = ...
        name = holder.child_by_field_name("name") or holder.child_by_field_name("left")
    return roles.owner_of(function), roles.text(name).rpartition(".")[2]


def _find(document: Document, key: _Key) -> Node | None:
    """The last one, which for overloads is the implementation."""
    for mention in reversed(document.mentions(key[1]) if key[1] else []):
        node = document.node_of(mention)
        for holder in list(roles.ancestors(node))[:2] if node else ():
            value = holder.child_by_field_name("value") or holder.child_by_field_name("right")
            for function in (holder, value):
                if function and _has_parameters(function) and _key(function) == key:
                    return function
    return None


def _signature(function: Node) -> Signature:
    parameters = function.child_by_field_name("parameters")
    assert parameters is not None
    names: list[str] = []
    required: list[str] = []
    positional: int | None = 0
    keyword_only = any_keyword = False
    for parameter in items(parameters):
        text = roles.text(parameter)
        labels = [roles.text(each) for each in parameter.children_by_field_name("name")]
        labels = labels or re.findall(r"\w+", text.partition(":")[0].partition("=")[0])[-1:]
        if text.startswith("**"):
            any_keyword = True
        elif parameter.type == "keyword_separator":
            keyword_only = True
        elif is_spread(parameter) and parameter.type != "parameter_declaration":
            positional, keyword_only = None, True
        elif labels and labels[0] not in ("self", "cls", "this"):
            names += labels
            if not _is_optional(parameter):
                required += labels
            if positional is not None and not keyword_only:
                positional += len(labels)
    result = function.child_by_field_name("return_type") or function.child_by_field_name("result")
    listed = ", ".join(roles.text(parameter) for parameter in items(parameters))
    text = f"({listed})" + (f" -> {roles.text(result).lstrip(': ')}" if result else "")
    if roles.text(function)[:40].lstrip().removeprefix("pub ").startswith("async "):
        text = f"async {text}"
    return Signature(" ".join(text.split()), tuple(names), tuple(required), positional, any_keyword)


def _is_optional(parameter: Node) -> bool:
    return parameter.type in ("optional_parameter", "assignment_pattern") or bool(
        parameter.child_by_field_name("value")
    )
