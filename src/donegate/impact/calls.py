"""What a call passes, and whether that still fits the function."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from donegate.impact import files, roles
from donegate.impact.mentions import Arguments, Mention
from donegate.impact.model import Signature, Subject

if TYPE_CHECKING:
    from tree_sitter import Node


def arguments_after(name: Node) -> Arguments | None:
    """None where the name is not called."""
    for holder in islice(roles.ancestors(name), 3):
        listed = holder.child_by_field_name("arguments")
        if listed is not None and name.end_byte <= listed.start_byte:
            passed = [listed] if "generator" in listed.type else items(listed)
            named = (each for each in passed if each.type == "keyword_argument")
            keywords = tuple(roles.text(each.child_by_field_name("name")) for each in named)
            return Arguments(len(passed) - len(keywords), keywords, any(map(is_spread, passed)))
        if "argument" in holder.type:
            break
    return None


def items(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def is_spread(node: Node) -> bool:
    is_splat = any("splat" in each.type for each in (node, *node.named_children[:1]))
    return is_splat or "variadic" in node.type or roles.text(node).startswith("...")


def misfit(subject: Subject, mention: Mention) -> tuple[str, bool] | None:
    """Why a call that fitted the old signature does not fit the new one, and whether that is
    because it passes something that is gone. None where it fits, or is no call."""
    assert subject.signatures is not None
    if mention.arguments is None:
        return None
    old, new = (_fault(signature, mention.arguments) for signature in subject.signatures)
    if new and files.family(mention.path) == "javascript":
        return (new[0], False) if new != old else None  # any number of arguments is legal
    return None if old else new


def _fault(signature: Signature, arguments: Arguments) -> tuple[str, bool] | None:
    for keyword in arguments.keywords:
        if keyword not in signature.names and not signature.any_keyword:
            return f"passes `{keyword}`, which it no longer takes", True
    if arguments.spread:
        return None
    if signature.positional is not None and arguments.positional > signature.positional:
        return "passes more arguments than it now takes", True
    given = {*signature.names[: arguments.positional], *arguments.keywords}
    missing = [name for name in signature.required if name not in given]
    return (f"does not pass `{missing[0]}`", False) if missing else None
