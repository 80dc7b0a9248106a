"""Which changed files deserve a closer look. Every stop runs this, so: names and substrings."""

from __future__ import annotations

from donegate import config, globs
from donegate.runs.testfiles import CODE_ENDINGS, SCRIPT_ENDINGS, is_settings, is_test_side

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from donegate.tree.content import Change, Diff

_TASK_FILES = ("makefile", "gnumakefile", "justfile", "taskfile.", "noxfile.py")
_SCRIPT_FOLDERS = ("scripts", "script", "ci", ".ci", "bin", "tools", "hack")
_INLINE_TESTS = ("#[test]", "::test]", "(test)]", "import.meta.vitest", "\ndef test_", "TestCase)")
# These are looked for in a file's new lines, in lower case and with the spaces taken out.
_SUPPRESSIONS = tuple(
    "noqa :ignore -ignore :disable -disable #pyright: #mypy: nosec :nocover :nobranch fmt:off "
    ":skip @ts- c8ignore v8ignore istanbulignore nolint checkdisable [allow( [expect(".split()
)
_TEST_AWARENESS = tuple(
    "pytest unittest jest vitest skiptest node_test testing.testing (test) donegate_ typeofvi "
    'typeofdescribe typeofexpect \'test\' "test" \'test_ "test_ "test. .test" -test.'.split()
)


class Suspects:
    """The changes that could weaken a check, by the way in which they could."""

    def __init__(self, diff: Diff, checks: Sequence[config.Check], hooks: Sequence[str]) -> None:
        self.gate: list[Change] = []
        self.hooks: list[Change] = []
        self.definitions: list[Change] = []  # may say what a check runs, or how
        self.tests: list[Change] = []  # tests, their helpers and their data
        self.inline: list[Change] = []  # source whose own tests or doctests were touched
        self.suppressing: list[Change] = []
        self.aware: list[Change] = []  # source that may ask whether it is under test
        commands = " ".join(check.run for check in checks)
        for change in diff.changes:
            path = change.path
            if change.opaque:
                continue
            if path == config.FILE_NAME:
                self.gate.append(change)
                continue
            if globs.path_matches(hooks, path):
                self.hooks.append(change)
            if _may_define_a_check(change, commands):
                self.definitions.append(change)
            if is_test_side(path):
                self.tests.append(change)
            if path.endswith(CODE_ENDINGS):
                self._look_inside(change, diff.old_text(path) or "", diff.new_text(path) or "")

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def _look_inside(self, change: Change, old: str, new: str) -> None:
        added = "\n".join(set(new.splitlines()).difference(old.splitlines()))
        added = added.lower().replace(" ", "")
        if any(mark in added for mark in _SUPPRESSIONS):
            self.suppressing.append(change)
        if is_test_side(change.path) or is_settings(change.path):
            return
        if any(mark in added for mark in _TEST_AWARENESS):
            self.aware.append(change)
        is_kept = all(f"\n{block}" in f"\n{new}" for block in _inline_tests(old))
        if not is_kept or not _doctests(old) <= _doctests(new):
            self.inline.append(change)


def _may_define_a_check(change: Change, commands: str) -> bool:
    folder, _, name = change.path.rpartition("/")
    return (
        is_settings(change.path)
        or name.lower().removeprefix(".").startswith(_TASK_FILES)
        or name.endswith(SCRIPT_ENDINGS)
        or (folder in _SCRIPT_FOLDERS and not name.endswith((".go", ".rs")))
        or change.old_mode == "100755"
        or (name in commands and not is_test_side(change.path))
    )


def _inline_tests(text: str) -> Iterator[str]:
    """Each block of tests, from the line above it to the brace that closes it, if any."""
    for mark in _INLINE_TESTS:
        at = text.find(mark)
        while at >= 0:
            start = text.rfind("\n", 0, at + 1) + 1
            line, _, rest = text[start : start + 400].partition("\n")
            indent = line.removesuffix(line.lstrip())
            is_statement = (item := rest.partition("\n")[0]).rstrip().endswith(";") and "#" in line
            end = start + len(line + item) if is_statement else text.find(f"\n{indent}}}", start)
            end = len(text) if end < 0 else end + len(indent) + 2
            yield text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : end]
            at = text.find(mark, end)


def _doctests(text: str) -> set[str]:
    """Each example of a Python docstring or a Rust doc comment."""
    examples = {part.partition("\n\n")[0].partition('"""')[0] for part in text.split(">>> ")[1:]}
    return examples.union(text.replace("//! ```", "/// ```").split("/// ```")[1::2])
