"""The base: how a checkout stood before an agent's first tool call that can write."""

from __future__ import annotations

import os
import time

from donegate import config, session, state
from donegate.config import source
from donegate.record import Record
from donegate.session import trust
from donegate.tree import git, location, snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.events import Event

CALLS_LIMIT = 8 * 2**20  # bytes; past it the record of calls starts again


class Base(Record):
    tree: (
        snapshot.Snapshot | None
    )  # None where there was nothing to check, or it could not be taken
    setup: source.Setup | None  # None where no config could be read
    time: float
    reflog: int  # how long HEAD's reflog was
    calls: int  # how long the record of calls was


def reflog_file(root: str) -> str:
    return os.path.join(location.git_folder(root), "logs", "HEAD")


def record(journal: session.Journal, root: str, event: Event, too_late: bool) -> Base:
    """Take this agent's base unless it has one. A subagent's also serves the main agent.

    Once a call has written, it is `too_late` for a snapshot.
    """
    agent = event.agent
    with session.lock(journal.session, f"base {root}", git.TIMEOUT + 10):
        if existing := load(journal, root, agent):
            return existing
        setup = source.readable(root, event.cwd, location.main_checkout(root))
        try:
            # A config that cannot be read may be mended before the stop.
            file = setup.file if setup else os.path.join(root, config.FILE_NAME)
            wanted = not too_late and os.path.exists(file) and trust.covers(root, event, file)
            tree = snapshot.take(root) if wanted else None
        except git.GitError:
            tree = None  # the stop meets the same fault, and reports it
        if state.size(session.calls_file(root)) > CALLS_LIMIT:
            state.remove(session.calls_file(root))
        base = Base(
            tree=tree,
            setup=setup,
            time=time.time(),
            reflog=state.size(reflog_file(root)),
            calls=state.size(session.calls_file(root)),
        )
        for owner in {agent, session.MAIN}:
            if not journal.has_base(root, owner):
                state.save(journal.base_file(root, owner), base)
        return base


def load(journal: session.Journal, root: str, agent: str) -> Base | None:
    saved: dict[str, Any] = state.load(journal.base_file(root, agent))
    if not saved:
        return None
    tree, setup = saved["tree"], saved["setup"]
    parts = {"tree": tree and snapshot.Snapshot(**tree), "setup": setup and source.Setup(**setup)}
    return Base(**{**saved, **parts})


def drop_tree(journal: session.Journal, root: str, agent: str) -> None:
    if base := load(journal, root, agent):
        state.save(journal.base_file(root, agent), base.replace(tree=None))
