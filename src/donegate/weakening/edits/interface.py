"""How the names and signatures of the code under test changed: what a test may have to follow."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from donegate import syntax
from donegate.runs.testfiles import is_settings, is_test_side
from donegate.weakening import outline
from donegate.weakening.outline.units import descendants, field_text, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

    from donegate.tree.content import Diff

_WORD = re.compile(r"[\w$]+")
_NAMED = ("_definition", "_declaration", "_item", "_spec", "_declarator", "_variant", "_signature")
_CONSTRUCTORS = ("__init__", "constructor")
_MANY = 300  # new definitions that one which went is compared with
_SAME_BODY = 0.6  # the share of tokens from which a new definition counts as an old one renamed


@dataclass
class _Definition:
    path: str
    name: str
    owner: str  # the class or type of a member
    body: Counter[str]
    parameters: list[tuple[str, str, bool]] = field(default_factory=list)  # name, type, optional
    result: str = ""
    is_async: bool = False


@dataclass
class Interface:
    went: set[str] = field(default_factory=set)
    renamed: set[str] = field(default_factory=set)  # the names that went, and those that came
    moved: set[str] = field(default_factory=set)
    reshaped: set[str] = field(default_factory=set)  # callables that an old call no longer fits
    shrunk: set[str] = field(default_factory=set)  # those of them that lost a parameter
    removed: set[str] = field(default_factory=set)  # gone, with nothing like it in its place
    removed_members: set[str] = field(default_factory=set)  # the same for methods and parameters
    files: set[str] = field(default_factory=set)  # the changed source
    defined: set[str] = field(default_factory=set)  # at the top level of the changed source


def compare(diff: Diff) -> Interface:
    old: list[_Definition] = []
    new: list[_Definition] = []
    words_now: set[str] = set()
    for change in diff.changes:
        path = change.path
        if syntax.language_of(path) and not is_test_side(path) and not is_settings(path):
            before, after = _source(path, diff.old_text(path)), _source(path, diff.new_text(path))
            old += _definitions(path, before, is_whole=not change.new)
            new += _definitions(path, after, is_whole=not change.old)
            words_now.update(_WORD.findall(after))
    counts = Counter(each.name for each in new)
    counts.subtract(each.name for each in old)
    places = {(each.path, each.name) for each in old}
    went = {name for name, count in counts.items() if count < 0}
    # A second definition of a name is no rename: the first is still there to be tested.
    came = {name for name, count in counts.items() if count > 0}
    came -= {each.name for each in old if not each.owner}
    interface = Interface(
        files={each.path for each in (*old, *new)},
        went=went,
        renamed=went | came,
        moved={e.name for e in new if not counts[e.name] and (e.path, e.name) not in places},
        defined={each.name for each in new if not each.owner},
    )
    arrived, staying = [each for each in new if counts[each.name] > 0], {e.name for e in new}
    by_name = {(each.owner, each.name): each for each in new}
    for gone in old:
        if heir := by_name.get((gone.owner, gone.name)) or _likest(gone, arrived):
            _compare_signatures(gone, heir, interface)
        elif gone.name not in staying:
            (interface.removed_members if gone.owner else interface.removed).add(gone.name)
    interface.removed_members -= words_now
    return interface


def _source(path: str, text: str | None) -> str:
    """Less its inline tests."""
    has_tests = text and ("test)]" in text or "import.meta.vitest" in text)
    return outline.with_old_tests(path, "", text) if text and has_tests else text or ""


def _likest(gone: _Definition, arrived: list[_Definition]) -> _Definition | None:
    def likeness(other: _Definition) -> float:
        size = max(gone.body.total(), other.body.total(), 1)
        return (gone.body & other.body).total() / size

    if len(arrived) > _MANY:
        arrived = [each for each in arrived if each.path == gone.path][:_MANY]
    best = max(arrived, key=likeness, default=None)
    return best if best and likeness(best) >= _SAME_BODY else None


def _compare_signatures(old: _Definition, new: _Definition, interface: Interface) -> None:
    """One more optional parameter is no change to follow: every old call still fits."""
    before, after = old.parameters, new.parameters
    fits = (
        len(before) <= len(after)
        and all(
            was[0] == now[0] and _agree(was[1], now[1]) and was[2] <= now[2]
            for was, now in zip(before, after, strict=False)
        )
        and all(optional for _, _, optional in after[len(before) :])
        and _agree(old.result, new.result)
        and old.is_async == new.is_async
    )
    if not fits:
        callables = {each.owner if each.name in _CONSTRUCTORS else each.name for each in (old, new)}
        interface.reshaped |= callables
        if len(after) < len(before):
            interface.shrunk |= callables
            interface.removed_members |= {was[0] for was in before} - {now[0] for now in after}


def _agree(old_type: str, new_type: str) -> bool:
    return not old_type or not new_type or old_type == new_type


def _definitions(path: str, text: str, *, is_whole: bool) -> list[_Definition]:
    """A file that comes or goes as a whole also defines its own name, and its folder's."""
    tree = syntax.parse(path, text)
    try:
        found = list(_walk(path, tree.root_node, "")) if tree else []
    except RecursionError:
        found = []
    if is_whole and text:
        *folders, stem = path.rpartition(".")[0].split("/")
        module = folders[-1] if folders and stem in ("__init__", "index", "mod") else stem
        found.append(_Definition(path, module, "", Counter(_WORD.findall(text))))
    return found


def _walk(path: str, node: Node, owner: str) -> Iterator[_Definition]:
    for child in node.named_children:
        if not (name := _defined_name(child)):
            inside = field_text(child, "type") if child.type == "impl_item" else owner
            yield from _walk(path, child, inside)
            continue
        value = child.child_by_field_name("value") or child.child_by_field_name("right")
        if value and value.type == "identifier" and not owner:
            continue  # `Old = New` keeps a former name alive, and defines nothing
        function = value if value and "function" in value.type else child
        leaves = (text_of(each) for each in descendants(function) if each.is_named)
        body = Counter(word for word in leaves if word != name and _WORD.fullmatch(word))
        receiver = _WORD.findall(field_text(child, "receiver"))
        definition = _Definition(path, name, receiver[-1] if receiver else owner, body)
        yield definition
        listed = function.child_by_field_name("parameters")
        if listed or function.child_by_field_name("parameter"):
            parts = (
                listed.named_children if listed else function.children_by_field_name("parameter")
            )
            definition.parameters = [_parameter(each) for each in parts if not each.is_extra]
            definition.result = field_text(function, "return_type") or field_text(
                function, "result"
            )
            definition.result = definition.result or "()" * path.endswith((".go", ".rs"))
            definition.is_async = "async" in text_of(function).partition("(")[0].split()
            for attribute in set(re.findall(r"\b(?:self|this)\.(\w+) *=[^=]", text_of(function))):
                yield _Definition(path, attribute, owner or name, Counter())
        else:
            members = list(_walk(path, child, name))
            if "struct" in text_of(child).partition("{")[0].split():
                definition.parameters = [(each.name, "", False) for each in members]
            yield from members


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
