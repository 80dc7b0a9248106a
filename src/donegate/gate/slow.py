"""The second Stop handler. It runs `background` checks, and wakes the agent if one fails."""

from __future__ import annotations

import time

from donegate import session, state
from donegate.events import Answer
from donegate.gate import limits, recording, stop, words
from donegate.gate.hearing import Hearing
from donegate.session.request import Request, latest_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.events import Event
    from donegate.ledger import entry

FIRST_HANDLER_START = 10  # seconds to wait for the first handler to take up the stop


def answer(event: Event, started: float) -> Answer:
    journal = session.latest(event.session)
    if event.kind != "stop" or event.subagents_running or not journal or not event.host.wakes():
        return Answer()
    limits.end_children_with_the_hook()
    with _lock(event.session, journal.id, limits.LONGEST):
        decision = _first_handlers_decision(event, journal, started)
        if not decision or not decision["pending"] or _is_overtaken(journal, decision):
            return Answer()
        hearing = Hearing(event, Request(journal), decision["root"], started)
        hearing.hold(slow=True)
        if moved := _moved(hearing, decision["pending"]):
            reason = f"{words.some(moved)} changed before the background checks had ended"
            recording.post(event, hearing.request, hearing.root, "waiting", reason)
            return Answer()
        return _conclude_between_turns(hearing, decision)


def is_running(request: entry.Request) -> bool:
    try:
        with _lock(request.session, request.id.partition("-")[0], 0):
            return False
    except state.LockTimeoutError:
        return True


def _lock(session_id: str, request_id: str, timeout: float) -> state.Lock:
    return session.lock(session_id, f"background {request_id}", timeout)


def _first_handlers_decision(
    event: Event, journal: session.Journal, started: float
) -> dict[str, Any] | None:
    """Both handlers start together. The first holds the lock until it has decided."""
    while True:
        with stop.lock(event):
            request = Request(journal)
            decisions = request.decisions(session.MAIN)
            taken = max((entry["upto"] for entry in request.of_kind("taken")), default=0)
            if ours := [each for each in decisions[taken:] if each["stop"] == event.identity]:
                request.add("taken", upto=len(decisions))
                return next((each for each in reversed(ours) if each["pending"]), ours[-1])
        if time.monotonic() > started + FIRST_HANDLER_START:
            return None
        time.sleep(0.02)


def _moved(hearing: Hearing, left_at: dict[str, Any]) -> list[str]:
    """Inputs that are no longer as the agent left them: the result is not about its work."""
    from donegate.runs import passes
    from donegate.session import ownership
    from donegate.tree import content, snapshot

    if (diff := hearing.facts.diff) is None:
        return [] if hearing.facts.fault else ["the tree"]
    changes = content.changes(diff.root, snapshot.Snapshot(**left_at), diff.now)
    outputs = {change.path for change in ownership.by_checks(diff.root, changes)}
    checks = [check for check in hearing.settings.check if check.enabled]
    inputs = (c for c in changes if any(passes.is_input(check, c) for check in checks))
    return [change.path for change in inputs if change.path not in outputs]


def _conclude_between_turns(hearing: Hearing, decision: dict[str, Any]) -> Answer:
    """A turn that has begun meanwhile may take the work further, and is then judged for it."""
    event, journal = hearing.event, hearing.request.journal
    while time.monotonic() < hearing.started + limits.LONGEST:
        with stop.lock(event), session.lock(event.session):
            latest = session.latest(event.session)
            is_idle = latest is None or Request(latest).closed
            if is_idle and _is_overtaken(journal, decision):
                break
            if is_idle:
                if hearing.refusal:  # the woken agent's next stop is one of this request
                    session.make_current(journal)
                hearing.request = Request(journal)
                return stop.conclude(event, hearing.request, [hearing])
        time.sleep(0.25)
    return Answer()


def _is_overtaken(journal: session.Journal, decision: dict[str, Any]) -> bool:
    """Has a later stop of the session been judged in that checkout?"""
    there = latest_in(decision["root"])
    later = [there] if there and there.journal.session == journal.session else []
    return any(
        each["time"] > decision["time"] and each["outcome"] != "skipped"
        for request in (Request(journal), *later)
        for each in request.decisions(session.MAIN)
        if each["root"] == decision["root"]
    )
