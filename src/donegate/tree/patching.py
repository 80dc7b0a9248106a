"""A tree with a few files replaced, written without rewriting an index of every file."""

from __future__ import annotations

import os

from donegate import state
from donegate.tree import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

_FOLDER, _PLAIN, _EXECUTABLE = b"40000", b"100644", b"100755"


class NeedsIndexError(Exception):
    """Git's settings, or its rules for files in the way of folders, would have a say."""


def patched(root: str, tree: str, paths: Sequence[str]) -> str:
    """`tree`, which we wrote ourselves, with these regular files as they are on disk."""
    ids = git.private(root, "hash-object", "-w", "--", *paths, borrow=False).decode().split()
    modes = [_EXECUTABLE if os.stat(f"{root}/{path}").st_mode & 0o100 else _PLAIN for path in paths]
    files = dict(
        zip(map(os.fsencode, paths), zip(modes, map(bytes.fromhex, ids), strict=True), strict=True)
    )
    original = bytes.fromhex(tree)
    return _Store(root, len(original)).patch(original, files).hex()


class _Store:
    """Our object folder, in which everything is loose."""

    def __init__(self, root: str, id_size: int) -> None:
        self.folder, self.id_size = state.checkout_path(root, "objects"), id_size

    def patch(self, tree: bytes | None, files: Mapping[bytes, tuple[bytes, bytes]]) -> bytes:
        entries = self._read(tree) if tree else {}
        below: dict[bytes, dict[bytes, tuple[bytes, bytes]]] = {}
        for path, entry in files.items():
            name, _, rest = path.partition(b"/")
            if rest:
                below.setdefault(name, {})[rest] = entry
            elif entries.get(name, (_PLAIN,))[0] == entry[0]:
                entries[name] = entry
            else:
                raise NeedsIndexError
        for name, inner in below.items():
            mode, old = entries.get(name, (_FOLDER, None))
            if mode != _FOLDER:
                raise NeedsIndexError
            entries[name] = _FOLDER, self.patch(old, inner)
        return self._write(entries)

    def _file(self, id_: bytes) -> str:
        return f"{self.folder}/{id_[:1].hex()}/{id_[1:].hex()}"

    def _read(self, tree: bytes) -> dict[bytes, tuple[bytes, bytes]]:
        import zlib

        try:
            data = zlib.decompress(state.read(self._file(tree)))
        except zlib.error as error:
            raise NeedsIndexError from error
        entries, at = {}, data.index(b"\0") + 1
        while at < len(data):
            end = data.index(b"\0", at)
            mode, _, name = data[at:end].partition(b" ")
            at = end + 1 + self.id_size
            entries[name] = mode, data[end + 1 : at]
        return entries

    def _write(self, entries: Mapping[bytes, tuple[bytes, bytes]]) -> bytes:
        import hashlib
        import zlib

        # Git sorts a folder as if its name ended in a slash.
        names = sorted(entries, key=lambda name: name + b"/" * (entries[name][0] == _FOLDER))
        body = b"".join(b"%s %s\0%s" % (entries[name][0], name, entries[name][1]) for name in names)
        data = b"tree %d\0%s" % (len(body), body)
        id_ = hashlib.new(
            "sha1" if self.id_size == 20 else "sha256", data, usedforsecurity=False
        ).digest()
        state.write(self._file(id_), zlib.compress(data, 1))
        return id_
