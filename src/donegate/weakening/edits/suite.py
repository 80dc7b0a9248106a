"""The tests of the changed files on one side of a change, each with all that it rests on.

Only the names of tests stay in memory. Their code is fetched from the shelf a file at a time,
so it is cheapest to go through them in order.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from donegate import state
from donegate.weakening.edits.shelf import Place, Shelf
from donegate.weakening.outline.units import Tokens, Trail, Unit

Key = tuple[str, str, bool]
_ByName = dict[str, list[Unit]]

_OPEN_BYTES = 2**18  # of the shelf; the files take some six times as much once they are open


@dataclass(eq=False, slots=True)
class Test:
    path: str
    scope: Trail
    name: str
    is_doctest: bool
    suite: Suite

    @property
    def title(self) -> str:
        return "::".join((*self.scope, self.name))

    @property
    def key(self) -> Key:
        return self.path, self.title, self.is_doctest

    @property
    def label(self) -> str:
        return f"{self.path}::{self.title}" + " (doctest)" * self.is_doctest

    @property
    def own(self) -> list[Unit]:
        """Several where a runner could not tell them apart by name."""
        return self.suite.file(self.path).tests[self.key]

    @property
    def units(self) -> list[Unit]:
        return self.suite.file(self.path).around(self.own)

    def with_class_fixtures(self) -> list[Unit]:
        """A fixture of its class may reach it through one that is inherited from another file."""
        file = self.suite.file(self.path)
        members = (unit for unit in file.units if unit.scope and unit.scope == self.scope)
        return file.around([*self.own, *(unit for unit in members if "fixture" in unit.tokens)])


class _Helpers:
    """The units that other files can draw on: of files without tests, and of Go's packages."""

    def __init__(self) -> None:
        self.in_file: dict[str, _ByName] = {}
        self.everywhere: _ByName = {}
        self.in_package: dict[str, _ByName] = {}

    def add(self, path: str, named: _ByName) -> None:
        self.in_file[path] = named
        index = self.everywhere
        if path.endswith(".go"):
            index = self.in_package.setdefault(_folder(path), {})
        for unit in chain.from_iterable(named.values()):
            if unit.role == "support" and not unit.scope:
                index.setdefault(unit.name, []).append(unit)


class File:
    def __init__(self, path: str, units: list[Unit], helpers: _Helpers) -> None:
        self.units, self._helpers = units, helpers
        self.tests: dict[Key, list[Unit]] = {}
        self.named: _ByName = {}
        self._ambient: list[Unit] = []
        self._reached: dict[Unit, list[Unit]] = {}
        for unit in units:
            if unit.role == "test":
                self.tests.setdefault((path, unit.title, unit.is_doctest), []).append(unit)
            elif unit.role == "ambient":
                self._ambient.append(unit)
            else:
                self.named.setdefault(unit.name, []).append(unit)

    def around(self, own: list[Unit]) -> list[Unit]:
        """Those, the ambient units around them, and whatever all these name, at any remove."""
        if own[0].is_doctest:
            return own
        found = dict.fromkeys((*own, *(unit for unit in self._ambient if encloses(unit, own[0]))))
        for unit in (waiting := list(found)):
            if unit not in self._reached:
                self._reached[unit] = self._named_by(unit)
            for each in self._reached[unit]:
                if each not in found:
                    found[each] = None
                    waiting.append(each)
        return waiting

    def _named_by(self, user: Unit) -> list[Unit]:
        """What its names may mean: in its own file first, then in a shared one."""
        helpers, found = self._helpers, []
        named = helpers.in_file.get(user.path, self.named)
        package = helpers.in_package.get(_folder(user.path), {})
        for name in user.names:
            if local := named.get(name):
                found += (local := [unit for unit in local if encloses(unit, user)] or local)
                if any(unit.role == "support" for unit in local):
                    continue
            for index in (helpers.everywhere, package):
                if name in index:
                    found += [unit for unit in index[name] if unit.path != user.path]
        return found


class Suite:
    def __init__(self, shelf: Shelf) -> None:
        self.tests_in: dict[str, list[Test]] = {}  # only the files that have some
        self.is_empty = True
        self._shelf = shelf
        self._places: dict[str, Place] = {}
        self._helpers = _Helpers()
        self._open: dict[str, File] = {}  # the one used last comes last

    def add(self, path: str, place: Place) -> None:
        """Every file has to be added before a test is asked for its units."""
        self._places[path] = place
        file = File(path, self._shelf.get(place, path), self._helpers)
        self.is_empty = self.is_empty and not file.units
        if firsts := [own[0] for own in file.tests.values()]:
            self.tests_in[path] = [Test(path, u.scope, u.name, u.is_doctest, self) for u in firsts]
        if not file.tests or path.endswith(".go"):
            self._helpers.add(path, file.named)

    @property
    def tests(self) -> Iterator[Test]:
        return (test for tests in self.tests_in.values() for test in tests)

    def file(self, path: str) -> File:
        """An empty one for a file that did not change."""
        if path not in self._places:
            return File(path, [], self._helpers)
        if not (file := self._open.pop(path, None)):
            while len(self._open) > 1 and self._size(path, *self._open) > _OPEN_BYTES:
                del self._open[next(iter(self._open))]
            file = File(path, self._shelf.get(self._places[path], path), self._helpers)
        self._open[path] = file
        return file

    def has_body(self, tokens: Tokens) -> bool:
        """Whether a unit of any file has them."""
        return hash(tokens) in self._bodies

    def twins_of(self, test: Test) -> list[Test]:
        """Those whose own code is the same as its."""
        return self._by_body.get(_body(test), [])

    def _size(self, *paths: str) -> int:
        return sum(self._places[path].size for path in paths)

    @cached_property
    def _bodies(self) -> set[int]:
        return {hash(unit.tokens) for path in self._places for unit in self.file(path).units}

    @cached_property
    def _by_body(self) -> dict[int, list[Test]]:
        found = defaultdict(list)
        for test in self.tests:
            found[_body(test)].append(test)
        return found


def differ(old: Sequence[Unit], new: Sequence[Unit]) -> bool:
    return _contents(old) != _contents(new)


def digest(old: Sequence[Unit], new: Sequence[Unit]) -> str:
    """Of what differs, so that it outlasts edits elsewhere in a file. Empty if nothing does."""
    before, after = _contents(old), _contents(new)
    return "" if before == after else state.digest(sorted(before - after), sorted(after - before))


def encloses(outer: Unit, inner: Unit | Test) -> bool:
    return inner.scope[: len(outer.scope)] == outer.scope


def _contents(units: Sequence[Unit]) -> set[tuple[str, Tokens]]:
    return {(unit.role, unit.tokens) for unit in units}


def _body(test: Test) -> int:
    return hash(tuple(unit.tokens for unit in test.own))


def _folder(path: str) -> str:
    return path.rpartition("/")[0]
