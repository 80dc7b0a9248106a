"""When the gate itself fails. It is never silent, and never a lock-out."""

from __future__ import annotations

import os
import time
import traceback
from contextlib import suppress

from donegate import config, gate, state
from donegate.errors import GateError
from donegate.events import REFUSAL, Answer, Event
from donegate.gate import decide, limits, recording, refusal, words
from donegate.tree import location


def describe(error: BaseException, root: str | None) -> str:
    """One line for people. The traceback of a crash goes to a log."""
    if isinstance(error, GateError | OSError):
        said = str(error)
    else:
        said = f"donegate crashed: {type(error).__name__}: {error}"
    log = state.path("crash.log")
    with suppress(Exception):
        from donegate.masking import Masker

        mask = Masker(root, config.load_or_default(root).guard).mask
        said = mask(said)
        if not isinstance(error, GateError | OSError):
            state.write(
                log, mask("".join(traceback.format_exception(error))).encode(errors="replace")
            )
            said += f" (details in {log})"
    return " ".join(said.split())[:1000]


def answer(event: Event, error: Exception) -> Answer:
    root = None
    with suppress(OSError, ValueError):
        root = location.find_root(event.cwd)
    fault = describe(error, root)
    if event.kind in gate.STOPS:
        limits.disarm()
        limits.end_children()
        return _without_state(event, root, fault)
    with suppress(Exception):
        recording.post(event, None, root, "broken", fault)
    if event.kind == "before_tool":
        return Answer(
            action="ask", reason=f"donegate could not check this call: {fault}", fault=True
        )
    return Answer(notice=f"donegate failed at {event.name}: {fault}")


def _without_state(event: Event, root: str | None, fault: str) -> Answer:
    """Blocks cannot be counted here, so only the client's word ends the loop: one block at most."""
    facts = _judge_from_scratch(event, root).replace(fault=fault)
    verdict = words.verdict(facts)
    observing = config.load_or_default(root).gate.mode == "observe"
    # Nothing tells a repeated TaskCompleted or tool call from a first one.
    block = not (event.repeated or observing or event.kind == "task_completed" or event.tool)
    with suppress(Exception):
        decision = "block" if block else verdict.outcome
        recording.post(event, None, root, decision, fault, verdict, final=event.kind == "stop")
    if block:
        return Answer(action="block", reason=refusal.text(facts, f"{REFUSAL}."))
    return Answer(notice=words.notice(verdict))


def _judge_from_scratch(event: Event, root: str | None) -> decide.Facts:
    """The checks can still run with a temporary state folder, so that red is not waved through."""
    from donegate.gate import verify
    from donegate.session import trust

    with suppress(Exception):
        if root and event.kind == "stop" and trust.holds(root, event) and not trust.is_paused(root):
            seconds = config.load(root).gate.deadline
            deadline = limits.deadline(time.monotonic(), seconds, event.host.time_limit())
            with verify.temporary_state():
                return verify.checkout(root, event.cwd, event.host, deadline)
    limits.disarm()
    return decide.Facts()


def unreadable_payload(error: Exception) -> str:
    fault = f"the hook's payload cannot be read: {error}"
    with suppress(Exception):
        cwd = os.getcwd()
        event = Event(kind="other", name="unknown", client="unknown", session="", cwd=cwd)
        verdict = words.verdict(decide.Facts(fault=fault))
        recording.post(event, None, location.find_root(cwd), "broken", fault, verdict, final=True)
    return f"broken: donegate: {fault}"
