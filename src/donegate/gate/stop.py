"""The decision at Stop, SubagentStop and TaskCompleted."""

from __future__ import annotations

import os
import time

from donegate import config, session, state
from donegate.events import Answer
from donegate.gate import limits, recording, wording
from donegate.gate.hearing import Hearing
from donegate.ledger import upkeep
from donegate.session.memory import Memory
from donegate.session.request import Request
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.events import Event


def answer(event: Event, started: float) -> Answer:
    limits.end_children_with_the_hook()
    with lock(event):
        arrivals = _Arrivals(event, started)
        if arrivals.is_repeat():
            return Answer()
        request = Request(session.current(event.session))
        root = location.find_root(event.cwd)
        if event.kind == "stop" and event.subagents_running:
            recording.post(event, request, root, "waiting", "a subagent is still at work")
            return Answer()
        hearings = _hear(event, request, root, started)
        if not all(hearing.declined for hearing in hearings):
            arrivals.note(time.monotonic())
        reply = conclude(event, request, hearings)
    _keep_house(event, root)
    return reply


def lock(event: Event) -> state.Lock:
    """One stop of an agent is judged at a time."""
    return session.lock(event.session, f"stop {event.judged}", limits.LONGEST)


def _hear(event: Event, request: Request, root: str | None, started: float) -> list[Hearing]:
    """Each checkout that the agent wrote to, as far as the first block. Claims are heard once."""
    agent = session.MAIN if event.kind == "stop" else event.agent
    home = [request.home] if event.kind == "stop" and request.wrote_in(request.home) else []
    written = [each for each in (*request.roots(agent), *home) if location.find_root(each) == each]
    roots: list[str | None] = [*sorted(dict.fromkeys(written), key=lambda each: each != root)]
    roots = roots or [root]
    if event.kind == "stop" and root and root not in roots and request.wrote_in(root):
        roots.insert(0, root)
    insist = event.kind == "stop" and wording.says_checks_pass(event.message)
    hearings: list[Hearing] = []
    for checkout in roots:
        first = all(hearing.verdict.outcome == "skipped" for hearing in hearings)
        last = checkout == roots[-1]
        hearing = Hearing(event, request, checkout, started)
        hearing.hold(with_claims=first, insist=insist and first and last)
        hearings.append(hearing)
        if hearing.refusal:
            return hearings
    if event.kind == "stop" and (left := request.left_unverified()):
        hearings[-1].pass_on(left)
    return hearings


def conclude(event: Event, request: Request, hearings: list[Hearing]) -> Answer:
    """Record the hearings, and word the answer."""
    for hearing in hearings:
        hearing.record()
    if refusal := hearings[-1].refusal:
        return Answer(action="block", reason=refusal)
    notice = "\n".join(filter(None, (hearing.notice for hearing in hearings)))
    if event.kind != "stop":
        return Answer()
    if not all(hearing.declined for hearing in hearings):
        request.close()
    alert = ""
    if worrying := [hearing.verdict for hearing in hearings if hearing.needs_attention]:
        from donegate.gate import alerts

        alert = alerts.send(event, f"{worrying[0].outcome}: {worrying[0].summary}")
    return Answer(notice=notice, alert=alert)


def _keep_house(event: Event, root: str | None) -> None:
    settings = config.load_or_default(root)
    try:
        if event.kind == "stop" and event.message:
            from donegate.masking import Masker

            masked = Masker(root, settings.guard, thorough=False).mask(event.message)
            Memory(event.session).keep_message(masked)
    except OSError:
        pass  # the decision stands
    upkeep.run_if_due(settings.retention, _forget_snapshots)


def _forget_snapshots(root: str) -> None:
    from donegate.tree import snapshot

    snapshot.forget(root)


class _Arrivals:
    """A hook that is wired twice gets each stop twice, and must judge it once."""

    def __init__(self, event: Event, started: float) -> None:
        self.file = os.path.join(
            session.session_folder(event.session), f"{state.digest(event.judged)}.seen"
        )
        self.wiring, self.started = event.host.wiring, started
        self.stop = event.identity
        saved = state.load(self.file)
        saved = saved if saved.get("stop") == self.stop else {}
        self.counts: dict[str, int] = saved.get("counts", {})
        self.ended: float = saved.get("ended", 0)

    def is_repeat(self) -> bool:
        """Two stops in a row can look alike, so each copy of the hook counts its own."""
        if self.counts.get(self.wiring, 0) < max(self.counts.values(), default=0):
            self.note(self.ended)
            return True
        return self.started < self.ended <= time.monotonic()

    def note(self, ended: float) -> None:
        counts = {**self.counts, self.wiring: self.counts.get(self.wiring, 0) + 1}
        state.save(self.file, {"stop": self.stop, "counts": counts, "ended": ended})
