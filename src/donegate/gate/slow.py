"""The second Stop handler. It runs `background` checks, and wakes the agent if one fails."""

from __future__ import annotations

import time

from donegate import session
from donegate.events import Answer
from donegate.gate import limits, stop
from donegate.gate.hearing import Hearing
from donegate.session.request import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.events import Event

FIRST_HANDLER_START = 10  # seconds to wait for the first handler to take up the stop


def answer(event: Event, started: float) -> Answer:
    journal = session.latest(event.session)
    if event.kind != "stop" or event.subagents_running or not journal or not event.host.wakes():
        return Answer()
    limits.end_children_with_the_hook()
    decision = _first_handlers_decision(event, journal, started)
    if not decision or not decision["pending"]:
        return Answer()
    hearing = Hearing(event, Request(journal), decision["root"], started)
    hearing.hold(slow=True)
    with session.lock(event.session, f"stop {event.judged}", limits.LONGEST):
        hearing.request = request = Request(journal)
        moved_on = hearing.verdict.snapshot not in ("", decision["snapshot"])
        latest = session.latest(event.session)
        working = not request.closed or (latest is not None and latest.id != journal.id)
        if moved_on and working:
            return Answer()  # the agent is writing again, and its next stop judges that tree
        return stop.conclude(event, request, [hearing])


def _first_handlers_decision(
    event: Event, journal: session.Journal, started: float
) -> dict[str, Any] | None:
    """Both handlers start together. The first holds the lock until it has decided."""
    while True:
        with session.lock(event.session, f"stop {event.judged}", limits.LONGEST):
            request = Request(journal)
            decisions = request.decisions(session.MAIN)
            taken = max((entry["upto"] for entry in request.of_kind("taken")), default=0)
            if ours := [each for each in decisions[taken:] if each["stop"] == event.identity]:
                request.add("taken", upto=len(decisions))
                return next((each for each in ours if each["pending"]), ours[-1])
        if time.monotonic() > started + FIRST_HANDLER_START:
            return None
        time.sleep(0.02)
