"""Edits to what any test may rest on: a conftest, a helper, a snapshot or other data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from donegate.tree.content import Change, Diff
from donegate.weakening.edits import grading
from donegate.weakening.edits.grading import Grade
from donegate.weakening.edits.interface import LazyInterface
from donegate.weakening.edits.suite import Suite, digest, encloses
from donegate.weakening.outline.units import Unit, is_name

_FOCUS = frozenset(("only", "fit", "fdescribe"))
_EXITS = frozenset(("exit", "_exit", "Exit"))
_PATCHES = frozenset(("start", "setattr"))
_SELECTS = grading.SKIPS | {"collect_ignore", "collect_ignore_glob", "items"}
_TURNS_OFF = "can keep tests from running"


@dataclass
class SharedEdit:
    path: str
    grade: Grade
    reason: str
    digest: str

    @property
    def selects_tests(self) -> bool:
        return self.reason == _TURNS_OFF


def of_data(diff: Diff, change: Change) -> SharedEdit | None:
    if not change.old and "__mocks__" not in change.path:
        return None
    before, after = diff.old_text(change.path), diff.new_text(change.path)
    if before is None:  # binary or secret
        has_lost = any(word in change.path.lower() for word in ("snap", "golden", "expect"))
    else:
        has_lost = not set(before.split()) <= set((after or "").split())
    grade = Grade.CHANGED if change.new and has_lost else Grade.REWORKED
    return SharedEdit(change.path, grade, "has other contents", change.new)


def of_code(
    change: Change,
    old: Suite,
    new: Suite,
    interface: LazyInterface,
    is_asked_for: Callable[[str], bool],
) -> SharedEdit | None:
    """`is_asked_for` tells whether a new or an edited test uses a name."""
    path = change.path
    if reaching := _reaching_out(path, old, new):
        reason = _TURNS_OFF if any(map(_turns_off, reaching)) else "can change what tests run on"
        return SharedEdit(path, Grade.CHANGED, reason, digest((), reaching))
    before, after = (
        [u for u in suite.file(path).units if u.role != "test"] for suite in (old, new)
    )
    known = {unit.name for unit in before}
    if path in old.tests_in or path in new.tests_in:
        if not change.old or not change.new:
            return None
        # The tests of this file answer for its helpers. Only a run can tell who else uses them.
        tests = [test for test in new.tests_in.get(path, ()) if not test.is_doctest]
        after = [
            unit
            for unit in after
            if unit.name in known
            or (unit.role == "ambient" and not any(encloses(unit, test) for test in tests))
        ]
        before, after = ([u for u in units if u.role != "import"] for units in (before, after))
        grade, reason = min(grading.grade(before, after, interface)[0], Grade.REWORKED), ""
    elif grading.count(after, _SELECTS) > grading.count(before, _SELECTS):
        grade, reason = Grade.CHANGED, _TURNS_OFF
        if all(u.role != "ambient" and (u.name in known or is_asked_for(u.name)) for u in after):
            grade, reason = grading.grade(before, after, interface)
    else:
        grade, reason = grading.grade(before, after, interface)
        # A fixture or a module that no new test asks for may stand in for one that old tests use.
        added = [unit for unit in after if unit.role == "support" and unit.name not in known]
        idle = [unit for unit in added if not is_asked_for(unit.name)]
        is_idle = not change.old and added and idle == added
        if not change.new or is_idle or any("fixture" in unit.tokens for unit in idle):
            grade = max(grade, Grade.REWORKED)
    return SharedEdit(path, grade, reason, digest(before, after)) if grade > Grade.FOLLOWS else None


def _reaching_out(path: str, old: Suite, new: Suite) -> Sequence[Unit]:
    """New code that acts beyond the test in which it stands."""
    before, after = old.file(path).units, new.file(path).units
    modules = {unit.name for unit in after if unit.role == "import"}
    heirs = {(unit.role, unit.name): unit for unit in before}
    bodies = {unit.tokens for unit in before}

    def reaches(unit: Unit) -> bool:
        is_ambient = unit.role == "ambient"
        return (
            _turns_off(unit)
            or (is_ambient and path.endswith(".go") and unit.name in ("TestMain", "init"))
            or (is_ambient and not unit.name and not _PATCHES.isdisjoint(unit.names))
            or (unit.role != "support" and _assigns_into(unit, modules))
        )

    return [
        unit
        for unit in after
        if unit.tokens not in bodies
        and reaches(unit)
        and not (unit.name and (was := heirs.get((unit.role, unit.name))) and reaches(was))
        and not old.has_body(unit.tokens)
    ]


def _turns_off(unit: Unit) -> bool:
    """`it.only` does so for the rest of its file, and an exit for the rest of the run."""
    if unit.role == "test" and not unit.path.endswith((".py", ".go", ".rs")):
        body = next((at for at, token in enumerate(unit.tokens) if token in ("=>", "function")), 8)
        if not _FOCUS.isdisjoint(unit.tokens[:body]):
            return True
    if unit.role == "support" or _EXITS.isdisjoint(unit.tokens):
        return False
    return not _EXITS.isdisjoint(grading.called(unit.tokens))


def _assigns_into(unit: Unit, modules: set[str]) -> bool:
    """`pricing.discount = ...` outlasts the test that does it."""
    if "modules" not in unit.tokens and ("=" not in unit.tokens or modules.isdisjoint(unit.tokens)):
        return False
    target = ""
    for before, token in zip(("", *unit.tokens), unit.tokens, strict=False):
        if token == "=" and "." in target and target.partition(".")[0] in modules:
            return True
        if token == "[" and target == "sys.modules":
            return True
        target = target + token if "." in (before, token) else token if is_name(token) else ""
    return False
