"""Every mention that the repository still has of one subject."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from functools import cached_property

from donegate.impact import files, mentions, model
from donegate.impact.edits import Edit
from donegate.impact.mentions import Mention
from donegate.impact.model import Subject
from donegate.impact.modules import Modules
from donegate.impact.repository import Repository, anchor

# An everyday word stands in thousands of files. Those nearest to the change are read first.
FILES_A_SUBJECT = 150
SOURCE_BUDGET = 1_500_000  # characters parsed before only the nearest few files are
_NEAREST_FEW = 8


@dataclass
class Evidence:
    subject: Subject
    found: list[Mention]
    complete: bool  # no file that holds the name was left unread
    search: Search

    @cached_property
    def live(self) -> list[Mention]:
        return [m for m in self.found if m.role != mentions.COMMENT and files.is_live(m.path)]

    @cached_property
    def kept_on_purpose(self) -> bool:
        """Does the diff itself write the old name anew, as an alias or a fallback would?"""
        return any(
            self.search.is_added(mention)
            and mention.role in (mentions.STRING, mentions.TEXT)
            and not files.is_test(mention.path)
            for mention in self.live
        )

    @cached_property
    def renamed(self) -> bool:
        """Is the successor new to the project? If not, the diff only chose something else."""
        return bool(self.subject.successor) and self.search.is_new(self.subject.successor)

    def knows(self, path: str) -> bool:
        return self.search.knows(path, self.subject)


class Search:
    def __init__(self, repository: Repository, edits: list[Edit], subjects: list[Subject]) -> None:
        self.repository, self.modules = repository, Modules(repository)
        self.edits = {edit.new.path: edit for edit in edits}
        names = {each.name for each in subjects} | {each.successor for each in subjects}
        self._holders = repository.files_with(set(filter(None, map(anchor, names))))
        self._parsed: set[str] = set()
        self._budget = SOURCE_BUDGET

    def is_added(self, mention: Mention) -> bool:
        return mention.path in self.edits and mention.line in self.edits[mention.path].added

    def is_new(self, name: str) -> bool:
        for path in self._holders.get(anchor(name), ()):
            earlier = self.edits[path].old if path in self.edits else self.repository.document(path)
            if files.is_live(path) and earlier.count(name):
                return False
        return True

    def knows(self, path: str, subject: Subject) -> bool:
        """Does the file lie beside the subject's, or name its class or module?"""
        if posixpath.dirname(path) == posixpath.dirname(subject.path):
            return True
        document = self.repository.document(path)
        clues = filter(None, (subject.owner, files.module_name(subject.path)))
        return any(next(document.offsets(clue), None) is not None for clue in clues)

    def evidence(self, subject: Subject) -> Evidence:
        self.repository.check_time()
        paths = self._holders.get(anchor(subject.name), [])
        if subject.kind == model.LOCAL:
            paths = [path for path in paths if path == subject.path]
        paths = [path for path in paths if subject.name in self.repository.document(path).text]
        if len(paths) > _NEAREST_FEW:
            paths.sort(key=lambda path: self._distance(path, subject))
        read = [path for at, path in enumerate(paths[:FILES_A_SUBJECT]) if self._affords(path, at)]
        found = [m for path in read for m in self.repository.document(path).mentions(subject.name)]
        if subject.kind != model.FILE:
            found = [mention for mention in found if not _is_part_of(mention, subject.successor)]
        complete = not any(map(files.is_live, set(paths).difference(read)))
        return Evidence(subject, found, complete, self)

    def _distance(self, path: str, subject: Subject) -> tuple[bool, bool, bool, int]:
        shared = posixpath.commonpath([f"/{path}", f"/{subject.path}"])
        other_language = files.family(path) not in ("", files.family(subject.path))
        return not files.is_live(path), other_language, not self.knows(path, subject), -len(shared)

    def _affords(self, path: str, position: int) -> bool:
        if path not in self._parsed and files.kind(path) == "source":
            if self._budget < 0 and position >= _NEAREST_FEW:
                return False
            self._parsed.add(path)
            self._budget -= len(self.repository.document(path).text)
        return True


def _is_part_of(mention: Mention, successor: str) -> bool:
    """As the old `/users` is of the new `/api/users`."""
    head, name, tail = successor.partition(mention.name)
    extends = bool(name and (head or tail))
    return extends and mention.before.endswith(head) and mention.after.startswith(tail)
