"""Functions whose parameters or result changed, and whether a call still fits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from donegate.impact import files, model, roles
from donegate.impact.documents import Document
from donegate.impact.edits import Edit
from donegate.impact.mentions import Mention
from donegate.impact.model import Signature, Subject

if TYPE_CHECKING:
    from tree_sitter import Node

_CONSTRUCTORS = ("__init__", "constructor")
_Key = tuple[str, str]  # the owner and the name


def changed(edit: Edit) -> Iterator[Subject]:
    if edit.new.kind != "source" or not (edit.old.text and edit.new.text):
        return
    touched = {*_headers(edit.old, edit.removed), *_headers(edit.new, edit.added)}
    for owner, name in sorted(touched):
        old, new = (_find(document, (owner, name)) for document in (edit.old, edit.new))
        if old is None or new is None:
            continue
        before, after = _signature(old), _signature(new)
        if before.text != after.text:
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
    for parameter in _items(parameters):
        text = roles.text(parameter)
        labels = [roles.text(each) for each in parameter.children_by_field_name("name")]
        labels = labels or re.findall(r"\w+", text.partition(":")[0].partition("=")[0])[-1:]
        if text.startswith("**"):
            any_keyword = True
        elif parameter.type == "keyword_separator":
            keyword_only = True
        elif _is_spread(parameter) and parameter.type != "parameter_declaration":
            positional, keyword_only = None, True
        elif labels and labels[0] not in ("self", "cls", "this"):
            names += labels
            if not _is_optional(parameter):
                required += labels
            if positional is not None and not keyword_only:
                positional += len(labels)
    result = function.child_by_field_name("return_type") or function.child_by_field_name("result")
    listed = ", ".join(roles.text(parameter) for parameter in _items(parameters))
    text = f"({listed})" + (f" -> {roles.text(result).lstrip(': ')}" if result else "")
    if roles.text(function)[:40].lstrip().removeprefix("pub ").startswith("async "):
        text = f"async {text}"
    return Signature(" ".join(text.split()), tuple(names), tuple(required), positional, any_keyword)


def _items(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def _is_spread(node: Node) -> bool:
    is_splat = any("splat" in each.type for each in (node, *node.named_children[:1]))
    return is_splat or "variadic" in node.type or roles.text(node).startswith("...")


def _is_optional(parameter: Node) -> bool:
    return parameter.type in ("optional_parameter", "assignment_pattern") or bool(
        parameter.child_by_field_name("value")
    )


def misfit(subject: Subject, mention: Mention, document: Document) -> tuple[str, bool] | None:
    """Why a call that fitted the old signature does not fit the new one, and whether that is
    because it passes something that is gone. None where it fits, or is no call."""
    assert subject.signatures is not None
    arguments = _arguments(document.node_of(mention))
    if arguments is None:
        return None
    old, new = (_fault(signature, arguments) for signature in subject.signatures)
    if new and files.family(mention.path) == "javascript":
        return (new[0], False) if new != old else None  # any number of arguments is legal
    return None if old else new


def _arguments(node: Node | None) -> list[Node] | None:
    for holder in list(roles.ancestors(node))[:3] if node else ():
        arguments = holder.child_by_field_name("arguments")
        if arguments is not None and node is not None and node.end_byte <= arguments.start_byte:
            return [arguments] if "generator" in arguments.type else _items(arguments)
        if "argument" in holder.type:
            break
    return None


def _fault(signature: Signature, arguments: list[Node]) -> tuple[str, bool] | None:
    keywords = [
        roles.text(argument.child_by_field_name("name"))
        for argument in arguments
        if argument.type == "keyword_argument"
    ]
    for keyword in keywords:
        if keyword not in signature.names and not signature.any_keyword:
            return f"passes `{keyword}`, which it no longer takes", True
    if any(map(_is_spread, arguments)):
        return None
    count = len(arguments) - len(keywords)
    if signature.positional is not None and count > signature.positional:
        return "passes more arguments than it now takes", True
    given = {*signature.names[:count], *keywords}
    missing = [name for name in signature.required if name not in given]
    return (f"does not pass `{missing[0]}`", False) if missing else None
