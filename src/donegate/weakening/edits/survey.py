"""Everything that a change did to the tests, as far as the text tells."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from donegate import syntax
from donegate.tree.content import Change, Diff
from donegate.weakening import outline
from donegate.weakening.edits import grading, interface, pairing, shared
from donegate.weakening.edits.grading import Grade
from donegate.weakening.edits.interface import Interface
from donegate.weakening.edits.shelf import Place, Shelf
from donegate.weakening.edits.suite import Suite, Test, differ, digest
from donegate.weakening.outline.tokenizer import Tokenizer
from donegate.weakening.outline.units import Tokens, Unit

_MOSTLY = 0.8


@dataclass(eq=False, slots=True)
class Edit:
    """What became of one old test."""

    old: Test
    new: Test | None
    grade: Grade = Grade.CHANGED
    reason: str = ""

    @property
    def is_moved(self) -> bool:
        return self.new is not None and self.new.key != self.old.key

    @property
    def digest(self) -> str:
        """Empty for a test that is word for word what it was."""
        return digest(self.old.units, self.new.units if self.new else ())


class Survey:
    def __init__(self, diff: Diff, files: Sequence[Change], inline: Sequence[Change]) -> None:
        self._diff, self._shelf = diff, Shelf()
        self._places: dict[object, Place | None] = {}
        self.old, self.new = Suite(self._shelf), Suite(self._shelf)
        is_code = {change.path: self._read(change, is_source=False) for change in files}
        code = [change for change in files if is_code[change.path]]
        code += [change for change in inline if self._read(change, is_source=True)]
        heirs = pairing.successors(self.old, self.new, lambda: self.interface)
        self.edits: list[Edit] = []
        untouched: set[Test] = set()
        for test in self.old.tests:
            if heir := heirs.pop(test, None):
                before, after = test.units, heir.units
                graded = grading.grade(before, after, lambda: self.interface)
                self.edits.append(Edit(test, heir, *graded))
                untouched.update(() if differ(before, after) else (heir,))
            else:
                self.edits.append(Edit(test, None))
        self.doubtful = [e for e in self.edits if e.grade > Grade.FOLLOWS or e.is_moved]
        self.written = [test for test in self.new.tests if test not in untouched]
        found = [
            shared.of_code(each, self.old, self.new, lambda: self.interface, self._is_asked_for)
            for each in code
        ]
        found += [shared.of_data(diff, each) for each in files if not is_code[each.path]]
        self.shared = [edit for edit in found if edit]

    @cached_property
    def interface(self) -> Interface:
        """It takes a parse of all changed source, which added tests can do without."""
        return Interface() if self.old.is_empty else interface.compare(self._diff)

    def _read(self, change: Change, *, is_source: bool) -> bool:
        """Into the suites. False for a file that is no code that we can read."""
        path = change.path
        if "__mocks__" in path or not syntax.language_of(path):
            return False
        with Tokenizer.remembering():
            before = self._shelve(path, change.old, self._diff.old_text(path), is_source)
            after = before and self._shelve(path, change.new, self._diff.new_text(path), is_source)
        if not before or not after:
            return False
        self.old.add(path, before)
        self.new.add(path, after)
        return True

    def _shelve(self, path: str, blob: str, text: str | None, is_source: bool) -> Place | None:
        if blob and text is None:
            return None
        # A file that was only moved is read once. The doctest of a package bears its folder's name.
        *folders, name = path.split("/")
        key = (blob, name, "__init__" in name and "".join(folders[-1:]), is_source)
        if key not in self._places:
            read = outline.read(path, text, is_source=is_source)
            self._places[key] = self._shelf.put(read.units) if read else None
        return self._places[key]

    def _is_asked_for(self, name: str) -> bool:
        return name in self._names_in_written

    @cached_property
    def _names_in_written(self) -> set[str]:
        return {unit.name for test in self.written for unit in test.units}

    def went_with_its_feature(self, units: Iterable[Unit]) -> bool:
        """These were about something that the change took out of the source."""
        removed, members = self.interface.removed, self.interface.removed_members
        return any(
            not removed.isdisjoint(unit.tokens)
            if unit.role == "import"
            else grading.uses_removed_feature(unit.tokens, self.interface)
            or (unit.is_doctest and (unit.name in removed or unit.name in members))
            for unit in units
        )


class Heirs:
    """New and edited tests that run, and so may have taken over from others."""

    def __init__(self, survey: Survey, tests: Sequence[Test]) -> None:
        self._survey, self._tests = survey, tests

    def carry_on(self, test: Test, *, wholly: bool) -> bool:
        """It has a twin, or they took over its values and calls, as in a merge or a split."""
        if any(not differ(test.units, each.units) for each in self._survey.new.twins_of(test)):
            return True
        wanted = pairing.facts(test.own, self._survey.interface)
        return bool(wanted) and len(wanted & self._facts) >= len(wanted) * (
            1 if wholly else _MOSTLY
        )

    def keep_cases(self, old: Test, new: Test) -> bool:
        """The values of each row of `old` still stand side by side, in `new` or in one of them."""
        interface = self._survey.interface
        holders = (_Cases(new.units), self._cases)
        rows = [row for unit in old.units for row in unit.parts(unit.rows)]
        if not rows:  # a table of a kind that we cannot read: every value has to stay
            rows = [(value,) for unit in old.units for value in pairing.values(unit.tokens)]
        return bool(rows) and all(
            not interface.removed.isdisjoint(row)
            or grading.uses_removed_feature(row, interface)
            or any(row in each for each in holders)
            for row in rows
        )

    @cached_property
    def _facts(self) -> set[str]:
        return pairing.facts(self._units(), self._survey.interface)

    @cached_property
    def _cases(self) -> _Cases:
        return _Cases(self._units())

    def _units(self) -> Iterator[Unit]:
        """Each once for each file of tests."""
        for _, tests in groupby(self._tests, lambda test: test.path):
            yield from dict.fromkeys(unit for test in tests for unit in test.units)


class _Cases:
    def __init__(self, units: Iterable[Unit]) -> None:
        self._rows: set[Tokens] = set()
        self._values: set[str] = set()
        for unit in units:
            self._rows.update(unit.parts(unit.rows))
            self._values.add(_side_by_side(unit.tokens))

    def __contains__(self, row: Tokens) -> bool:
        if row in self._rows:
            return True
        wanted = _side_by_side(row)
        return bool(pairing.values(row)) and any(wanted in each for each in self._values)


def _side_by_side(tokens: Tokens) -> str:
    return "\0".join(("", *pairing.values(tokens), ""))
