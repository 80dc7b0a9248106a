"""What snapshots hold, and how two of them differ."""

from __future__ import annotations

import os

from donegate import config, state
from donegate.record import Record
from donegate.tree import git
from donegate.tree.index import GITLINK, ScratchIndex, users_index
from donegate.tree.listing import Listing
from donegate.tree.snapshot import Snapshot, is_withheld, take

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

TEXT_LIMIT = 2 * 2**20  # bytes; nothing larger is read as source
BATCH_LIMIT = 8 * 2**20  # bytes of text that a Diff holds at a time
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


def untracked(root: str, snapshot: Snapshot) -> list[str]:
    """Those of its files that the user's index lacks."""
    flags = ("--cached", "-z", "--name-only", "--no-renames", "--diff-filter=D")
    listed = git.private(root, "diff-index", *flags, snapshot.tree, index=users_index(root))
    return git.split_paths(listed)


def read_file(root: str, snapshot: Snapshot, path: str) -> bytes | None:
    """None where the snapshot has no such file, or only its hash."""
    try:
        return git.private(root, "cat-file", "blob", f"{snapshot.tree}:{path}")
    except git.GitError as error:
        if error.code is None:
            raise
        return None


def read_blobs(root: str, ids: Iterable[str]) -> dict[str, bytes]:
    """Leaves out those that are missing."""
    output = _ask(root, "--batch", ids)
    blobs, at = {}, 0
    while at < len(output):
        start = output.index(b"\n", at) + 1
        id_, *details = output[at:start].decode().split()
        at = start
        if len(details) == 2:
            at += int(details[1]) + 1
            blobs[id_] = output[start : at - 1]
    return blobs


def _blob_sizes(root: str, ids: Iterable[str]) -> dict[str, int]:
    lines = map(str.split, _ask(root, "--batch-check", ids).decode().splitlines())
    return {fields[0]: int(fields[2]) for fields in lines if len(fields) == 3}


def _ask(root: str, mode: str, ids: Iterable[str]) -> bytes:
    wanted = "".join(f"{id_}\n" for id_ in ids).encode()
    return git.private(root, "cat-file", mode, stdin=wanted) if wanted else b""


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
        self._sizes: dict[str, int] | None = None
        self._blobs: dict[str, bytes] = {}

    def old_text(self, path: str) -> str | None:
        """None for a file that is absent, secret, huge or binary. It need not have changed."""
        change = self._by_path.get(path)
        return self._text(path, change.old if change else None)

    def new_text(self, path: str) -> str | None:
        change = self._by_path.get(path)
        return self._text(path, change.new if change else None)

    def read_ahead(self) -> None:
        """The first batch of changed files, for a caller that has time to spare."""
        for change in self.changes[:1]:
            self.new_text(change.path)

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
        """Read with those that follow it, since callers go through the changes in order."""
        if self._sizes is None:
            guard = config.load_or_default(self.root).guard
            plain = [c for c in self.changes if not c.opaque and not is_withheld(c.path, guard)]
            sizes = _blob_sizes(self.root, (side for c in plain for side in (c.old, c.new) if side))
            self._sizes = {blob: size for blob, size in sizes.items() if size <= TEXT_LIMIT}
        if id_ in self._sizes and id_ not in self._blobs:
            order = list(self._sizes)
            start = order.index(id_)
            batch, room = [], BATCH_LIMIT
            for blob in order[start:] + order[:start]:
                room -= self._sizes[blob]
                if room < 0:
                    break
                batch.append(blob)
            self._blobs = read_blobs(self.root, batch)
        return self._blobs.get(id_)
