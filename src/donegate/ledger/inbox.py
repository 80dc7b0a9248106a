"""Hooks leave each entry in a file of its own; whoever reads the ledger folds them in first.

So a hook never loads SQLite or waits for it, and no entry is lost to a ledger that is locked,
damaged or from a newer version.
"""

from __future__ import annotations

from donegate import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.ledger.entry import Entry


def folder() -> str:
    return state.path("inbox")


def post(entry: Entry) -> None:
    state.save(f"{folder()}/{entry.id}.json", entry)
