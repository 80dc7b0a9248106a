"""An agent's first tool call that can write to a checkout."""

from __future__ import annotations

from donegate import session, state
from donegate.gate import recording
from donegate.ledger.entry import Verdict
from donegate.session import base, trust
from donegate.session.request import Request, mark_latest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.events import Event

NO_STOP = "the turn has not reached a stop: it is still running, or was cut short"


def begin(event: Event, journal: session.Journal, root: str, too_late: bool) -> None:
    request = Request(journal)
    if too_late and request.closed:
        return  # the end of a call whose stop has been judged already
    # First of all, so that a hook killed during the snapshot cannot pass for a turn that only read.
    request.add("wrote", root=root, agent=event.agent)
    if not trust.is_paused(root):
        taken = base.record(journal, root, event, too_late)
        mark_latest(root, journal)
        if taken.tree:
            verdict = Verdict(outcome="unverified", summary=NO_STOP)
            recording.post(event, request, root, "started", "work began", verdict, final=True)
    state.write(journal.writing_marker(root, event.agent), b"")
