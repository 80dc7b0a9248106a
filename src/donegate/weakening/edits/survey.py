"""Everything that a change did to the tests, as far as the text tells."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from donegate.tree.content import Change, Diff
from donegate.weakening import outline
from donegate.weakening.edits import grading, interface, pairing, shared
from donegate.weakening.edits.grading import Grade
from donegate.weakening.edits.suite import Suite, Test, digest
from donegate.weakening.outline.units import Tokens, Unit

_MOSTLY = 0.8


@dataclass(eq=False)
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
        old: list[Unit] = []
        new: list[Unit] = []
        code, data = [], []
        for changes, is_source in ((files, False), (inline, True)):
            for change in changes:
                path = change.path
                before, after = (
                    None if blob and text is None else outline.read(path, text, is_source=is_source)
                    for blob, text in (
                        (change.old, diff.old_text(path)),
                        (change.new, diff.new_text(path)),
                    )
                )
                if before and after and "__mocks__" not in path:
                    old += before.units
                    new += after.units
                    code.append(change)
                elif not is_source:
                    data.append(change)
        self.old, self.new = Suite(old), Suite(new)
        self.interface = interface.compare(diff) if old else interface.Interface()
        heirs = pairing.successors(self.old, self.new, self.interface)
        self.edits = [
            Edit(test, heir, *grading.grade(test.units, heir.units, self.interface))
            if (heir := heirs.get(test))
            else Edit(test, None)
            for test in self.old.tests.values()
        ]
        untouched = {edit.new for edit in self.edits if not edit.digest}
        self.written = [test for test in self.new.tests.values() if test not in untouched]
        names = {unit.name for test in self.written for unit in test.units}
        found = [shared.of_code(each, self.old, self.new, self.interface, names) for each in code]
        found += [shared.of_data(diff, each) for each in data]
        self.shared = [edit for edit in found if edit]

    def went_with_its_feature(self, units: Iterable[Unit]) -> bool:
        """These were about something that the change took out of the source."""
        removed = self.interface.removed
        return any(
            not removed.isdisjoint(unit.tokens)
            if unit.role == "import"
            else grading.uses_removed_feature(unit.tokens, self.interface)
            or (unit.is_doctest and unit.name in removed | self.interface.removed_members)
            for unit in units
        )

    def lives_on(self, test: Test, others: Sequence[Test], *, wholly: bool) -> bool:
        """It has a twin, or `others` took over its values and calls, as in a merge or a split."""
        bodies = [unit.tokens for unit in test.own]
        twins = (each for each in self.new.tests.values() if [u.tokens for u in each.own] == bodies)
        if any(not digest(test.units, each.units) for each in twins):
            return True
        wanted = pairing.facts(test.own, self.interface)
        found = pairing.facts((unit for each in others for unit in each.units), self.interface)
        return bool(wanted) and len(wanted & found) >= len(wanted) * (1 if wholly else _MOSTLY)

    def keeps_its_cases(self, test: Test, others: Sequence[Test]) -> bool:
        """The values of each of its rows still stand side by side in one of `others`."""
        units = [unit for each in others for unit in each.units]
        text = "".join(_side_by_side(unit.tokens) for unit in units)
        kept = {row for unit in units for row in unit.parts(unit.rows)}
        rows = [row for unit in test.units for row in unit.parts(unit.rows)]
        if not rows:  # a table of a kind that we cannot read: every value has to stay
            rows = [(value,) for unit in test.units for value in pairing.values(unit.tokens)]
        return bool(rows) and all(
            row in kept
            or not self.interface.removed.isdisjoint(row)
            or grading.uses_removed_feature(row, self.interface)
            or (pairing.values(row) and _side_by_side(row) in text)
            for row in rows
        )


def _side_by_side(tokens: Tokens) -> str:
    return "\0".join(("", *pairing.values(tokens), ""))
