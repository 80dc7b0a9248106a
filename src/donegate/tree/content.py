"""What snapshots hold, and how two of them differ."""

from __future__ import annotations

import os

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


class Change(Record):
    """Object ids and modes, empty on the side where the path is absent."""

    path: str
    old: str
    new: str
    old_mode: str
    new_mode: str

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
        fields = git.split_paths(_diff_tree(root, old.tree, new.tree))
        for details, path in zip(fields[::2], fields[1::2], strict=True):
            values = [value if value.strip("0") else "" for value in details[1:].split()]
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


def _diff_tree(root: str, old: str, new: str) -> bytes:
    """The last answer is kept: a stop on an unchanged tree asks the same again."""
    file, question = state.checkout_path(root, "last-diff"), f"{old} {new}\n".encode()
    kept = state.read(file)
    if kept.startswith(question) and kept.endswith(b"\0\n"):
        return kept[len(question) : -1]
    flags = ("-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
    answer = git.private(root, "diff-tree", *flags, old, new)
    if (old + new).isalnum() and len(answer) < 2**16:  # ids, which never change their meaning
        state.write(file, question + answer + b"\n")
    return answer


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
    """Those of these ids that we hold and that may be text. Two git calls serve any number."""

    def __init__(self, root: str, ids: Iterable[str]) -> None:
        self._places: dict[str, tuple[int, int]] = {}
        at = 0
        for header in Spool(
            git.private, root, "cat-file", "--batch-check", stdin=_lines(ids)
        ).entries("\n"):
            id_, *details = header.split()
            if len(details) == 2 and (size := int(details[1])) <= TEXT_LIMIT:
                self._places[id_] = at + len(header) + 1, size
                at += len(header) + size + 2
        self._spool = Spool(git.private, root, "cat-file", "--batch", stdin=_lines(self._places))

    def read(self, id_: str) -> bytes | None:
        return self._spool.read(*self._places[id_]) if id_ in self._places else None


def _lines(ids: Iterable[str]) -> bytes:
    return "".join(f"{id_}\n" for id_ in dict.fromkeys(ids)).encode()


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
        self._by_path = {change.path: change for change in self.changes}
        self._blobs: _Blobs | None = None

    def old_text(self, path: str) -> str | None:
        """None for a file that is absent, secret, huge or binary. It need not have changed."""
        change = self._by_path.get(path)
        return self._text(path, change.old if change else None)

    def new_text(self, path: str) -> str | None:
        change = self._by_path.get(path)
        return self._text(path, change.new if change else None)

    def read_ahead(self) -> None:
        """Fetch the changed files, for a caller that has time to spare."""
        for change in self.changes[:1]:
            self._blob(change.new or change.old)

    def _text(self, path: str, id_: str | None) -> str | None:
        if id_ is not None:
            data = self._blob(id_)
        elif is_withheld(path, config.load_or_default(self.root).guard):
            data = None
        else:
            data = read_file(self.root, self.now, path)
        if data is None or len(data) > TEXT_LIMIT or b"\0" in data[:8000]:
            return None
        return data.decode(errors="replace").removeprefix("\ufeff")

    def _blob(self, id_: str) -> bytes | None:
        if id_ and self._blobs is None:
            guard = config.load_or_default(self.root).guard
            plain = (c for c in self.changes if not c.opaque and not is_withheld(c.path, guard))
            self._blobs = _Blobs(
                self.root, (side for c in plain for side in (c.old, c.new) if side)
            )
        return self._blobs.read(id_) if self._blobs else None
