"""Housekeeping that rides on a stop, since there is no daemon."""

from __future__ import annotations

import time

from donegate import state
from donegate.ledger import inbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from donegate.config import Retention

INBOX_LIMIT = 100
DAY = 86400
PRUNE_SECONDS = 2  # what a stop may spend on pruning; the rest follows the next day
RETRY_SECONDS = 600


def run_if_due(retention: Retention, tidy_checkout: Callable[[str], None]) -> None:
    """Never raises, and never waits for a lock: whatever is left is done another time."""
    try:
        now, notes = time.time(), state.load(_notes_file())
        if not isinstance(notes.get("pruned"), int | float):
            state.save(_notes_file(), {"pruned": now})
        elif abs(now - notes.get("tried", 0)) >= RETRY_SECONDS and (
            abs(now - notes["pruned"]) >= DAY or len(inbox.waiting()) > INBOX_LIMIT
        ):
            with state.Lock(state.path("upkeep.lock"), timeout=0):
                _work(now, notes["pruned"], retention, tidy_checkout)
    except Exception:
        pass


def _notes_file() -> str:
    return state.path("upkeep.json")


def _work(
    now: float, pruned: float, retention: Retention, tidy_checkout: Callable[[str], None]
) -> None:
    # Noted first, so that work which fails is not tried again at every stop.
    state.save(_notes_file(), {"pruned": pruned, "tried": now})
    if abs(now - pruned) >= DAY:
        from donegate.ledger.retention import Pruning

        # Ages are as of the last pruning: a clock that jumps ahead makes no running request old.
        deadline = time.monotonic() + PRUNE_SECONDS
        Pruning(retention, tidy_checkout, now=min(now, pruned), deadline=deadline).run()
        pruned = now
    else:
        from donegate.ledger import database

        database.use(lambda db: None, in_hook=True)
    state.save(_notes_file(), {"pruned": pruned})
