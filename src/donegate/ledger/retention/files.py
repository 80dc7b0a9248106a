"""Files and folders as retention sees them. Any of them may vanish while it looks."""

from __future__ import annotations

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from donegate import state


@dataclass(frozen=True, slots=True)
class Item:
    """What is kept or dropped as one."""

    kind: str
    written: float
    size: int
    paths: tuple[str, ...] = ()
    entry: int = 0  # for long texts, their entry in the ledger

    def exists(self) -> bool:
        return all(map(os.path.lexists, self.paths))


def listing(folder: str) -> list[str]:
    """Empty for a link, so that nothing outside the state folder is ever reached."""
    try:
        names = [] if os.path.islink(folder) else os.listdir(folder)
    except OSError:
        return []
    return [os.path.join(folder, name) for name in sorted(names)]


def _statuses(path: str) -> Iterator[os.stat_result]:
    if os.path.isdir(path) and (inside := listing(path)):
        for child in inside:
            yield from _statuses(child)
    else:
        with suppress(OSError):
            yield os.lstat(path)


def item(kind: str, paths: Iterable[str]) -> Item:
    paths = tuple(paths)
    found = [status for path in paths for status in _statuses(path)]
    written = max((status.st_mtime for status in found), default=0)
    return Item(kind, written, sum(status.st_size for status in found), paths)


def items_in(folder: str, kind: str) -> list[Item]:
    """Files that differ only after the first dot go together, as a pass and its results do."""
    groups = defaultdict(list)
    for path in listing(folder):
        groups[os.path.basename(path).partition(".")[0]].append(path)
    return [item(kind, paths) for paths in groups.values()]


def any_locked(paths: Iterable[str]) -> bool:
    try:
        for path in paths:
            if path.endswith(".guard"):
                with state.Lock(path, timeout=0):
                    pass
    except state.LockTimeoutError:
        return True
    return False


def delete(path: str) -> None:
    """A folder is moved first, so that nobody finds half of it."""
    with suppress(OSError):
        if os.path.isdir(path) and not os.path.islink(path):
            doomed = os.path.join(state.make_folder(trash()), state.unique_name())
            os.rename(path, doomed)
            shutil.rmtree(doomed)
        else:
            os.unlink(path)


def trash() -> str:
    return state.path("trash")
