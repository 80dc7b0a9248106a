"""The tests of the changed files on one side of a change, each with all that it rests on."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from donegate import state
from donegate.weakening.outline.units import Unit


@dataclass(eq=False)
class Test:
    own: list[Unit]  # several where a runner could not tell them apart by name
    suite: Suite

    @property
    def first(self) -> Unit:
        return self.own[0]

    @property
    def key(self) -> tuple[str, str, bool]:
        return self.first.path, self.first.title, self.first.is_doctest

    @property
    def label(self) -> str:
        title = self.first.title + " (doctest)" * self.first.is_doctest
        return f"{self.first.path}::{title}"

    @cached_property
    def units(self) -> list[Unit]:
        """Its own, the ambient ones around it, and whatever those name, at any remove."""
        first = self.first
        if first.is_doctest:
            return self.own
        around = (unit for unit in self.suite.ambient[first.path] if _encloses(unit, first))
        found = dict.fromkeys((*self.own, *around))
        for unit in (waiting := list(found)):
            for name in unit.names:
                reached = [each for each in self.suite.lookup(name, unit) if each not in found]
                found.update(dict.fromkeys(reached))
                waiting += reached
        return waiting

    def with_class_fixtures(self) -> list[Unit]:
        """A fixture of its class may reach it through one that is inherited from another file."""
        own = (unit for unit in self.suite.files[self.first.path] if "fixture" in unit.tokens)
        fixtures = [unit for unit in own if unit.scope and unit.scope == self.first.scope]
        return Test([*self.own, *fixtures], self.suite).units


class Suite:
    def __init__(self, units: Iterable[Unit]) -> None:
        self.files: dict[str, list[Unit]] = defaultdict(list)
        self.ambient: dict[str, list[Unit]] = defaultdict(list)
        self._named: dict[str, list[Unit]] = defaultdict(list)
        self.tests: dict[tuple[str, str, bool], Test] = {}
        for unit in units:
            self.files[unit.path].append(unit)
            if unit.role == "test":
                test = Test([unit], self)
                if (known := self.tests.setdefault(test.key, test)) is not test:
                    known.own.append(unit)
            elif unit.role == "ambient":
                self.ambient[unit.path].append(unit)
            else:
                self._named[unit.name].append(unit)
        self.test_files = {path for path, _, _ in self.tests}
        self.bodies = {unit.tokens for units in self.files.values() for unit in units}

    def lookup(self, name: str, user: Unit) -> list[Unit]:
        """What `name` may mean in `user`: in its own file first, then in a shared one."""
        named = self._named.get(name, ())
        local = [unit for unit in named if unit.path == user.path]
        local = [unit for unit in local if _encloses(unit, user)] or local
        if any(unit.role == "support" for unit in local):
            return local
        return local + [
            unit
            for unit in named
            if unit.role == "support" and unit.path != user.path and self._shares(unit, user)
        ]

    def _shares(self, unit: Unit, user: Unit) -> bool:
        if unit.path.endswith(".go"):
            return posixpath.dirname(unit.path) == posixpath.dirname(user.path)
        return not unit.scope and unit.path not in self.test_files


def digest(old: Iterable[Unit], new: Iterable[Unit]) -> str:
    """Of what differs, so that it outlasts edits elsewhere in a file. Empty if nothing does."""
    before, after = ({(unit.role, unit.tokens) for unit in units} for units in (old, new))
    return "" if before == after else state.digest(sorted(before - after), sorted(after - before))


def _encloses(outer: Unit, inner: Unit) -> bool:
    return inner.scope[: len(outer.scope)] == outer.scope
