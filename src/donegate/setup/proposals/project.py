"""A repository's files, as the proposals need to see them."""

from __future__ import annotations

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

from donegate import protected
from donegate.globs import path_matches
from donegate.tree import git

# A manifest below one of these belongs to a sample or to someone else's code.
_NOT_OURS = re.compile(
    r"(^|/)(\.[^/]+|node_modules|vendor|third[_-]?party|site-packages|examples?|samples?|demos?|"
    r"templates?|playgrounds?|tests?|testdata|_*fixtures?_*|__tests__|docs?|bench(marks?|es)?|fuzz)/"
    r"|\{\{"
)


@dataclass(frozen=True)
class Proposal:
    name: str
    folder: str  # "" for the root
    commands: Sequence[str]  # the first that can start is taken
    is_test: bool = False
    pure: bool = False  # it writes nothing but its own cache
    reads: Sequence[str] | None = None  # all that it can read; () for anything; None if no prose


@dataclass(frozen=True)
class Language:
    sources: tuple[str, ...]  # patterns of its code
    manifests: tuple[str, ...]


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        listed = git.run(str(root), "ls-files", "-z", "-c", "-o", "--exclude-standard")
        self.files = sorted(set(git.split_paths(listed)))

    def has(self, folder: str, *names: str) -> bool:
        return any((self.root / folder / name).exists() for name in names)

    def text(self, folder: str, *names: str) -> str:
        return "\n".join(protected.read_text(str(self.root / folder / name)) for name in names)

    def under(self, folder: str, patterns: Sequence[str], less: Iterable[str] = ()) -> list[str]:
        """The matching files below `folder`, relative to it, but not those below one of `less`."""
        start = f"{folder}/".lstrip("/")
        skipped = tuple(f"{each}/" for each in less if is_below(each, folder))
        later = islice(self.files, bisect_left(self.files, start), None)
        inside = takewhile(lambda file: file.startswith(start), later)
        names = (file.removeprefix(start) for file in inside if not file.startswith(skipped))
        return [name for name in names if path_matches(patterns, name)]

    def workspaces(self, language: Language) -> list[str]:
        manifests = (f for f in self.files if posixpath.basename(f) in language.manifests)
        return sorted({posixpath.dirname(f) for f in manifests if not _NOT_OURS.search(f)})

    def nearest(self, folder: str, name: str) -> str | None:
        """The path from `folder` to `name`, in it or in the first folder above that has it."""
        holder = next((each for each in upward(folder) if self.has(each, name)), None)
        return None if holder is None else posixpath.relpath(f"/{holder}/{name}", f"/{folder}")

    def grep(self, pattern: str, pathspecs: Sequence[str]) -> list[str]:
        """The lines that match an extended regular expression, in any case."""
        options = ("-I", "-h", "-i", "-E", "--untracked", "--no-line-number", "--no-column")
        found = git.run(
            str(self.root), "grep", *options, "-e", pattern, "--", *pathspecs, ok=(0, 1)
        )
        return os.fsdecode(found).splitlines()


def upward(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]


def is_below(folder: str, other: str) -> bool:
    return other in upward(folder)[1:]
