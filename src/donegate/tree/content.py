"""What snapshots hold, and how two of them differ."""

from __future__ import annotations

import os
import sys

from donegate import config, state
from donegate.record import Record
from donegate.tree import git
from donegate.tree.index import GITLINK, ScratchIndex
from donegate.tree.snapshot import Snapshot, is_withheld, kept_index, take
from donegate.tree.spool import Listing, Spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

TEXT_LIMIT = 2 * 2**20  # bytes; nothing larger is read as source
EXTRA = "extra"  # the mode of an entry of `Snapshot.extras`
_DIFF_KEPT = 2**16  # bytes


class Change(Record):
    """Object ids and modes, empty on the side where the path is absent."""

    __slots__ = ("new", "new_mode", "old", "old_mode", "path")  # there may be very many
    path: str
    old: str
    new: str
    old_mode: str
    new_mode: str

    def __init__(self, *, path: str, old: str, new: str, old_mode: str, new_mode: str) -> None:
        self.path, self.old, self.new = path, old, new
        self.old_mode, self.new_mode = old_mode, new_mode

    @property
    def opaque(self) -> bool:
        """A nested repository or a huge file: we know only that something in it changed."""
        return not {self.old_mode, self.new_mode}.isdisjoint((EXTRA, GITLINK))

    def reversed(self) -> Change:
        return self.replace(
            old=self.new, new=self.old, old_mode=self.new_mode, new_mode=self.old_mode
        )


def changes(root: str, old: Snapshot, new: Snapshot) -> list[Change]:
    """A rename is a removal and an addition."""
    found = []
    if old.tree != new.tree:
        fields = iter(_diff_tree(root, old.tree, new.tree))
        for details, path in zip(fields, map(sys.intern, fields), strict=True):
            values = [sys.intern(each) if each.strip("0") else "" for each in details[1:].split()]
            old_mode, new_mode, before, after, _ = values
            found.append(
                Change(path=path, old=before, new=after, old_mode=old_mode, new_mode=new_mode)
            )
    for path in sorted({*old.extras, *new.extras}):
        before, after = old.extras.get(path, ""), new.extras.get(path, "")
        if before != after:
            old_mode, new_mode = before and EXTRA, after and EXTRA
            found.append(
                Change(path=path, old=before, new=after, old_mode=old_mode, new_mode=new_mode)
            )
    return found


def _diff_tree(root: str, old: str, new: str) -> Iterable[str]:
    """The last answer is kept: a stop on an unchanged tree asks the same again."""
    file, question = state.checkout_path(root, "last-diff"), f"{old} {new}\n".encode()
    kept = state.read(file)
    if kept.startswith(question) and kept.endswith(b"\0\n"):
        return git.split_paths(kept[len(question) : -1])
    flags = ("-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
    listing = Listing(git.private, root, "diff-tree", *flags, old, new)
    answer = listing.read(0, _DIFF_KEPT)
    if (old + new).isalnum() and len(answer) < _DIFF_KEPT:  # ids never change their meaning
        state.write(file, question + answer + b"\n")
    return listing


def overlay(root: str, snapshot: Snapshot, applied: Collection[Change]) -> Snapshot:
    """The snapshot with the `new` side of each change."""
    extras, plain = dict(snapshot.extras), []
    for change in applied:
        if EXTRA in (change.old_mode, change.new_mode):
            extras[change.path] = change.new
        else:
            plain.append(change)
    tree = snapshot.tree
    if plain:
        with ScratchIndex(root, tree) as index:
            index.remove([change.path for change in plain if not change.new])
            index.put({each.path: (each.new_mode, each.new) for each in plain if each.new})
            tree = index.write_tree()
    return snapshot.replace(tree=tree, extras={path: id_ for path, id_ in extras.items() if id_})


def list_files(root: str, snapshot: Snapshot) -> Listing:
    return Listing(git.private, root, "ls-tree", "-r", "-z", "--name-only", snapshot.tree)


def unindexed(root: str, snapshot: Snapshot) -> list[str]:
    """Those of its files that `snapshot.kept_index` lacks."""
    flags = ("--cached", "-z", "--name-only", "--no-renames", "--diff-filter=D")
    return git.split_paths(kept_index(root).git("diff-index", *flags, snapshot.tree))


def read_file(root: str, snapshot: Snapshot, path: str) -> bytes | None:
    """None where the snapshot has no such file, or only its hash."""
    try:
        return git.private(root, "cat-file", "blob", f"{snapshot.tree}:{path}")
    except git.GitError as error:
        if error.code is None:
            raise
        return None


class _Blobs:
    """By their place among `ids`. Two git calls serve any number."""

    def __init__(self, root: str, ids: Iterable[str]) -> None:
        asked, wanted = bytearray(), bytearray()
        for id_ in ids:
            asked += f"{id_}\n".encode()
        self._starts = [0]
        for header in Spool(git.private, root, "cat-file", "--batch-check", stdin=asked).entries(
            "\n"
        ):
            id_, *details = header.split(" ")
            length = 0
            if len(details) == 2 and int(details[1]) <= TEXT_LIMIT:
                wanted += f"{id_}\n".encode()
                length = len(header) + int(details[1]) + 2
            self._starts.append(self._starts[-1] + length)
        self._spool = Spool(git.private, root, "cat-file", "--batch", stdin=wanted)

    def read(self, place: int) -> bytes | None:
        """None for one that we do not hold, or that is too large to be text."""
        start, end = self._starts[place : place + 2]
        return self._spool.read(start, end - start - 1).partition(b"\n")[2] if start < end else None


def export(root: str, snapshot: Snapshot, folder: str) -> None:
    """Write the snapshot's files into an empty folder.

    What we hold no copy of (see `is_withheld`, `Change.opaque`) becomes a link to the real thing,
    and only while that is unchanged. Raises GitError where the snapshot cannot be rebuilt.
    """
    guard = config.load_or_default(root).guard
    linked = {path for path in list_files(root, snapshot) if is_withheld(path, guard)}
    since = changes(root, snapshot, take(root))
    if lost := [c.path for c in since if c.opaque and (c.old or os.path.isdir(f"{root}/{c.path}"))]:
        raise git.GitError(f"{lost[0]} has changed, and no copy of it is kept")
    linked -= {change.path for change in since}  # checkout-index fails unless git has those
    with ScratchIndex(root, snapshot.tree) as index:
        entries = Listing(index.git, "ls-files", "-z", "--stage").holding(f"\0{GITLINK}")
        linked |= {entry.partition("\t")[2] for entry in entries}
        index.remove(linked)
        index.git("checkout-index", "--all", f"--prefix={os.path.join(folder, '')}")
    for path in linked.union(snapshot.extras):
        link = os.path.join(folder, path)
        os.makedirs(os.path.dirname(link), exist_ok=True)
        os.symlink(os.path.join(root, path), link)


class Diff:
    """Two snapshots, what differs between them, and the text on either side."""

    def __init__(
        self, root: str, base: Snapshot, now: Snapshot, known: Sequence[Change] | None = None
    ) -> None:
        self.root, self.base, self.now = root, base, now
        self.changes = changes(root, base, now) if known is None else list(known)
        self._places = {change.path: place for place, change in enumerate(self.changes)}
        self._blobs: _Blobs | None = None

    def old_text(self, path: str) -> str | None:
        """None for a file that is absent, secret, huge or binary. It need not have changed."""
        return self._text(path, side=0)

    def new_text(self, path: str) -> str | None:
        return self._text(path, side=1)

    def read_ahead(self) -> _Blobs:
        """Fetch the changed files. A caller that has time to spare may ask early."""
        if self._blobs is None:
            guard = config.load_or_default(self.root).guard
            sides = (
                ("", "")
                if change.opaque or is_withheld(change.path, guard)
                else (change.old, change.new)
                for change in self.changes
            )
            self._blobs = _Blobs(self.root, (id_ for pair in sides for id_ in pair))
        return self._blobs

    def _text(self, path: str, side: int) -> str | None:
        if path in self._places:
            data = self.read_ahead().read(2 * self._places[path] + side)
        elif is_withheld(path, config.load_or_default(self.root).guard):
            data = None
        else:
            data = read_file(self.root, self.now, path)
        if data is None or len(data) > TEXT_LIMIT or b"\0" in data[:8000]:
            return None
        return data.decode(errors="replace").removeprefix("\ufeff")
