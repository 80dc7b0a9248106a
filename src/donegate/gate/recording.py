"""Handing decisions to the ledger."""

from __future__ import annotations

import os
import time

from donegate import state
from donegate.ledger import entry, inbox
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.events import Event
    from donegate.session.request import Request


def post(
    event: Event,
    request: Request | None,
    root: str | None,
    decision: str,
    reason: str,
    verdict: entry.Verdict | None = None,
    *,
    final: bool = False,
    seconds: float = 0,
    catches: Sequence[entry.Catch] = (),
) -> None:
    posted = entry.Entry(
        id=state.unique_name(),
        time=time.time(),
        request=describe(event, request, root),
        event=event.name,
        decision=decision,
        reason=reason,
        agent=event.agent,
        seconds=seconds,
        verdict=verdict,
        final=final,
        sequence=len(request.entries) if request else 0,
        catches=catches,
    )
    inbox.post(posted)


def describe(event: Event, request: Request | None, root: str | None) -> entry.Request:
    """A request that worked in two checkouts has a record in each."""
    place = root or os.path.realpath(event.cwd)
    return entry.Request(
        id=f"{request.journal.id if request else state.unique_name()}-{state.digest(place)[:8]}",
        started=request.started if request else time.time(),
        checkout=place,
        repository=location.main_checkout(root) if root else place,
        branch=location.branch(root) if root else "",
        session=event.session,
        client=event.client,
        prompt=request.prompt if request else "",
    )
