"""Runs the checks on trees that never existed, such as the new source under the old tests."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property

from donegate import state
from donegate.config import Check
from donegate.runs import oldcode, onward
from donegate.runs.oldcode import OldRun
from donegate.runs.results import Results
from donegate.runs.testfiles import PYTEST_SETTINGS
from donegate.tree import content, git
from donegate.tree.content import Change, Diff
from donegate.tree.snapshot import Snapshot
from donegate.tree.spool import Listing
from donegate.weakening.definitions import commands
from donegate.weakening.definitions.reach import Reach


class Trials:
    def __init__(
        self,
        diff: Diff,
        checks: Sequence[Check],
        results_now: Callable[[Check], Results | None],
        deadline: float,
    ) -> None:
        self.diff, self._deadline = diff, deadline
        self.checks = [check for check in checks if check.enabled]
        self._results_now = results_now
        self._now: dict[str, Results] = {}
        self._reaches: dict[tuple[str, str, bool], Reach] = {}

    def now(self, check: Check) -> Results:
        if check.name not in self._now:
            results = self._results_now(check) or Results()
            partial = results.replace(incomplete="it may have run only the affected tests")
            self._now[check.name] = partial if check.affected else results
        return self._now[check.name]

    @cached_property
    def _files(self) -> Listing:
        return content.list_files(self.diff.root, self.diff.now)

    @cached_property
    def _files_at_base(self) -> Listing:
        return content.list_files(self.diff.root, self.diff.base)

    def reach(self, check: Check, *, at_base: bool = False) -> Reach:
        if (key := (check.run, check.cwd, at_base)) not in self._reaches:
            files = self._files_at_base if at_base else self._files
            read = self.diff.old_text if at_base else self.diff.new_text
            self._reaches[key] = Reach(check, self.diff.root, files, read)
        return self._reaches[key]

    def may_run_tests(self, check: Check) -> bool:
        if self.now(check).runners:
            return True
        if commands.only_lints(self.reach(check, at_base=True)):
            return False
        is_another = any(self.now(each).runners for each in self.checks)
        return not is_another or self.runs_one_of(check, commands.TEST_RUNNERS)

    def runs_one_of(self, check: Check, tools: Collection[str]) -> bool:
        """Before or after the change. The tools are words of a command line."""
        words = self.reach(check).words | self.reach(check, at_base=True).words
        words.update(self.now(check).runners)
        if "cov" in tools and "pytest" in words:  # its own settings may start that
            texts = (self.diff.old_text(name) or "" for name in PYTEST_SETTINGS)
            words.update("cov" for text in texts if "--cov" in text)
        return not words.isdisjoint(tools)

    def tree(self, undone: Iterable[Change], texts: Mapping[str, str]) -> Snapshot:
        """The tree of now, less some changes and with other text in some changed files."""
        root, applied = self.diff.root, {change.path: change.reversed() for change in undone}
        rewritten = [change for change in self.diff.changes if change.path in texts]
        blobs = _store(root, [texts[change.path] for change in rewritten])
        for change, blob in zip(rewritten, blobs, strict=True):
            applied[change.path] = change.replace(new=blob)
        return content.overlay(root, self.diff.now, applied.values())

    def run(self, tree: Snapshot, check: Check, only: Collection[str] = ()) -> OldRun:
        root = self.diff.root
        if tree.id == self.diff.base.id and (known := oldcode.recorded(root, tree, check)):
            return known
        # With its `paths`, the pass of now would stand for a tree that differs outside them.
        return oldcode.run_check(root, tree, check.replace(paths=()), self._deadline, only)

    def run_through(self, tree: Snapshot, check: Check, only: Collection[str]) -> OldRun:
        """Once more where a failure kept tests from running, as a file that does not load will."""
        first = self.run(tree, check, only)
        is_cut_short = len(first.results.runners) < len(self.now(check).runners) or (
            first.results.incomplete and "go test" not in first.results.runners  # it goes on anyway
        )
        if first.passed or not first.trusted or not is_cut_short:
            return first
        command = onward.command(check.run, os.path.join(self.diff.root, check.cwd))
        second = self.run(tree, check.replace(run=command), only)
        return second if second.trusted else first

    def recorded_at_base(self, check: Check) -> Results | None:
        known = oldcode.recorded(self.diff.root, self.diff.base, check)
        return known.results if known and known.trusted else None

    def control(self, check: Check) -> OldRun:
        """The tree of now in a scratch checkout. What differs there is not the change's doing."""
        unrecorded = check.replace(run=f"{check.run}\n")  # else the pass of now would answer
        return self.run(self.diff.now, unrecorded)


def _store(root: str, texts: Sequence[str]) -> list[str]:
    """As blobs, with one git process for all."""
    if not texts:
        return []
    with tempfile.TemporaryDirectory(dir=state.make_folder(state.path("running"))) as folder:
        files = [os.path.join(folder, str(number)) for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            with open(file, "wb") as out:
                out.write(text.encode())
        command = ("hash-object", "-w", "--no-filters", "--stdin-paths")
        listed = os.fsencode("\n".join(files))
        return git.private(root, *command, stdin=listed, borrow=False).decode().split()
