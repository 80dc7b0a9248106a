"""Hooks leave each entry in a file of its own; whoever reads the ledger folds them in first.

So a hook never loads SQLite or waits for it, and no entry is lost to a ledger that is locked,
damaged or from a newer version.
"""

from __future__ import annotations

import os

from donegate import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.ledger.entry import Entry


def folder() -> str:
    return state.path("inbox")


def arrivals_file() -> str:
    """A line for each entry, in the order of posting, which no clock can disturb.

    The line is the entry without its texts, so it also tells what a damaged file was about.
    """
    return state.path("arrivals")


def post(entry: Entry) -> None:
    request = entry.request.replace(prompt="")
    state.append(
        arrivals_file(), entry.replace(request=request, reason="", verdict=None, catches=())
    )
    state.save(file_of(entry.id), entry)


def file_of(entry_id: str) -> str:
    return os.path.join(folder(), f"{entry_id}.json")


def waiting() -> list[str]:
    """The ids of the entries that are not folded in yet, in no order."""
    try:
        return [name[:-5] for name in os.listdir(folder()) if name.endswith(".json")]
    except FileNotFoundError:
        return []
