"""The working tree as a thing to search. No secret file is read as a document."""

from __future__ import annotations

import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from donegate import config, state
from donegate.errors import GateError
from donegate.impact.documents import Document
from donegate.impact.mentions import BINDING, Mention
from donegate.impact.recent import Recent
from donegate.tree import content, git, snapshot
from donegate.tree.spool import Listing, Spool

FILE_LIMIT = 2**20  # bytes
_TEXT_HELD = 400_000  # characters
_BINDINGS_HELD = 6000
_WORDS_A_SEARCH = 400  # keeps the pattern within any system's limit on arguments
_NOT_SEARCHED = ("**/node_modules/**", "**/site-packages/**", "**/*.min.js", "**/*.map")


class OutOfTimeError(GateError):
    """The deadline passed before the search was complete."""


class Repository:
    def __init__(self, diff: content.Diff, deadline: float) -> None:
        self.diff, self.root, self._deadline = diff, diff.root, deadline
        self.guard = config.load_or_default(self.root).guard
        self.size = cache(self._size)
        self._documents: Recent[str, Document] = Recent(_TEXT_HELD)
        self._bindings: Recent[tuple[str, str], list[Mention]] = Recent(_BINDINGS_HELD)

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTimeError("the search for leftover uses ran out of time")

    @cached_property
    def paths(self) -> Listing:
        return content.list_files(self.root, self.diff.now)

    def is_on_disk(self, path: str) -> bool:
        """True also of a file that git has come to ignore."""
        return os.path.lexists(os.path.join(self.root, path))

    def _size(self, path: str) -> int:
        """0 for a file that is absent, secret, huge or a link."""
        file = os.path.join(self.root, path)
        readable = (
            os.path.isfile(file)
            and not os.path.islink(file)
            and os.access(file, os.R_OK)
            and not snapshot.is_withheld(path, self.guard)
        )
        return size if readable and (size := state.size(file)) <= FILE_LIMIT else 0

    def document(self, path: str) -> Document:
        """Empty for a file whose `size` is 0."""
        if (document := self._documents.get(path)) is None:
            data = state.read(os.path.join(self.root, path)) if self.size(path) else b""
            document = Document(path, data.decode("utf-8-sig", "replace"))
            self._documents.keep(path, document, len(data) + 200)
        return document

    def bindings(self, path: str, name: str) -> list[Mention]:
        """The mentions that give the name a meaning there. They outlast the file's syntax tree."""
        if (found := self._bindings.get((path, name))) is None:
            found = [each for each in self.document(path).mentions(name) if each.role in BINDING]
            self._bindings.keep((path, name), found, len(found) + 1)
        return found

    def files_with(
        self, words: Collection[str], endings: Collection[str] = ()
    ) -> dict[str, list[str]]:
        """For each word, the files in which it stands whole. `endings` narrows the search."""
        found: dict[str, list[str]] = defaultdict(list)
        wanted = sorted(words)
        for start in range(0, len(wanted), _WORDS_A_SEARCH):
            self.check_time()
            for path, word in self._matches(wanted[start : start + _WORDS_A_SEARCH], endings):
                if found[word][-1:] != [path]:
                    found[word].append(sys.intern(path))
        for path in self._unindexed if wanted else ():
            self.check_time()
            for word in set(re.findall(r"\w+", self.document(path).text)).intersection(words):
                found[word].append(path)
        return {word: found[word] for word in wanted}

    @cached_property
    def _unindexed(self) -> list[str]:
        return content.unindexed(self.root, self.diff.now)

    def _matches(self, words: list[str], endings: Collection[str]) -> Iterator[tuple[str, str]]:
        start = ""  # of a path that holds a line break
        for line in self._grep("|".join(words), endings).entries("\n"):
            path, is_whole, word = line.partition("\0")
            if is_whole:
                yield start + path, word
            start = "" if is_whole else f"{start}{line}\n"

    def _grep(self, words: str, endings: Collection[str]) -> Spool:
        """Through our own index, which holds nearly all untracked files too."""
        flags = ("grep", "--only-matching", "-I", "-z", "--no-line-number", "--no-column")
        places = (
            "--",
            *(f"*{ending}" for ending in endings),
            *(f":(exclude,glob){pattern}" for pattern in _NOT_SEARCHED),
        )

        def search(*pattern: str) -> Spool:
            return Spool(snapshot.kept_index(self.root).git, *flags, *pattern, *places, ok=(0, 1))

        try:
            # With a hundred words, this is ten times as fast as git's other matchers.
            return search("-P", "-e", rf"(?<!\w)(?:{words})(?!\w)")
        except git.GitError as error:
            if error.code != 128:
                raise
            return search("-E", "-w", "-e", words)  # a git that was built without PCRE


def anchor(name: str) -> str:
    """The word by which to search for a name that may hold several."""
    return str(max(re.findall(r"\w+", name), key=len, default=""))
