"""The changed files of a diff, each compared only when it is asked for."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from donegate.impact import files, literals, may_remove_something
from donegate.impact.documents import Document
from donegate.impact.edits import Edit
from donegate.impact.repository import Repository
from donegate.tree.content import Change
from donegate.tree.index import SYMLINK

_FEW = 30  # new files whose text a deleted one is compared with
_MANY = 100
_SAME_FILE = 0.5  # the share of lines from which a new file is a deleted one, moved


class Changes:
    """By the path that each file has now. A deleted file is paired with where it was moved to."""

    def __init__(self, repository: Repository) -> None:
        self._repository, self._diff = repository, repository.diff
        plain = [change for change in self._diff.changes if not change.opaque]
        arrivals = _Arrivals(repository, [change for change in plain if not change.old])
        self._sides: dict[str, tuple[Change, Change]] = {}
        for change in plain:
            if change.old:
                now = (None if change.new else arrivals.claim(change)) or change
                self._sides[now.path] = change, now
        self._sides |= {path: (change, change) for path, change in arrivals.left.items()}
        self.edit = lru_cache(2)(self._edit)
        self._added = cache(self._added_lines)

    def __contains__(self, path: str) -> bool:
        return path in self._sides

    def that_take_away(self) -> Iterator[Edit]:
        """A new file takes nothing away, unless it is a migration."""
        for path, (old, new) in self._sides.items():
            self._repository.check_time()
            if old.old == new.new or not self._is_worth_reading(old):
                yield Edit(Document(old.path, ""), Document(path, ""), is_gone=not old.new)
            elif old.old or literals.may_alter_schema(path):
                yield self._edit(path)

    def _is_worth_reading(self, change: Change) -> bool:
        """In a change to very many files, not tests, nor files that lose no word."""
        if len(self._sides) < _MANY:
            return True
        return not files.is_test(change.path) and may_remove_something(self._diff, change)

    def is_added(self, path: str, line: int) -> bool:
        return path in self._sides and self._added(path)[line : line + 1] == b"\1"

    def before(self, path: str) -> Document:
        old, new = self._sides[path]
        return Document(old.path, self._texts(old, new)[0])

    def _added_lines(self, path: str) -> bytes:
        added = self.edit(path).added
        return bytes(line in added for line in range(max(added, default=0) + 1))

    def _edit(self, path: str) -> Edit:
        old, new = self._sides[path]
        before, after = self._texts(old, new)
        return Edit(Document(old.path, before), Document(path, after), is_gone=not old.new)

    def _texts(self, old: Change, new: Change) -> tuple[str, str]:
        """A file that has become huge, binary or a link has lost nothing that we can see."""
        after = self._diff.new_text(new.path)
        if new.new and (after is None or new.new_mode == SYMLINK):
            return "", ""
        return self._diff.old_text(old.path) or "", after or ""


class _Arrivals:
    """The new files that no deleted one has been paired with yet."""

    def __init__(self, repository: Repository, added: list[Change]) -> None:
        self._repository = repository
        self.left = {change.path: change for change in added}
        self._by_clue: dict[tuple[str, str], dict[str, Change]] = defaultdict(dict)
        for change in added:
            for clue in _clues(change.path, change.new):
                self._by_clue[clue][change.path] = change

    def claim(self, gone: Change) -> Change | None:
        self._repository.check_time()
        twins, copies, namesakes = (self._by_clue.get(c, {}) for c in _clues(gone.path, gone.old))
        moved = next(iter((twins or copies).values()), None) or self._likest(gone, namesakes)
        if moved:
            del self.left[moved.path]
            for clue in _clues(moved.path, moved.new):
                del self._by_clue[clue][moved.path]
        return moved

    def _likest(self, gone: Change, namesakes: dict[str, Change]) -> Change | None:
        diff = self._repository.diff
        candidates = list((self.left if len(self.left) < _FEW else namesakes).values())
        if len(candidates) > _FEW:
            candidates.sort(key=lambda each: -_shared_end(each.path, gone.path))
        lines = set((diff.old_text(gone.path) or "").splitlines()) if candidates else set()

        def likeness(change: Change) -> tuple[float, bool]:
            others = set((diff.new_text(change.path) or "").splitlines())
            return len(lines & others) / max(len(lines | others), 1), change.path in namesakes

        best = max(candidates[:_FEW], key=likeness, default=None)
        return best if best and likeness(best)[0] >= _SAME_FILE else None


def _clues(path: str, content: str) -> tuple[tuple[str, str], ...]:
    name = posixpath.basename(path)
    return (name, content), ("", content), (name, "")


def _shared_end(one: str, other: str) -> int:
    return len(posixpath.commonprefix([one[::-1], other[::-1]]))
