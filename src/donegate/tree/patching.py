"""A tree with a few files replaced, written without rewriting an index of every file."""

from __future__ import annotations

import os

from donegate import loose, state
from donegate.tree import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_PLAIN, _EXECUTABLE = b"100644", b"100755"


class NeedsIndexError(Exception):
    """Git's settings, or its rules for files in the way of folders, would have a say."""


def patched(root: str, tree: str, paths: Sequence[str]) -> str:
    """`tree`, which we wrote ourselves, with these regular files as they are on disk."""
    ids = git.private(root, "hash-object", "-w", "--", *paths, borrow=False).decode().split()
    modes = [_EXECUTABLE if os.stat(f"{root}/{path}").st_mode & 0o100 else _PLAIN for path in paths]
    files = dict(
        zip(map(os.fsencode, paths), zip(modes, map(bytes.fromhex, ids), strict=True), strict=True)
    )
    folder, original = state.checkout_path(root, "objects"), bytes.fromhex(tree)
    return _patch(folder, original, files, len(original)).hex()


def _patch(folder: str, tree: bytes | None, files: loose.Entries, id_size: int) -> bytes:
    entries = loose.read_tree(loose.file_of(folder, tree), id_size) if tree else {}
    if entries is None:
        raise NeedsIndexError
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
        mode, old = entries.get(name, (loose.FOLDER, None))
        if mode != loose.FOLDER:
            raise NeedsIndexError
        entries[name] = mode, _patch(folder, old, inner, id_size)
    return loose.write_tree(folder, entries, id_size)
