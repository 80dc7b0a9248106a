"""A git listing of a whole tree, kept on disk: 400,000 paths would take 50 MB as a list."""

from __future__ import annotations

import os

from donegate import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

BLOCK = 2**18  # bytes read at a time


class Listing:
    """The entries that `git` prints when it is called with these arguments, `-z` among them."""

    def __init__(self, git: Callable[..., object], *arguments: str) -> None:
        self._known: dict[str, bool] = {}
        self._descriptor = -1
        self._descriptor = state.nameless_file()
        git(*arguments, into=self._descriptor)

    def __del__(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks():
            yield from os.fsdecode(block).split("\0")[1:-1]

    def __contains__(self, entry: str) -> bool:
        if entry not in self._known:
            self._known[entry] = any(self.holding(f"\0{entry}\0"))
        return self._known[entry]

    def holding(self, text: str) -> Iterator[str]:
        """The entries with that text. A NUL at either end ties it to that end of the entry."""
        wanted = os.fsencode(text or "\0")
        for block in self._blocks():
            at = block.find(wanted)
            while 0 <= at < len(block) - 1:
                start = block.rindex(b"\0", 0, at + 1) + 1
                end = block.index(b"\0", start)
                yield os.fsdecode(block[start:end])
                at = block.find(wanted, end)

    def digest(self) -> str:
        return state.digest(*map(state.digest_bytes, self._blocks()))

    def _blocks(self) -> Iterator[bytes]:
        """Whole entries, each with a NUL on either side."""
        read, rest = 0, b"\0"
        while True:
            os.lseek(self._descriptor, read, os.SEEK_SET)  # another loop may have moved it
            if not (data := os.read(self._descriptor, BLOCK)):
                return
            read += len(data)
            data = rest + data
            end = data.rindex(b"\0")
            yield data[: end + 1]
            rest = data[end:]
