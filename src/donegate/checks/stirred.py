"""Files that were written during a run and are as they were again, as after `git stash pop`."""

from __future__ import annotations

import os
from itertools import chain, islice

from donegate import state
from donegate.session import authors
from donegate.tree import content

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from donegate.tree.snapshot import Snapshot

KEPT = 5000


def since(
    root: str, now: Snapshot, removed: Iterable[str], started: int, calm: bool
) -> list[content.Change]:
    """Each as a change to itself. Where it was `calm`, no agent or git command was at work:
    a file that is stirred in two such runs in a row is one that a check writes anew each time.
    """
    file = state.checkout_path(root, "stirred.json")
    paths = chain(content.list_files(root, now), removed)
    files = (path for path in paths if not os.path.isdir(f"{root}/{path}"))
    written = (path for path in files if authors.last_written(f"{root}/{path}") > started)
    stirred = list(islice(written, KEPT))
    if calm:
        usual = set(state.load(file).get("paths", ()))
        state.save(file, {"paths": stirred or usual})
        stirred = [path for path in stirred if path not in usual]
    same = {"old": "same", "new": "same", "old_mode": "", "new_mode": ""}
    return [content.Change(path=path, **same) for path in stirred]
