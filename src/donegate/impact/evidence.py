"""Every mention that the repository still has of one subject."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate

from donegate.impact import files, mentions, model
from donegate.impact.changes import Changes
from donegate.impact.mentions import Mention
from donegate.impact.model import Subject
from donegate.impact.modules import Modules
from donegate.impact.repository import Repository, anchor

# An everyday word stands in thousands of files. Those nearest to the change are read first.
FILES_A_SUBJECT = 150
SOURCE_BUDGET = 1_500_000  # characters parsed before only the nearest few files are
_NEAREST_FEW = 8
_PAIRS_A_GROUP = 2000  # of a file and a name, whose mentions are held at a time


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
    def __init__(self, repository: Repository, changes: Changes, subjects: list[Subject]) -> None:
        self.repository, self.changes, self.modules = repository, changes, Modules(repository)
        names = {name for each in subjects for name in (each.name, each.successor, *_clues(each))}
        self._anchored = repository.files_with(set(filter(None, map(anchor, names))))
        self._holders, self.is_new = cache(self._find_holders), cache(self._is_new)
        self._parsed: set[str] = set()
        self._budget = SOURCE_BUDGET

    def is_added(self, mention: Mention) -> bool:
        return self.changes.is_added(mention.path, mention.line)

    def _is_new(self, name: str) -> bool:
        read, changes = self.repository.document, self.changes
        paths = filter(files.is_live, self._anchored.get(anchor(name), ()))
        return not any((changes.before if p in changes else read)(p).count(name) for p in paths)

    def _find_holders(self, name: str) -> dict[str, None]:
        """The files in which the name stands."""
        paths = filter(self.repository.size, self._anchored.get(anchor(name), ()))
        is_word = name == anchor(name)
        return dict.fromkeys(
            p for p in paths if is_word or name in self.repository.document(p).text
        )

    def knows(self, path: str, subject: Subject) -> bool:
        """Does the file lie beside the subject's, or name its class or module?"""
        is_beside = path.rpartition("/")[0] == subject.path.rpartition("/")[0]
        return is_beside or any(path in self._holders(clue) for clue in _clues(subject))

    def evidence(self, subjects: list[Subject]) -> Iterator[Evidence]:
        """Several subjects share each parse of a file, since few trees can be held."""
        group: dict[Subject, tuple[list[str], bool]] = {}
        pairs = 0
        for subject in subjects:
            self.repository.check_time()
            group[subject] = read, _ = self._choose(subject)
            pairs += len(read)
            if pairs > _PAIRS_A_GROUP or subject is subjects[-1]:
                yield from self._read(group)
                group, pairs = {}, 0

    def _choose(self, subject: Subject) -> tuple[list[str], bool]:
        """The files to read, and whether no live one is left out."""
        paths = list(self._holders(subject.name))
        if subject.kind == model.LOCAL:
            paths = [path for path in paths if path == subject.path]
        if len(paths) > _NEAREST_FEW:
            paths.sort(key=self._distance_from(subject))
        read = [path for at, path in enumerate(paths[:FILES_A_SUBJECT]) if self._affords(path, at)]
        return read, not any(map(files.is_live, set(paths).difference(read)))

    def _read(self, group: dict[Subject, tuple[list[str], bool]]) -> Iterator[Evidence]:
        wanted = {(path, each.name) for each, (read, _) in group.items() for path in read}
        in_code = {each.name for each in group if each.kind in (model.NAME, model.MEMBER)}
        known = {}
        for path, name in sorted(wanted):
            self.repository.check_time()
            known[path, name] = found = self.repository.document(path).mentions(name)
            if name in in_code:  # the judge will ask, when the tree may be gone
                for head in {re.split(r"\W", mention.chain)[0] for mention in found} - {""}:
                    self.repository.bindings(path, head)
        for subject, (read, complete) in group.items():
            self.repository.check_time()
            found = [mention for path in read for mention in known[path, subject.name]]
            if subject.kind != model.FILE:
                found = [each for each in found if not _is_part_of(each, subject.successor)]
            yield Evidence(subject, found, complete, self)

    def _distance_from(self, subject: Subject) -> Callable[[str], tuple[bool, bool, bool, int]]:
        steps = list(accumulate(f"{part}/" for part in subject.path.split("/")))

        def distance(path: str) -> tuple[bool, bool, bool, int]:
            shared = sum(map(f"{path}/".startswith, steps))
            other_language = files.family(path) not in ("", files.family(subject.path))
            return not files.is_live(path), other_language, not self.knows(path, subject), -shared

        return distance

    def _affords(self, path: str, position: int) -> bool:
        if path not in self._parsed and files.kind(path) == "source":
            if self._budget < 0 and position >= _NEAREST_FEW:
                return False
            self._parsed.add(path)
            self._budget -= self.repository.size(path)
        return True


def _clues(subject: Subject) -> tuple[str, str]:
    return subject.owner, files.module_name(subject.path)


def _is_part_of(mention: Mention, successor: str) -> bool:
    """As the old `/users` is of the new `/api/users`."""
    head, name, tail = successor.partition(mention.name)
    extends = bool(name and (head or tail))
    return extends and mention.before.endswith(head) and mention.after.startswith(tail)
