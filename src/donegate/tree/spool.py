"""What git prints about a whole tree, kept on disk: 400,000 paths would take 50 MB as a list."""

from __future__ import annotations

import os

from donegate import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

BLOCK = 2**18  # bytes read at a time


class Spool:
    """The output of `git`, called with these arguments."""

    def __init__(self, git: Callable[..., object], *arguments: str, **how: Any) -> None:
        self._descriptor = -1
        self._descriptor = state.nameless_file()
        git(*arguments, into=self._descriptor, **how)

    def __del__(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)

    def read(self, start: int, size: int) -> bytes:
        os.lseek(self._descriptor, start, os.SEEK_SET)
        return os.read(self._descriptor, size)

    def entries(self, end: str) -> Iterator[str]:
        for block in self._blocks(end.encode()):
            yield from os.fsdecode(block).split(end)[1:-1]

    def _blocks(self, end: bytes) -> Iterator[bytes]:
        """Whole entries, each with `end` on either side."""
        at, rest = 0, end
        while data := self.read(at, BLOCK):
            at += len(data)
            data = rest + data
            last = data.rindex(end)
            yield data[: last + 1]
            rest = data[last:]


class Listing(Spool):
    """The entries of a command that was given `-z`."""

    def __init__(self, git: Callable[..., object], *arguments: str) -> None:
        super().__init__(git, *arguments)
        self._known: dict[str, bool] = {}

    def __iter__(self) -> Iterator[str]:
        return self.entries("\0")

    def __contains__(self, entry: str) -> bool:
        if entry not in self._known:
            self._known[entry] = any(self.holding(f"\0{entry}\0"))
        return self._known[entry]

    def holding(self, text: str) -> Iterator[str]:
        """The entries with that text. A NUL at either end ties it to that end of the entry."""
        wanted = os.fsencode(text or "\0")
        for block in self._blocks(b"\0"):
            at = block.find(wanted)
            while 0 <= at < len(block) - 1:
                start = block.rindex(b"\0", 0, at + 1) + 1
                end = block.index(b"\0", start)
                yield os.fsdecode(block[start:end])
                at = block.find(wanted, end)

    def digest(self) -> str:
        return state.digest(*map(state.digest_bytes, self._blocks(b"\0")))
