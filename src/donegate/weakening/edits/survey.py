"""Everything that a change did to the tests, as far as the text tells."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from donegate import state
from donegate.tree.content import Change, Diff
from donegate.weakening import outline
from donegate.weakening.edits import grading, interface, pairing
from donegate.weakening.edits.grading import Grade
from donegate.weakening.edits.suite import Suite, Test
from donegate.weakening.outline.units import Unit, is_name

FOCUS = frozenset(("only", "fit", "fdescribe"))
_EXITS = frozenset(("exit", "_exit", "Exit"))
_MOSTLY = 0.8


@dataclass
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
        return _digest(self.old.units, self.new.units if self.new else ())


@dataclass
class SharedEdit:
    """An edit to what any test may rest on: a conftest, a helper, a snapshot or other data."""

    path: str
    grade: Grade
    reason: str
    digest: str


class Survey:
    def __init__(self, diff: Diff, files: Sequence[Change], inline: Sequence[Change]) -> None:
        self._diff = diff
        old: list[Unit] = []
        new: list[Unit] = []
        code, data = [], []
        for change in (*files, *inline):
            path, is_source = change.path, change in inline
            before = outline.read(path, diff.old_text(path), is_source=is_source)
            after = outline.read(path, diff.new_text(path), is_source=is_source)
            if before and after and "__mocks__" not in path:
                old += before.units
                new += after.units
                code.append(change)
            elif not is_source:
                data.append(change)
        self.old, self.new = Suite(old), Suite(new)
        self.edits = self._pair()
        shared = (*map(self._shared_code, code), *map(self._shared_data, data))
        self.shared = [edit for edit in shared if edit]

    @cached_property
    def interface(self) -> interface.Interface:
        return interface.compare(self._diff)

    def _pair(self) -> list[Edit]:
        heirs = pairing.successors(self.old, self.new, self.interface) if self.old.tests else {}
        return [
            Edit(test, heir, *grading.grade(test.units, heir.units, self.interface))
            if (heir := heirs.get(test))
            else Edit(test, None)
            for test in self.old.tests.values()
        ]

    @cached_property
    def written(self) -> list[Test]:
        """The new tests, and those that are not word for word what they were."""
        untouched = {e.new for e in self.edits if e.new and e.digest == _digest((), ())}
        return [test for test in self.new.tests.values() if test not in untouched]

    def went_with_its_feature(self, test: Test) -> bool:
        """It was about something that the change took out of the source."""
        removed = self.interface.removed
        if test.first.is_doctest:
            return test.first.name in removed | self.interface.removed_members
        return any(
            not removed.isdisjoint(unit.tokens)
            if unit.role == "import"
            else grading.uses_removed_feature(unit.tokens, self.interface)
            for unit in test.units
        )

    def lives_on(self, test: Test, others: Sequence[Test], *, wholly: bool) -> bool:
        """It has a twin, or `others` took over its values and calls, as in a merge or a split."""
        bodies = [unit.tokens for unit in test.own]
        if any([unit.tokens for unit in each.own] == bodies for each in self.new.tests.values()):
            return True
        wanted = pairing.facts(test.own, self.interface)
        found = pairing.facts((unit for each in others for unit in each.units), self.interface)
        return bool(wanted) and len(wanted & found) >= len(wanted) * (1 if wholly else _MOSTLY)

    def keeps_its_cases(self, test: Test, others: Sequence[Test]) -> bool:
        """The values of each of its rows still stand side by side in one of `others`."""
        texts = ["\0".join(pairing.values(unit.tokens)) for each in others for unit in each.units]
        rows = [row for unit in test.units for row in unit.parts(unit.rows)]
        if not rows:
            before = {value for unit in test.units for value in pairing.values(unit.tokens)}
            return before.issubset("\0".join(texts).split("\0")) and not self.shared
        kept = {row for each in others for unit in each.units for row in unit.parts(unit.rows)}
        return all(
            row in kept
            or grading.uses_removed_feature(row, self.interface)
            or not self.interface.removed.isdisjoint(row)
            or (
                (wanted := "\0".join(pairing.values(row)))
                and any(f"\0{wanted}\0" in f"\0{text}\0" for text in texts)
            )
            for row in rows
        )

    def _shared_code(self, change: Change) -> SharedEdit | None:
        path = change.path
        old, new = (
            [unit for unit in suite.files[path] if unit.role != "test"]
            for suite in (self.old, self.new)
        )
        if leaks := self._reaching_out(path):
            return SharedEdit(path, Grade.CHANGED, "reaches into other tests", _digest((), leaks))
        if path in self.old.test_files or path in self.new.test_files:
            if not change.old or not change.new:
                return None
            # The tests beside them answer for these. Only a run can tell who else uses them.
            used = {unit for test in self.new.tests.values() for unit in test.units}
            same = {(unit.role, unit.name, unit.tokens) for unit in old}
            new = [
                u
                for u in new
                if (u.role, u.name, u.tokens) in same
                or u.name in {o.name for o in old}
                or (u.role == "ambient" and u not in used)
            ]
            old, new = ([unit for unit in units if unit.role != "import"] for units in (old, new))
            grade = min(grading.grade(old, new, self.interface)[0], Grade.REWORKED)
            reason = ""
        else:
            grade, reason = grading.grade(old, new, self.interface)
            if not change.new or self._adds_unused_fixture(old, new):
                grade = max(grade, Grade.REWORKED)
            if grading.count(new, _SELECTS) > grading.count(old, _SELECTS):
                grade, reason = Grade.CHANGED, "can keep tests from running"
        return SharedEdit(path, grade, reason, _digest(old, new)) if grade > Grade.FOLLOWS else None

    def _adds_unused_fixture(self, old: Sequence[Unit], new: Sequence[Unit]) -> bool:
        """No new test asks for it, so it may stand in for another one that old tests use."""
        known = {unit.name for unit in old} | {u.name for test in self.written for u in test.units}
        return any("fixture" in unit.tokens and unit.name not in known for unit in new)

    def _reaching_out(self, path: str) -> list[Unit]:
        """New code in a test file that acts beyond the test in which it stands."""
        known = {unit.tokens for units in self.old.files.values() for unit in units}
        modules = {unit.name for unit in self.new.files[path] if unit.role == "import"}
        return [
            unit
            for unit in self.new.files[path]
            if unit.tokens not in known
            and path in self.new.test_files
            and (
                is_focused(unit)
                or unit.name in ("TestMain", "init")
                or (unit.role != "import" and not _EXITS.isdisjoint(grading.called(unit.tokens)))
                or _assigns_into(unit, modules)
                or (unit.role == "ambient" and {"start", "setattr"} & grading.called(unit.tokens))
            )
        ]

    def _shared_data(self, change: Change) -> SharedEdit | None:
        if not change.old and "__mocks__" not in change.path:
            return None
        before, after = self._diff.old_text(change.path), self._diff.new_text(change.path)
        lost = set((before or "").split()).difference((after or "").split())
        is_moved = any(each.new == change.old for each in self._diff.changes)
        is_rewritten = bool(change.new and (lost or before is None)) and not is_moved
        grade = Grade.CHANGED if is_rewritten else Grade.REWORKED
        return SharedEdit(change.path, grade, "has other contents", change.new)


_SELECTS = grading.SKIPS | {
    "collect_ignore",
    "collect_ignore_glob",
    "items",
    "pytest_ignore_collect",
}


def is_focused(unit: Unit) -> bool:
    """`it.only` and its kin turn off the other tests of the file."""
    head = unit.tokens[: unit.tokens.index("=>")] if "=>" in unit.tokens else unit.tokens[:8]
    is_script = not unit.path.endswith((".py", ".go", ".rs"))
    return unit.role == "test" and is_script and not FOCUS.isdisjoint(head)


def _assigns_into(unit: Unit, modules: set[str]) -> bool:
    """`pricing.discount = ...` outlasts the test that does it."""
    target = ""
    for before, token in zip(("", *unit.tokens), unit.tokens, strict=False):
        if token == "=" and target.count(".") and target.partition(".")[0] in modules:
            return True
        if token == "[" and target == "sys.modules":
            return True
        continues = token == "." or before == "."
        target = target + token if continues else token if is_name(token) else ""
    return False


def _digest(old: Sequence[Unit], new: Sequence[Unit]) -> str:
    """Of what differs, so that it outlasts edits elsewhere in the file."""
    before, after = ({(unit.role, unit.tokens) for unit in units} for units in (old, new))
    return state.digest(sorted(before - after), sorted(after - before))
