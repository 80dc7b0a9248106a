"""The working tree as a thing to search. No secret file is read as a document."""

from __future__ import annotations

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from donegate import config, state
from donegate.errors import GateError
from donegate.impact.documents import Document
from donegate.tree import content, git, snapshot
from donegate.tree.listing import Listing

FILE_LIMIT = 2**20  # bytes
_WORDS_A_SEARCH = 400  # keeps the pattern within any system's limit on arguments
_NOT_SEARCHED = ("**/node_modules/**", "**/site-packages/**", "**/*.min.js", "**/*.map")


class OutOfTimeError(GateError):
    """The deadline passed before the search was complete."""


class Repository:
    def __init__(self, diff: content.Diff, deadline: float) -> None:
        self.diff, self.root, self._deadline = diff, diff.root, deadline
        self.guard = config.load_or_default(self.root).guard
        self._documents: dict[str, Document] = {}

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTimeError("the search for leftover uses ran out of time")

    @cached_property
    def paths(self) -> Listing:
        return content.list_files(self.root, self.diff.now)

    def is_on_disk(self, path: str) -> bool:
        """True also of a file that git has come to ignore."""
        return os.path.lexists(os.path.join(self.root, path))

    def document(self, path: str) -> Document:
        """Empty for a file that is absent, secret, huge or a link."""
        if path not in self._documents:
            file = os.path.join(self.root, path)
            readable = (
                os.path.isfile(file)
                and not os.path.islink(file)
                and os.path.getsize(file) <= FILE_LIMIT
                and os.access(file, os.R_OK)
                and not snapshot.is_withheld(path, self.guard)
            )
            data = state.read(file) if readable else b""
            self._documents[path] = Document(path, data.decode("utf-8-sig", "replace"))
        return self._documents[path]

    def files_with(
        self, words: Collection[str], endings: Collection[str] = ()
    ) -> dict[str, list[str]]:
        """For each word, the files in which it stands whole. `endings` narrows the search."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        wanted = sorted(words)
        for start in range(0, len(wanted), _WORDS_A_SEARCH):
            self.check_time()
            pattern = "|".join(wanted[start : start + _WORDS_A_SEARCH])
            for path, word in re.findall(
                r"([^\0]+)\0(.*)\n", os.fsdecode(self._grep(pattern, endings))
            ):
                found[word][path] = None
        for path in self._untracked if wanted else ():
            self.check_time()
            for word in set(re.findall(r"\w+", self.document(path).text)).intersection(words):
                found[word][path] = None
        return {word: list(found[word]) for word in wanted}

    @cached_property
    def _untracked(self) -> list[str]:
        """`git grep --untracked` would skip tracked files that match an ignore rule."""
        return content.untracked(self.root, self.diff.now)

    def _grep(self, words: str, endings: Collection[str]) -> bytes:
        flags = ("grep", "--only-matching", "-I", "-z", "--no-line-number")
        places = (
            "--",
            *(f"*{ending}" for ending in endings),
            *(f":(exclude,glob){pattern}" for pattern in _NOT_SEARCHED),
        )

        def search(*pattern: str) -> bytes:
            return git.run(self.root, *flags, "--no-column", *pattern, *places, ok=(0, 1))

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
