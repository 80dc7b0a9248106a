"""Brings along the ignored files that code needs, less those that may be built from newer code."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Collection

from donegate import globs
from donegate.runs import testfiles
from donegate.runs.scratch import dependencies
from donegate.runs.scratch.paths import Moves
from donegate.tree import git

MAX_FILES = 20_000
MAX_BYTES = 300 * 2**20

_NEVER_NEEDED = (
    *(
        ".git",
        "__pycache__",
        ".*_cache",
        ".cache",
        ".*cache",
        ".hypothesis",
        ".tox",
        ".nox",
        ".turbo",
    ),
    *("htmlcov", ".coverage*", ".testmondata*", "*.tsbuildinfo", "*.log", ".idea", "worktrees"),
)
_BUILD_FOLDERS = ("dist", "build", "out", "lib", "bin", "esm", "cjs", ".next", ".nuxt", ".output")
_DATA = (".db", ".sqlite", ".sqlite3", ".env", ".local")
_NATIVE_SOURCES = (".c", ".cc", ".cpp", ".h", ".hpp", ".pyx", ".pxd", ".rs", ".go", ".f90", ".zig")
_NATIVE_OUTPUT = (".so", ".pyd", ".dll", ".dylib", ".node", ".o", ".a", ".wasm", ".exe")


class Ignored:
    """`changed` holds the paths in which the snapshot differs from the user's tree."""

    def __init__(self, moves: Moves, changed: Collection[str]) -> None:
        self.moves = moves
        self.copied: list[str] = []
        self.left_out: list[str] = []
        self._bytes = 0
        self._sources = [
            path
            for path in changed
            if not testfiles.is_test_side(path) and not path.endswith(".md")
        ]
        self._endings: dict[str, set[str]] = {}
        for path in self._sources:
            self._endings.setdefault(_stem(path), set()).add(os.path.splitext(path)[1])
        self._native = any(path.endswith(_NATIVE_SOURCES) for path in self._sources)

    def bring(self) -> None:
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        paths = [path.rstrip("/") for path in git.split_paths(git.run(self.moves.root, *listing))]
        listed = set(paths)
        queue = [path for path in paths if os.path.dirname(path) not in listed]
        for path in queue:  # breadth first, so that one vast folder cannot crowd out the rest
            try:
                queue += self._bring(path)
            except OSError:
                self.left_out.append(path)

    def _bring(self, path: str) -> list[str]:
        """Returns what is inside it and still to be brought."""
        real, copy = os.path.join(self.moves.root, path), os.path.join(self.moves.scratch, path)
        name = os.path.basename(path)
        status = os.lstat(real)
        is_folder = stat.S_ISDIR(status.st_mode)
        if globs.path_matches(_NEVER_NEEDED, name) or os.path.islink(copy):
            return []
        if not (os.path.realpath(copy) + os.sep).startswith(self.moves.scratch + os.sep):
            return []  # inside a submodule, which is only linked
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if name == "node_modules" and os.path.isdir(real):
            dependencies.mirror_node_modules(real, copy, self.moves)
        elif dependencies.is_virtualenv(real) and not os.path.exists(copy):
            dependencies.layer_virtualenv(real, copy)
        elif is_folder and os.path.isdir(os.path.join(real, "conda-meta")):
            os.symlink(real, copy, target_is_directory=True)
        elif os.path.lexists(copy) and not is_folder:
            pass  # the snapshot has its own
        elif self._may_hold_newer_code(path, is_folder) or self._is_too_much(status):
            self.left_out.append(path)
        elif is_folder:
            os.makedirs(copy, exist_ok=True)
            return [f"{path}/{inner}" for inner in os.listdir(real)]
        elif stat.S_ISLNK(status.st_mode):
            self.moves.copy_link(real, copy)
        elif stat.S_ISREG(status.st_mode):
            shutil.copy2(real, copy)
            self._bytes += status.st_size
            self.copied.append(path)
        return []

    def _is_too_much(self, status: os.stat_result) -> bool:
        return len(self.copied) >= MAX_FILES or self._bytes + status.st_size > MAX_BYTES

    def _may_hold_newer_code(self, path: str, is_folder: bool) -> bool:
        parent, name = os.path.split(path)
        if is_folder:
            beside = any(not parent or each.startswith(f"{parent}/") for each in self._sources)
            return name == "target" or (beside and name in _BUILD_FOLDERS)
        is_program = "." not in name and os.access(os.path.join(self.moves.root, path), os.X_OK)
        if self._native and (is_program or name.endswith(_NATIVE_OUTPUT)):
            return True
        # `api.proto` makes `api_pb2.py`, and `cart.ts` makes `cart.js`.
        stem, ending = _stem(path), os.path.splitext(name)[1]
        origins = (stem[:at] for at, char in enumerate(f"{stem}_") if at and char == "_")
        is_made = any(self._endings.get(origin, set()) - {ending} for origin in origins)
        return is_made and ending not in _DATA


def _stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]
