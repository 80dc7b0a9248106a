"""The private index that snapshots are written from. It is kept, so that a rescan is cheap."""

from __future__ import annotations

import os

from donegate import state
from donegate.tree import git, location
from donegate.tree.spool import BLOCK, Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Mapping
    from typing import Any

GITLINK, SYMLINK = "160000", "120000"
WATCHED_ABSENT = 2000  # files outside a sparse checkout that are looked for at each snapshot


class Index:
    def __init__(self, root: str, file: str) -> None:
        self.root, self.file = root, file

    def git(self, *args: str, **how: Any) -> bytes:
        return git.private(self.root, *args, index=self.file, **how)

    def seed(self) -> tuple[dict[str, str], list[str]]:
        """Start again from the user's index. Returns its submodules, and files left absent."""
        state.remove(self.file)
        state.remove(f"{self.file}.lock")
        try:
            with open(users_index(self.root), "rb") as stream:
                written = os.fstat(stream.fileno())
                state.write(self.file, iter(lambda: stream.read(BLOCK), b""))
        except FileNotFoundError:
            return {}, []
        # Git compares contents where a file is as new as the index, so the copy keeps its age.
        os.utime(self.file, ns=(written.st_atime_ns, written.st_mtime_ns))
        self.git("update-index", "--force-write-index")  # neither split nor sparse any more
        listing = Listing(self.git, "ls-files", "-z", "-v", "--stage")
        # These two bits hide edits. A file outside a sparse checkout must keep its bit.
        present: list[str] = []
        absent: list[str] = []
        for _, path in _entries(listing, "S ", "s "):
            if os.path.lexists(os.path.join(self.root, path)):
                present.append(path)
            elif len(absent) < WATCHED_ABSENT:
                absent.append(path)
        self._update([path for _, path in _entries(listing, "h ", "s ")], "--no-assume-unchanged")
        self._update(present, "--no-skip-worktree")
        submodules = _entries(listing, *(f"{tag} {GITLINK} " for tag in "HhSsM"))
        return {path: id_ for id_, path in submodules}, absent

    def differences(self, meanwhile: Callable[[], object] | None = None) -> dict[str, bool]:
        """Each path that differs on disk, and whether the index has it. A repository ends in /."""
        flags = ("--porcelain", "-z", "--no-renames", "--ignore-submodules=all")
        lines = git.split_paths(self.git("status", *flags, meanwhile=meanwhile))
        return {line[3:]: line[1] != "?" for line in lines if line[1] != " "}

    def add(self, paths: Collection[str], *, store: bool) -> None:
        """Without `store`, only the files' hashes are kept."""
        how = () if store else ("--info-only",)
        self._update(paths, "--add", "--remove", "--replace", *how, borrow=False)

    def remove(self, paths: Collection[str]) -> None:
        self._update(paths, "--force-remove")

    def put(self, entries: Mapping[str, tuple[str, str]]) -> None:
        """Set each path to a mode and an object id."""
        if entries:
            lines = (f"{mode} {id_}\t{path}" for path, (mode, id_) in entries.items())
            flags = ("--add", "--replace", "-z", "--index-info")
            self.git("update-index", *flags, stdin=git.join_paths(lines))

    def write_tree(self) -> str:
        return self.git("write-tree", "--missing-ok", borrow=False).decode().strip()

    def _update(self, paths: Collection[str], *flags: str, borrow: bool = True) -> None:
        if paths:
            self.git(
                "update-index", *flags, "-z", "--stdin", stdin=git.join_paths(paths), borrow=borrow
            )


class ScratchIndex(Index):
    """Holds one tree for the length of a `with` block."""

    def __init__(self, root: str, tree: str) -> None:
        super().__init__(root, state.checkout_path(root, f"index.{state.unique_name()}.tmp"))
        self._tree = tree

    def __enter__(self) -> Index:
        self.git("read-tree", self._tree)
        return self

    def __exit__(self, *_: object) -> None:
        state.remove(self.file)


def users_index(root: str) -> str:
    return os.path.join(location.git_folder(root), "index")


def tracked_names(root: str) -> str:
    """A digest of all that we take from the user's index: its paths and their bits."""
    return Listing(git.run, root, "ls-files", "-z", "-v").digest()


def _entries(listing: Listing, *prefixes: str) -> Iterator[tuple[str, str]]:
    """Object id and path of the entries that start so."""
    for prefix in prefixes:
        for entry in listing.holding(f"\0{prefix}"):
            details, _, path = entry.partition("\t")
            yield details.split()[2], path
