"""The working tree as a git tree id, written without touching the user's repository."""

from __future__ import annotations

import os
import stat

from donegate import config, protected, state
from donegate.record import Record
from donegate.tree import git, location
from donegate.tree.index import GITLINK, Index, tracked_names, users_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping
    from typing import Any

HUGE_FILE = 32 * 2**20  # bytes; larger files are known by their size and times, not hashed
KNOWN_OUTPUTS = 20_000  # the oldest are forgotten
PATCH_FILES, PATCH_BYTES = 32, 2**20  # edits that are read at each snapshot, and not indexed

_DEPENDENCIES = frozenset({"node_modules", "site-packages"})
_CACHES = frozenset(
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .eslintcache .stylelintcache".split()
)


class Snapshot(Record):
    tree: str
    # What a git tree cannot hold: edits inside nested repositories, huge and unreadable files.
    extras: Mapping[str, str] = {}
    # Counts edits that git's filters hid, such as to line endings alone. Passes depend on it.
    hidden_edits: int = 0

    @property
    def id(self) -> str:
        return state.digest(self.tree, sorted(self.extras.items())) if self.extras else self.tree


def take(
    root: str,
    *,
    after_run: bool = False,
    new_outputs: Collection[str] = (),
    meanwhile: Callable[[], object] | None = None,
) -> Snapshot:
    """The tracked files and the untracked ones that are not ignored, as they are now.

    An output of a check is left out until something else writes it.
    With `after_run`, whatever wrote a known output is taken to be the check.
    `meanwhile` is called while git scans the files, which is most of a stop on a large tree.
    """
    with _lock(root):
        scan = _Scan(root, after_run, new_outputs)
        try:
            return scan.run(meanwhile=meanwhile)
        except git.GitError as error:
            if error.code is None or scan.seeded:
                raise
            return scan.run(afresh=True)  # our index may be damaged


def of_commit(root: str, rev: str) -> Snapshot:
    tree = git.resolve(root, f"{rev}^{{tree}}")
    if tree is None:
        raise git.GitError(f"{rev} is no revision here; a shallow clone may have to fetch it first")
    return Snapshot(tree=tree)


def empty(root: str) -> Snapshot:
    return Snapshot(tree=git.private(root, "mktree", borrow=False).decode().strip())


def outputs(root: str) -> Collection[str]:
    """The files that checks and proofs are known to write."""
    return dict(state.load(_notes_file(root)).get("outputs", {}))


def forget(root: str) -> None:
    """Delete every snapshot of this checkout. The next one starts from the user's index."""
    import shutil

    with _lock(root):
        for file in ("index", "anchor.json", "last-diff"):
            state.remove(state.checkout_path(root, file))
        for folder in ("objects", "passes"):  # the notes on passes name snapshots
            shutil.rmtree(state.checkout_path(root, folder), ignore_errors=True)


def is_withheld(path: str, guard: config.Guard) -> bool:
    """Only the hash of such a file is kept: a secret, or a dependency that nobody ignored."""
    return not _DEPENDENCIES.isdisjoint(path.split("/")) or protected.is_secret_name(path, guard)


def kept_index(root: str) -> Index:
    """It holds the last snapshot, but for a few edits."""
    return Index(root, state.checkout_path(root, "index"))


def _lock(root: str) -> state.Lock:
    return state.Lock(state.checkout_path(root, "index.guard"), git.TIMEOUT)


def _notes_file(root: str) -> str:
    return state.checkout_path(root, "index.json")


def _contents(files: list[str]) -> str:
    read = [(os.access(file, os.X_OK), state.digest_bytes(state.read(file))) for file in files]
    return state.digest(files, read)


class _Scan:
    """Brings the kept index up to date. Its notes hold only while the index is as they saw it."""

    def __init__(self, root: str, after_run: bool, new_outputs: Collection[str]) -> None:
        self.root, self.after_run = root, after_run
        self.index = kept_index(root)
        self.saved = state.load(_notes_file(root))
        self.notes: dict[str, Any] = {"hidden_edits": 0, "tree": "", "patch": "", **self.saved}
        self.new_outputs = {path: state.signature(self._file(path)) for path in new_outputs}
        self.outputs: dict[str, list[int]] = {**self.saved.get("outputs", {}), **self.new_outputs}
        self.outputs = dict(list(self.outputs.items())[-KNOWN_OUTPUTS:])
        self.seeded = False

    def run(self, afresh: bool = False, meanwhile: Callable[[], object] | None = None) -> Snapshot:
        if afresh or self._is_stale():
            self._seed()
        differences = self.index.differences(meanwhile)
        if not self.seeded and self._misses_ignored_files(differences):
            self._seed()
            differences = self.index.differences()
        extras = self._apply({**differences, **dict.fromkeys(self.new_outputs, True)})
        self.notes |= {"index": state.signature(self.index.file), "outputs": self.outputs}
        if self.notes != self.saved:
            state.save(_notes_file(self.root), self.notes)
        return Snapshot(
            tree=self.notes["tree"], extras=extras, hidden_edits=self.notes["hidden_edits"]
        )

    def _file(self, path: str) -> str:
        return os.path.join(self.root, path)

    def _is_stale(self) -> bool:
        """The user's index matters for what it tracks: `git add -f` brings in an ignored file."""
        common = location.common_folder(self.root)
        rules = state.signature(os.path.join(common, "info", "exclude"))
        users = state.signature(users_index(self.root))
        if users != self.notes.get("users_index"):
            self.notes |= {"users_index": users, "tracked": tracked_names(self.root)}
        self.notes["rules"] = rules
        return (
            state.signature(self.index.file) != self.saved.get("index")
            or "index_tree" not in self.saved
            or not os.path.isdir(state.checkout_path(self.root, "objects"))
            or any(self.notes.get(key) != self.saved.get(key) for key in ("rules", "tracked"))
        )

    def _misses_ignored_files(self, differences: Mapping[str, bool]) -> bool:
        """Status is silent on a file that became ignored, and on an ignored one that came back."""
        return any(os.path.basename(path) == ".gitignore" for path in differences) or any(
            path not in differences
            and os.path.lexists(self._file(path))
            and not stat.S_ISDIR(os.lstat(self._file(path)).st_mode)
            for path in self.notes["absent"]
        )

    def _seed(self) -> None:
        submodules, absent = self.index.seed()
        self.notes |= {"submodules": submodules, "absent": absent}
        self.index.remove([path for path in self.outputs if self._is_output(path)])
        self.seeded = True

    def _is_output(self, path: str) -> bool:
        if path not in self.outputs:
            return False
        written = state.signature(self._file(path))
        if self.after_run:
            self.outputs[path] = written
        return self.outputs[path] == written

    def _apply(self, differences: Mapping[str, bool]) -> dict[str, str]:
        extras: dict[str, str] = {}
        added, removed = [], []
        for path, indexed in differences.items():
            if path.endswith("/"):
                extras |= self._nested(path[:-1])
            elif not indexed and not _CACHES.isdisjoint(path.split("/")):
                continue
            elif not self._is_output(path) and self._fits(path, extras):
                added.append(path)
            elif indexed:
                removed.append(path)
        moved = self._submodules(extras)
        guard = config.load_or_default(self.root).guard if added else config.Guard()
        withheld = {path for path in added if is_withheld(path, guard)}
        earlier = self.notes["tree"], self.notes["patch"]
        if self.seeded or removed or moved or withheld or not self._patch(added):
            self._fold([path for path in added if path not in withheld], withheld, removed, moved)
        if not self.seeded and earlier[0] == self.notes["tree"]:
            self.notes["hidden_edits"] += bool(added) and earlier[1] != self.notes["patch"]
        return extras

    def _patch(self, paths: list[str]) -> bool:
        """A few edited files leave the index as it is: rewriting it would double a stop's cost."""
        files = [self._file(path) for path in paths]
        if len(files) > PATCH_FILES or any(map(os.path.islink, files)):
            return False
        if sum(map(state.size, files)) > PATCH_BYTES:
            return False
        patch, tree = _contents(files), self.notes["index_tree"]
        if patch != self.notes["patch"]:
            from donegate.tree import patching

            try:
                tree = patching.patched(self.root, tree, paths) if paths else tree
            except (patching.NeedsIndexError, FileNotFoundError):
                return False
            self.notes |= {"tree": tree, "patch": patch}
            return patch == _contents(files)  # or one was written meanwhile
        return True

    def _fits(self, path: str, extras: dict[str, str]) -> bool:
        """Can git hash it? A file that it cannot, or not quickly, goes into `extras`."""
        file = self._file(path)
        folder = os.path.dirname(file)
        if not os.path.lexists(file) or os.path.realpath(folder) != os.path.normpath(folder):
            return False
        status = os.lstat(file)
        if not stat.S_ISREG(status.st_mode):
            return stat.S_ISLNK(status.st_mode)
        if status.st_size > HUGE_FILE or not os.access(file, os.R_OK):
            extras[path] = state.digest(state.signature(file))
        return path not in extras

    def _fold(
        self, stored: list[str], withheld: set[str], removed: list[str], moved: dict[str, str]
    ) -> None:
        self.index.remove(removed)
        self.index.add(stored, store=True)
        self.index.add(withheld, store=False)
        self.index.put({path: (GITLINK, commit) for path, commit in moved.items()})
        tree = self.index.write_tree()
        self.notes |= {
            "tree": tree,
            "index_tree": tree,
            "patch": state.unique_name(),
            "absent": sorted({*self.notes["absent"], *removed}.difference(stored, withheld)),
            "submodules": {**self.notes["submodules"], **moved},
        }

    def _nested(self, path: str) -> dict[str, str]:
        """A linked worktree that lies inside this one is another checkout, not part of it."""
        folder = self._file(path)
        if location.common_folder(folder) == location.common_folder(self.root):
            return {}
        return {path: take(folder, after_run=self.after_run).id}

    def _submodules(self, extras: dict[str, str]) -> dict[str, str]:
        """Note the edits inside each submodule. Returns those that are at another commit."""
        moved = {}
        for path, recorded in self.notes["submodules"].items():
            folder = self._file(path)
            if location.find_root(folder) != folder:
                continue
            inside = self._nested(path)
            commit = git.resolve(folder, "HEAD") or recorded
            if commit != recorded:
                moved[path] = commit
            if inside.get(path) != git.resolve(folder, "HEAD^{tree}"):
                extras |= inside
        return moved
