"""Git's loose tree objects, which are all that our object folders hold of trees."""

from __future__ import annotations

import zlib

from donegate import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    Entries = Mapping[bytes, tuple[bytes, bytes]]  # each name with its mode and its id

FOLDER = b"40000"


def read_tree(file: str, id_size: int) -> dict[bytes, tuple[bytes, bytes]] | None:
    """None for another kind of object, and for one that is missing or damaged."""
    try:
        with open(file, "rb") as stream:
            start = stream.read(1024)
            if zlib.decompressobj().decompress(start, 5) != b"tree ":
                return None
            data = zlib.decompress(start + stream.read())
    except (FileNotFoundError, zlib.error):
        return None
    entries, at = {}, data.index(b"\0") + 1
    while at < len(data):
        end = data.index(b"\0", at)
        mode, _, name = data[at:end].partition(b" ")
        at = end + 1 + id_size
        entries[name] = mode, data[end + 1 : at]
    return entries


def write_tree(folder: str, entries: Entries, id_size: int) -> bytes:
    """Returns its id."""
    # Git sorts a folder as if its name ended in a slash.
    names = sorted(entries, key=lambda name: name + b"/" * (entries[name][0] == FOLDER))
    body = b"".join(b"%s %s\0%s" % (entries[name][0], name, entries[name][1]) for name in names)
    data = b"tree %d\0%s" % (len(body), body)
    id_ = _hash("sha1" if id_size == 20 else "sha256", data)
    state.write(file_of(folder, id_), zlib.compress(data, 1))
    return id_


def file_of(folder: str, id_: bytes) -> str:
    return f"{folder}/{id_[:1].hex()}/{id_[1:].hex()}"


def _hash(name: str, data: bytes) -> bytes:
    try:
        module = __import__(f"_{name}")  # hashlib would load OpenSSL: 3 ms and 4 MB
    except ImportError:
        module = __import__("hashlib")
    return bytes(getattr(module, name)(data, usedforsecurity=False).digest())
