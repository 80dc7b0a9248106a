"""Housekeeping that rides on a stop, since there is no daemon."""

from __future__ import annotations

from donegate.ledger import inbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from donegate.config import Retention

INBOX_LIMIT = 100


def run_if_due(retention: Retention, tidy_checkout: Callable[[str], None]) -> None:
    """Never raises, and never waits for a lock: whatever is left is done another time."""
    try:
        if len(inbox.waiting()) > INBOX_LIMIT:
            from donegate.ledger import database

            database.use(lambda db: None, in_hook=True)
    except Exception:
        pass
