"""How the names and signatures of the code under test changed: what a test may have to follow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from donegate import syntax
from donegate.runs.testfiles import is_settings, is_test_side
from donegate.weakening.edits import definitions
from donegate.weakening.edits.definitions import Definition

if TYPE_CHECKING:
    from donegate.tree.content import Diff

_CONSTRUCTORS = ("__init__", "constructor")
_MANY = 300  # new definitions that one which went is compared with
_SAME_BODY = 0.6  # the share of tokens from which a new definition counts as an old one renamed

_Files = dict[str, list[Definition]]
_Bodies = list[tuple[Definition, Counter[str]]]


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


LazyInterface = Callable[[], Interface]


def compare(diff: Diff) -> Interface:
    old, new = _read(diff)
    interface = Interface(files={path for path in old if old[path] or new[path]})
    counts = Counter(each.name for each in _all(new))
    staying = set(counts)
    counts.subtract(each.name for each in _all(old))
    interface.went = {name for name, count in counts.items() if count < 0}
    came = {name for name, count in counts.items() if count > 0}
    # A second definition of a name is no rename: the first is still there to be tested.
    interface.renamed = interface.went | came.difference(e.name for e in _all(old) if not e.owner)
    interface.defined = {each.name for each in _all(new) if not each.owner}
    for path, found in new.items():
        names = {each.name for each in found if not counts[each.name]}
        interface.moved |= names.difference(each.name for each in old[path])
    for gone, heir in _heirs(diff, old, new, came):
        if heir:
            _compare_signatures(gone, heir, interface)
        elif gone.name not in staying:
            (interface.removed_members if gone.owner else interface.removed).add(gone.name)
    for path in new:
        if interface.removed_members:
            text = definitions.source(path, diff.new_text(path))
            interface.removed_members.difference_update(definitions.WORD.findall(text))
    return interface


def _read(diff: Diff) -> tuple[_Files, _Files]:
    by_blob: dict[tuple[str, str], list[Definition]] = {}  # a file that only moved is read once
    known: dict[Definition, Definition] = {}  # most are the same on both sides

    def read(path: str, blob: str, text: str | None, *, is_whole: bool) -> list[Definition]:
        if not (text := definitions.source(path, text)):
            return []
        if (key := (blob, path.rpartition(".")[2])) not in by_blob:
            by_blob[key] = [known.setdefault(each, each) for each in definitions.read(path, text)]
        return [*by_blob[key], definitions.module(path)] if is_whole else by_blob[key]

    old, new = {}, {}
    for change in diff.changes:
        path = change.path
        if syntax.language_of(path) and not is_test_side(path) and not is_settings(path):
            old[path] = read(path, change.old, diff.old_text(path), is_whole=not change.new)
            new[path] = read(path, change.new, diff.new_text(path), is_whole=not change.old)
    return old, new


def _all(files: _Files) -> Iterator[Definition]:
    return (each for found in files.values() for each in found)


def _heirs(
    diff: Diff, old: _Files, new: _Files, came: set[str]
) -> Iterator[tuple[Definition, Definition | None]]:
    """By name, else by body. A file is parsed again for the few bodies that this takes."""

    def bodies(path: str, files: _Files, places: list[int]) -> _Bodies:
        if not places:
            return []
        text = definitions.source(path, (diff.old_text if files is old else diff.new_text)(path))
        found = definitions.bodies(path, text, places)
        return list(zip((files[path][at] for at in places), found, strict=True))

    def arrivals(path: str) -> _Bodies:
        places = [at for at, each in enumerate(new[path]) if each.name in came]
        return bodies(path, new, places[:_MANY])

    by_name = {each[:2]: each for each in _all(new)}
    are_few = sum(each.name in came for each in _all(new)) <= _MANY
    arrived: _Bodies | None = None
    for path, found in old.items():
        yield from ((each, by_name[each[:2]]) for each in found if each[:2] in by_name)
        if not (orphans := [at for at, each in enumerate(found) if each[:2] not in by_name]):
            continue
        if not are_few:
            arrived = arrivals(path)
        elif arrived is None:
            arrived = [each for other in new for each in arrivals(other)]
        if arrived:
            yield from ((each, _likest(body, arrived)) for each, body in bodies(path, old, orphans))
        else:
            yield from ((found[at], None) for at in orphans)


def _likest(body: Counter[str], arrived: _Bodies) -> Definition | None:
    best, most, size = None, 0.0, body.total()
    for definition, other in arrived:
        smaller, larger = sorted((size, other.total()))
        if smaller and smaller / larger >= _SAME_BODY:
            common = sum(min(body[word], other[word]) for word in body.keys() & other.keys())
            if common / larger > most:
                best, most = definition, common / larger
    return best if most >= _SAME_BODY else None


def _compare_signatures(old: Definition, new: Definition, interface: Interface) -> None:
    """One more optional parameter is no change to follow: every old call still fits."""
    if old.signature == new.signature:
        return
    before, after = old.signature.parameters, new.signature.parameters
    fits = (
        len(before) <= len(after)
        and all(
            was[0] == now[0] and _agree(was[1], now[1]) and was[2] <= now[2]
            for was, now in zip(before, after, strict=False)
        )
        and all(optional for _, _, optional in after[len(before) :])
        and _agree(old.signature.result, new.signature.result)
        and old.signature.is_async == new.signature.is_async
    )
    if not fits:
        callables = {each.owner if each.name in _CONSTRUCTORS else each.name for each in (old, new)}
        interface.reshaped |= callables
        if len(after) < len(before):
            interface.shrunk |= callables
            interface.removed_members |= {was[0] for was in before} - {now[0] for now in after}


def _agree(old_type: str, new_type: str) -> bool:
    return not old_type or not new_type or old_type == new_type
