"""Checks without side effects start after an edit, so that the stop finds them done."""

from __future__ import annotations

import os
import sys
import time

from donegate import session, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.events import Event

SETTLE = 0.1  # seconds, so that a burst of edits is checked once


def start(event: Event, root: str) -> None:
    """Where there is no fork, the checks simply run at the stop."""
    if sys.platform == "win32" or os.fork():
        return
    try:
        os.setsid()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):  # the client waits for as long as its pipes are open
            os.dup2(nowhere, stream)
        _take_turn(event, root)
    finally:
        os._exit(0)


def _take_turn(event: Event, root: str) -> None:
    """One process runs and at most one waits. That one will see every edit made so far."""
    running = state.Lock(state.checkout_path(root, "early.guard"), 600)
    with state.Lock(state.checkout_path(root, "early-next.guard"), 0):
        time.sleep(SETTLE)
        running.acquire()  # held until this process exits
    _run(event, root)


def _run(event: Event, root: str) -> None:
    from donegate.checks import drift, runner
    from donegate.config import inputs
    from donegate.session import base, trust
    from donegate.session.request import Request
    from donegate.tree import content, snapshot

    journal = session.latest(event.session)
    taken = journal and base.load(journal, root, session.MAIN)
    if not (journal and taken and taken.tree and taken.setup):
        return
    if Request(journal).closed or trust.is_paused(root):
        return
    now, done = snapshot.take(root), state.checkout_path(root, "early.json")
    if now.id in (taken.tree.id, state.load(done).get("snapshot")):
        return
    state.save(done, {"snapshot": now.id})
    settings = taken.setup.config
    checks = [
        inputs.made_safe(root, check)
        for check in settings.check
        if check.early and check.enabled and not check.after
    ]
    policy = runner.Policy(
        deadline=time.monotonic() + settings.gate.deadline,
        guard=settings.guard,
        blame=False,
        learn=False,
        unattended=True,
    )
    diff = content.Diff(root, taken.tree, now)
    runner.run_round(checks, diff, drift.Watch(diff, policy), policy)
