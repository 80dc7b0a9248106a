"""The questions that `status` and `why` put to the ledger."""

from __future__ import annotations

from donegate.ledger import codec, database, fold
from donegate.ledger.entry import Entry, Request, Verdict


def last_judged(root: str) -> tuple[Request, Verdict] | None:
    """The request that this checkout decided last. A skipped one hides no other."""
    found = _entries(
        """SELECT body FROM entries WHERE arrival = (
            SELECT coalesce(
                (SELECT max(arrival) FROM standings WHERE checkout = here AND skipped = 0),
                (SELECT max(arrival) FROM standings WHERE checkout = here AND skipped = 1)
            ) FROM (SELECT ? AS here)
        )""",
        codec.storable(root),
    )
    return next(((entry.request, entry.verdict) for entry in found if entry.verdict), None)


def last_decisions(root: str, count: int) -> list[Entry]:
    """Oldest first. Outside a repository, `root` is the folder."""
    query = "SELECT body FROM entries WHERE checkout = ? ORDER BY arrival DESC LIMIT ?"
    return _entries(query, codec.storable(root), count)[::-1]


def _entries(query: str, *values: object) -> list[Entry]:
    return database.use(lambda db: [fold.parse(body) for (body,) in db.execute(query, values)])
