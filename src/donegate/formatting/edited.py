"""An edited file: what it holds, what it held, and running a program on it."""

from __future__ import annotations

import os
import sys

from donegate import process, state
from donegate.errors import GateError
from donegate.record import Record
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.config import FileCommand, Guard

SIZE_LIMIT = 2**20  # bytes; a larger file is data or generated
_PROGRAM_FOLDERS = (
    *(f"{env}/{'Scripts' if sys.platform == 'win32' else 'bin'}" for env in (".venv", "venv")),
    "node_modules/.bin",
)
_PLACEHOLDER = "{file}"


class Edit(Record):
    root: str
    path: str  # relative to the root, with slashes
    text: str  # as the edit left it
    original: str | None
    guard: Guard

    @property
    def file(self) -> str:
        return os.path.join(self.root, *self.path.split("/"))

    def read(self) -> str:
        return state.read(self.file).decode(errors="surrogateescape")

    def write(self, text: str) -> None:
        """The file appears whole or not at all, and keeps its mode."""
        mode = os.stat(self.file).st_mode
        with Beside(self, text) as path:
            aside = os.path.join(self.root, path)
            os.chmod(aside, mode)
            os.replace(aside, self.file)

    def before(self) -> str:
        """The text before the edit, as far as it is known. Empty for a new file."""
        return self.committed() if self.original is None else self.original

    def committed(self) -> str:
        from donegate.tree import git

        blob = git.run(self.root, "cat-file", "blob", f"HEAD:{self.path}", ok=(0, 128))
        return blob.decode(errors="replace")

    def search_path(self) -> str:
        """The project's own environments, nearest first, and then PATH."""
        parts = self.path.split("/")
        folders = [
            os.path.join(checkout, *parts[:end], programs)
            for checkout in dict.fromkeys((self.root, location.main_checkout(self.root)))
            for end in reversed(range(len(parts)))
            for programs in _PROGRAM_FOLDERS
        ]
        return os.pathsep.join([*filter(os.path.isdir, folders), *os.get_exec_path()])

    def environment(self) -> dict[str, str]:
        return {
            **process.environment(),
            "PATH": self.search_path(),
            "NO_COLOR": "1",
            # Launchers fetch what is missing unless they are told not to.
            "RUSTUP_AUTO_INSTALL": "0",
            "COREPACK_ENABLE_NETWORK": "0",
            "UV_OFFLINE": "1",
            "npm_config_offline": "true",
        }

    def run(self, entry: FileCommand, path: str) -> process.Finished:
        """Run a configured command on `path`: this file or a copy of it."""
        name = f"./{path}" if path.startswith(("-", "@", "+")) else path
        argv: Sequence[str] = process.shell(_command_line(entry.run, name))
        env = {**self.environment(), "DONEGATE_FILE": name}
        return process.run(argv, cwd=self.root, timeout=entry.timeout, env=env)

    def masked(self, text: str) -> str:
        from donegate.masking import Masker

        return Masker(self.root, self.guard).mask(text)


def load(root: str, path: str, original: str | None, guard: Guard) -> Edit | None:
    """None for a file that is gone, huge, or not UTF-8."""
    file = os.path.join(root, path)
    if not os.path.isfile(file) or os.path.getsize(file) > SIZE_LIMIT:
        return None
    try:
        text = state.read(file).decode()
    except UnicodeDecodeError:
        return None
    return Edit(root=root, path=path, text=text, original=original, guard=guard)


class Beside:
    """A short-lived file next to the edited one, where the same settings and imports apply."""

    def __init__(self, edit: Edit, text: str) -> None:
        folder, slash, name = edit.path.rpartition("/")
        self._path = f"{folder}{slash}donegate_{os.urandom(4).hex()}_{name}"
        self._file = os.path.join(edit.root, self._path)
        self._text = text

    def __enter__(self) -> str:
        state.write(self._file, self._text.encode(errors="replace"))
        return self._path

    def __exit__(self, *_: object) -> None:
        state.remove(self._file)


def _command_line(template: str, name: str) -> str:
    """The name travels in a variable, so the shell never reads it as code."""
    if _PLACEHOLDER not in template:
        template = f"{template.rstrip()} {_PLACEHOLDER}"
    spellings = {"": '"$DONEGATE_FILE"', '"': "${DONEGATE_FILE}", "'": "'\"$DONEGATE_FILE\"'"}
    *pieces, last = template.split(_PLACEHOLDER)
    line, quote, quoted, escaped = "", "", "", False
    for piece in pieces:
        for char in piece:
            quoted += char
            if not escaped and char in "'\"" and quote in ("", char):
                quote, quoted = "" if quote else char, ""
            escaped = not escaped and char == "\\" and quote != "'"
        # As in `sh -c 'fmt {file}'`: the quoted text may be code for another interpreter.
        if quote and " " in quoted and not all(c.isalnum() or c in "/._-" for c in name):
            raise GateError(f"{name!r} cannot be written safely into {template!r}")
        line += piece + spellings[quote]
    return line + last
