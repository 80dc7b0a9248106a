"""Builds the scratch checkout, and the environment that points every tool at it."""

from __future__ import annotations

import contextlib
import glob
import itertools
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator

from donegate import globs, process, spawning, state
from donegate.errors import GateError
from donegate.runs.scratch import dependencies
from donegate.runs.scratch.ignored import Ignored
from donegate.runs.scratch.paths import Moves
from donegate.tree import content, git, location
from donegate.tree.index import SYMLINK
from donegate.tree.snapshot import Snapshot, take
from donegate.tree.spool import Listing

PREFIX = "donegate-scratch-"
MAX_LACKING = 50
ABANDONED_AFTER = 6 * 3600  # seconds
LARGE_INDEX = 2**19  # bytes, for about 5,000 files

# Files in which a path of the user's checkout steers a tool. Source code is left as it is.
_STEERING = (
    *("*.sh", "*.bash", "*.mk", "Makefile", "justfile", "*.toml", "*.ini", "*.cfg", "*.json"),
    *("*.yaml", "*.yml", "go.mod", "go.work", "*.config.*", ".*rc", ".env*", "*.pth"),
)
_UNWATCHED_SOURCES = (".go", ".rs", ".rb", ".php", ".java", ".kt", ".cs", ".c", ".cpp", ".ex")
_STEERING_LIMIT = 2**20  # bytes
_SETTINGS = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PIP_REQUIRE_VIRTUALENV": "1",  # a virtualenv has a stand-in; the system's Python has none
    "UV_NO_SYNC": "1",
    "npm_config_verify_deps_before_run": "false",
}
# These tools keep one environment for each project folder, and would leave one behind.
_ENVIRONMENT_STORES = ("POETRY_VIRTUALENVS_PATH", "WORKON_HOME", "HATCH_DATA_DIR")
_ENVIRONMENT_QUERIES = {"poetry ": "poetry env info --path", "pipenv ": "pipenv --venv"}


class Checkout:
    def __init__(self, root: str, snapshot: Snapshot, holder: str) -> None:
        self.root, self.holder = root, holder
        # The same name, since tools and tests sometimes go by it.
        self.folder = os.path.join(holder, "tree", os.path.basename(root))
        self.notes = os.path.join(holder, "notes")
        self.moves = Moves(root, self.folder)
        self.changed = {change.path for change in content.changes(root, snapshot, take(root))}
        state.write(self.notes, b"")
        os.makedirs(self.folder)
        content.export(root, snapshot, self.folder)
        self._make_repository(snapshot)
        self.ignored = Ignored(self.moves, self.changed)
        self.ignored.bring()
        self._borrow_from_above()
        self._repoint()

    def _make_repository(self, snapshot: Snapshot) -> None:
        """Scripts ask git for the root, and linters heed .gitignore only in a repository."""
        kind = git.run(self.root, "rev-parse", "--show-object-format").decode().strip()
        options = ("--quiet", "--template=", f"--object-format={kind}")
        git.run(self.folder, "init", *options, settings=["init.defaultRefFormat=files"])
        common = location.common_folder(self.root)
        stores = (os.path.join(common, "objects"), state.checkout_path(self.root, "objects"))
        own = os.path.join(self.folder, ".git")
        state.write(f"{own}/objects/info/alternates", os.fsencode("\n".join(stores)))
        for name in ("info/exclude", "shallow"):
            if text := state.read(os.path.join(common, name)):
                state.write(os.path.join(own, name), text)
        refs = git.run(self.root, "for-each-ref", "--format=%(objectname) %(refname)")
        state.write(f"{own}/packed-refs", refs)
        head = git.resolve(self.root, "HEAD")
        if head:
            branch = location.branch(self.root)
            state.write(f"{own}/HEAD", os.fsencode(f"ref: refs/heads/{branch}" if branch else head))
        git.run(self.folder, "read-tree", snapshot.tree)

    def _borrow_from_above(self) -> None:
        """Node also looks in the folders above, as a worktree inside the main checkout needs."""
        folder, mirror = self.root, os.path.join(self.holder, "tree", "node_modules")
        while folder != (folder := os.path.dirname(folder)):
            if os.path.isdir(modules := os.path.join(folder, "node_modules")):
                dependencies.mirror_node_modules(modules, mirror, self.moves)

    def _repoint(self) -> None:
        spellings = [word for each in self.moves.spellings for word in ("-e", each)]
        found = git.run(self.folder, "grep", "-lzIF", *spellings, ok=(0, 1))
        self.hardwired = [path for path in git.split_paths(found) if self._is_hardwired(path)]
        for path in (*git.split_paths(found), *self.ignored.copied):
            file = os.path.join(self.folder, path)
            if not os.path.islink(file) and os.path.getsize(file) < _STEERING_LIMIT:
                self.repoint(file)
        entries = Listing(git.run, self.folder, "ls-files", "-z", "--stage")
        for entry in entries.holding(f"\0{SYMLINK}"):
            link = os.path.join(self.folder, entry.partition("\t")[2])
            if os.path.islink(link):
                target = self.moves.apply(os.readlink(link))
                if target not in (link, os.readlink(link)):
                    os.unlink(link)
                    os.symlink(target, link)

    def _is_hardwired(self, path: str) -> bool:
        if not path.endswith(_UNWATCHED_SOURCES):
            return False
        return bool(self.moves.mentions(os.fsdecode(state.read(os.path.join(self.folder, path)))))

    def repoint(self, file: str) -> None:
        with open(file, "rb") as stream:
            steers = stream.read(2) == b"#!" or globs.path_matches(
                _STEERING, os.path.basename(file)
            )
        text = os.fsdecode(state.read(file)) if steers else ""
        if (moved := self.moves.apply(text)) != text:
            mode = os.stat(file).st_mode
            state.write(file, os.fsencode(moved))
            os.chmod(file, mode)

    def lacking(self) -> list[str]:
        """The ignored files that were left out, and that the run has not built either."""
        absent = (p for p in self.ignored.left_out if not os.path.exists(f"{self.folder}/{p}"))
        return list(itertools.islice(absent, MAX_LACKING))

    def adopt(self, script: str) -> None:
        """Run a copy of the main checkout's script, which may find its tree by its own path."""
        inside = os.path.relpath(script, location.main_checkout(self.root))
        copy = os.path.join(self.folder, inside)
        if not os.path.lexists(copy):
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            shutil.copy2(script, copy)
            self.repoint(copy)
        self.moves.add(script, copy)

    def environment(self, command: str, cwd: str) -> dict[str, str]:
        """Call this before `moves.apply(command)`: it adds the virtualenvs outside the tree."""
        env = process.environment()
        for word, query in _ENVIRONMENT_QUERIES.items():
            if word in command and "VIRTUAL_ENV" not in env:
                folder = os.path.join(self.root, cwd)
                said = process.run(process.shell(query), cwd=folder, timeout=20, merge_errors=False)
                if dependencies.is_virtualenv(said.output.strip()):
                    env["VIRTUAL_ENV"] = said.output.strip()
        candidates = [os.path.dirname(each.rstrip(os.sep)) for each in os.get_exec_path(env)]
        candidates += [env.get("VIRTUAL_ENV", ""), env.get("UV_PROJECT_ENVIRONMENT", "")]
        for number, real in enumerate(dict.fromkeys(filter(os.path.isabs, candidates))):
            if dependencies.is_virtualenv(real) and self.moves.apply(real) == real:
                layer = os.path.join(self.holder, f"venv{number}")
                dependencies.layer_virtualenv(real, layer)
                self.moves.add(real, layer)
        env = {name: self.moves.apply(value) for name, value in env.items() if name != "HOME"}
        workspace = os.path.normpath(os.path.join(self.folder, cwd))
        return {
            **env,
            **_SETTINGS,
            **dict.fromkeys(_ENVIRONMENT_STORES, os.path.join(self.holder, "environments")),
            # A shared build folder would hand the old code's binaries to the user's next build.
            "CARGO_TARGET_DIR": os.path.join(workspace, "target"),
            "CARGO_BUILD_BUILD_DIR": os.path.join(workspace, "target"),
            "CHECK_ROOT": self.folder,
            "CLAUDE_PROJECT_DIR": self.folder,
            "DONEGATE_REAL": self.root,
            "DONEGATE_SCRATCH": self.folder,
            "DONEGATE_NOTES": self.notes,
        }


@contextlib.contextmanager
def make(root: str, snapshot: Snapshot) -> Iterator[Checkout]:
    """Raises GateError or OSError where the snapshot cannot be rebuilt."""
    parent = os.path.realpath(tempfile.gettempdir())
    if (parent + os.sep).startswith(root + os.sep):
        raise GateError("the folder for temporary files is inside the repository")
    for old in glob.glob(os.path.join(glob.escape(parent), f"{PREFIX}*")):  # of a killed hook
        with contextlib.suppress(OSError):
            if time.time() - os.lstat(old).st_mtime > ABANDONED_AFTER:
                shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(
        prefix=PREFIX, dir=parent, ignore_cleanup_errors=True
    ) as holder:
        scratch = Checkout(root, snapshot, holder)
        yield scratch
        if state.size(f"{scratch.folder}/.git/index") > LARGE_INDEX and sys.platform != "win32":
            with contextlib.suppress(OSError):
                _remove_without_waiting(scratch.folder, parent)


def _remove_without_waiting(folder: str, parent: str) -> None:
    """Removing a large tree can take longer than writing it."""
    trash = tempfile.mkdtemp(prefix=PREFIX, dir=parent)
    os.rename(folder, os.path.join(trash, "tree"))
    spawning.Program(["rm", "-rf", trash], process.environment()).feed(b"")
