"""Finding the snapshot objects that nothing needs any more, in a checkout that is in use.

`git prune` cannot do it: our trees name blobs that we never stored, and it would walk the user's
whole history. Our objects are all loose, so the trees are read directly.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from donegate import loose, state
from donegate.ledger.retention import files

_ID = re.compile(rb"(?<![0-9a-f])[0-9a-f]{40}(?:[0-9a-f]{24})?(?![0-9a-f])")


def unneeded(folder: str, holders: Iterable[str], recent: float) -> list[str]:
    """The objects that neither an id in one of the files `holders` nor a recent object leads to.

    Git renews an object's time whenever it would write it again, so one that a snapshot is about
    to use is recent.
    """
    stored = {
        os.path.basename(group) + os.path.basename(file): file
        for group in files.listing(folder)
        if len(os.path.basename(group)) == 2
        for file in files.listing(group)
    }
    needed = [id_.decode() for holder in holders for id_ in _ID.findall(state.read(holder))]
    needed += [id_ for id_, file in stored.items() if files.item("", [file]).written >= recent]
    while needed:
        id_ = needed.pop()
        if file := stored.pop(id_, None):
            entries = loose.read_tree(file, len(id_) // 2) or {}
            needed += (child.hex() for _, child in entries.values())
    return list(stored.values())
