"""Reads a file into its tests and what they rest on. One module for each language."""

from __future__ import annotations

import importlib

from donegate import syntax
from donegate.weakening.outline.units import Outline, Region, Trail

_READERS = ("python", "go", "rust")  # and javascript for its dialects


def read(path: str, text: str | None, *, is_source: bool = False) -> Outline | None:
    """None for a file that is not code that we can read. Of source, only the tests count."""
    tree = syntax.parse(path, text or "")
    if tree is None:
        return None
    language = syntax.language_of(path)
    name = language if language in _READERS else "javascript"
    reader = importlib.import_module(f"{__name__}.{name}")
    try:
        outline: Outline = (reader.read_source if is_source else reader.read_tests)(
            path, tree.root_node
        )
    except RecursionError:
        return None
    return outline


def with_old_tests(path: str, old: str, new: str) -> str:
    """A source file's new code, around the tests and doc comments that it held before."""
    before, after = (read(path, text, is_source=True) or Outline() for text in (old, new))
    old_bytes, new_bytes = old.encode(), new.encode()
    old_texts: dict[Trail, list[bytes]] = {}
    for region in before.regions:
        old_texts.setdefault(region.key, []).append(old_bytes[region.start : region.end])
    pieces, end = [], len(new_bytes)
    for region in sorted(after.regions, key=_position, reverse=True):
        if region.key[0] == "tests":  # all at the end of their module, the last place with this key
            text = b"".join(b"\n%s\n" % each for each in old_texts.pop(region.key, []) if each)
        elif old_texts.get(region.key):
            text = old_texts[region.key].pop()
        else:
            continue
        pieces += [new_bytes[region.end : end], text]
        end = region.start
    return b"".join([new_bytes[:end], *reversed(pieces)]).decode()


def _position(region: Region) -> tuple[int, int]:
    return region.start, region.end
