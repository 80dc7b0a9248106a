"""Whose change is it? Told from the times of files and of tool calls, with no extra snapshot."""

from __future__ import annotations

import os

from donegate import config, session, state
from donegate.config import source
from donegate.record import Record
from donegate.session import base as bases
from donegate.session import history
from donegate.tree import content, snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.session.request import Request
    from donegate.tree.content import Change

CLOCK_GRAIN = 10**7  # ns; the kernel stamps files from a clock that lags by up to a tick
LONGEST_CALL = 600 * 10**9  # ns; a call that never ended was refused, or is not waited for
LOOK_BACK = 2**14  # bytes, to see the calls that were running when the base was taken


class Call(Record):
    session: str
    agent: str
    start: int
    end: int | None
    paths: Sequence[str]  # of a file tool, which writes nothing else


class Work(Record):
    diff: content.Diff  # from the tree without this agent's changes to the tree as it is
    is_any: bool  # also where commits that existed already came in, and nothing else
    # "seen"; "upstream" where the gate saw none, so the changes may be the person's; or "unknown"
    base: str = "seen"
    others: Sequence[Change] = ()  # what separates `diff.base` from the recorded base


def in_request(
    request: Request, root: str, base: bases.Base | None, now: snapshot.Snapshot, agent: str
) -> Work:
    """What the main agent and its subagents changed or, for a subagent, what it surely did."""
    if base and base.tree:
        work = _since(root, base, now, request.journal.session, agent)
        if work.is_any or request.prompt_seen or agent:
            return work
    elif request.prompt_seen and not request.wrote_in(root):
        return Work(diff=content.Diff(root, now, now), is_any=False)
    work = unpublished(root, now)
    return work.replace(is_any=True) if request.prompt_seen else work  # its base was lost


def unpublished(root: str, now: snapshot.Snapshot) -> Work:
    """All that is not on the upstream yet. With no upstream, there is taken to be work."""
    published = history.published(root)
    start = published or history.last_commit(root)
    changes = content.changes(root, start, now)
    made = by_checks(root, changes)
    # The config on disk is the one in force here, so a change to it loosens nothing.
    settings = [c for c in changes if c.path.endswith((config.FILE_NAME, source.SCRIPT))]
    return Work(
        diff=_without(root, start, now, changes, [*made, *settings]),
        is_any=len(changes) > len(made) or published is None,
        base="upstream" if published else "unknown",
    )


def _without(
    root: str,
    start: snapshot.Snapshot,
    now: snapshot.Snapshot,
    changes: list[Change],
    others: list[Change],
) -> content.Diff:
    if not others:
        return content.Diff(root, start, now, changes)
    return content.Diff(root, content.overlay(root, start, others), now)


def _since(
    root: str, base: bases.Base, now: snapshot.Snapshot, session_id: str, agent: str
) -> Work:
    assert base.tree is not None
    changes = content.changes(root, base.tree, now)
    incoming = history.brought_in(root, base, changes) if changes else []
    calls = _calls(root, base) if changes else []
    mine = [c for c in calls if c.session == session_id and agent in (session.MAIN, c.agent)]
    theirs = [c for c in calls if c.session != session_id or agent not in (session.MAIN, c.agent)]
    foreign = [change for change in changes if _is_foreign(root, change, agent, mine, theirs)]
    others = {change.path: change for change in (*incoming, *foreign, *by_checks(root, changes))}
    diff = _without(root, base.tree, now, changes, list(others.values()))
    is_any = bool(diff.changes or (incoming and agent == session.MAIN))
    return Work(diff=diff, is_any=is_any, others=list(others.values()))


def by_checks(root: str, changes: list[Change]) -> list[Change]:
    """Files that a check or proof wrote, and that nothing else has written since."""
    if all(change.old and change.new for change in changes):
        return []
    made, outputs = state.load(_made_file(root)), snapshot.outputs(root)
    return [
        change
        for change in changes
        if (made.get(change.path) == change.new if change.new else change.path in outputs)
    ]


def remember_made(root: str, created: list[Change]) -> None:
    if created:
        made = {**state.load(_made_file(root)), **{each.path: each.new for each in created}}
        state.save(_made_file(root), dict(list(made.items())[-5000:]))


def _made_file(root: str) -> str:
    return state.checkout_path(root, "made.json")


def _is_foreign(
    root: str, change: Change, agent: str, mine: list[Call], theirs: list[Call]
) -> bool:
    if agent == session.MAIN and not theirs:
        return False
    file = os.path.join(root, change.path)
    written = last_written(file)
    if any(file in call.paths for call in mine):
        return False
    by_me = any(_covers(call, written) for call in mine)
    by_them = any(file in call.paths or _covers(call, written) for call in theirs)
    # What is unclear falls to the main agent, and so never to nobody.
    return (by_them and not by_me) if agent == session.MAIN else (by_them or not by_me)


def last_written(file: str) -> int:
    """For a deleted file, when its folder was."""
    while not os.path.lexists(file):
        file = os.path.dirname(file)
    status = os.lstat(file)
    return status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns


def _covers(call: Call, written: int) -> bool:
    end = call.start + LONGEST_CALL if call.end is None else call.end
    return not call.paths and call.start - CLOCK_GRAIN <= written <= end


def _calls(root: str, base: bases.Base) -> list[Call]:
    file = session.calls_file(root)
    offset = max(base.calls - LOOK_BACK, 0) if base.calls <= state.size(file) else 0
    calls: list[Call] = []
    running: dict[tuple[str, ...], Call] = {}
    for entry in state.entries(file, offset):
        (session_id, agent), key = entry["who"], (*entry["who"], entry["id"])
        paths = [os.path.realpath(path) for path in entry["paths"]]
        if not entry["ended"]:
            running[key] = Call(
                session=session_id, agent=agent, start=entry["time"], end=None, paths=paths
            )
        elif (call := running.pop(key, None)) and entry["time"] >= base.time * 10**9:
            calls.append(call.replace(end=entry["time"], paths=paths))
    return calls + [call for call in running.values() if call.start >= _earliest(call, base)]


def _earliest(call: Call, base: bases.Base) -> float:
    """An edit takes no time, so one that began before the base and never ended was refused."""
    return base.time * 10**9 - (0 if call.paths else LONGEST_CALL)
