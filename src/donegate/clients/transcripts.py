"""What a payload leaves out is often in the session's transcript: one JSON record a line."""

from __future__ import annotations

import mmap

from donegate import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def records(file: str, mark: str) -> Iterator[dict[str, Any]]:
    """Those whose line holds `mark`, latest first. A long session is not read whole."""
    try:
        with open(file, "rb") as stream:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):  # none is kept, or it is still empty
        return
    with data:
        start = len(data)
        while (found := data.rfind(mark.encode(), 0, start)) >= 0:
            start = data.rfind(b"\n", 0, found) + 1
            data.seek(start)
            try:
                yield dict(fastjson.loads(data.readline().decode()))
            except (ValueError, TypeError):
                continue  # it is still being written


def latest(file: str, mark: str) -> dict[str, Any]:
    return next(records(file, mark), {})
