"""Who wrote a file? Told from the times of files and of tool calls, with no extra snapshot."""

from __future__ import annotations

import os

from donegate import session, state
from donegate.record import Record
from donegate.session.request import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from donegate.session.base import Base

    Author = Literal["agent", "other", "person", "unclear"]

CLOCK_GRAIN = 10**7  # ns; the kernel stamps files from a clock that lags by up to a tick
LONGEST_CALL = 600 * 10**9  # ns; a call that never ended was refused, or is not waited for
LOOK_BACK = 2**14  # bytes, to see the calls that were running when the base was taken
CLEAR_LEAD = 4  # a call that is so many times shorter than another is the likely writer


class Call(Record):
    session: str
    agent: str
    id: str
    start: int
    end: int  # at the latest, for one that has not ended
    paths: Sequence[str]  # of a file tool, which writes nothing else

    def covers(self, written: int) -> bool:
        return not self.paths and self.start - CLOCK_GRAIN <= written <= self.end


class Authors:
    """Of the files that changed since one agent's base. The main agent stands for its session."""

    def __init__(self, request: Request, root: str, base: Base, agent: str) -> None:
        self.root, self.agent = root, agent
        self.own: list[Call] = []
        self.others: list[Call] = []
        for call in _calls(root, base):
            is_own = call.session == request.journal.session and agent in (session.MAIN, call.agent)
            (self.own if is_own else self.others).append(call)
        self.resumed = [int(entry["at"] * 10**9) for entry in request.of_kind("resumed")]
        self._commands: dict[str, dict[str, str]] = {}

    def of(self, path: str) -> Author:
        """A change that no call explains is the main agent's: it may have left a job running."""
        if self.agent == session.MAIN and not (self.others or self.resumed):
            return "agent"
        file = os.path.join(self.root, path)
        if any(file in call.paths for call in self.own):
            return "agent"
        written = last_written(file)
        own = [call for call in self.own if call.covers(written)]
        others = [call for call in self.others if call.covers(written)]
        edits = [call.end for call in self.others if file in call.paths]
        if self.agent != session.MAIN:  # what overlaps falls to the main agent
            return "agent" if own and not (others or edits) else "other"
        if edits and all(call.start < max(edits) for call in own):
            return "other"
        if own and others:
            return self._likelier(file, own, others)
        if own or others:
            return "agent" if own else "other"
        return "person" if self._is_persons(file, written) else "agent"

    def _is_persons(self, file: str, written: int) -> bool:
        """Written between the last call of a turn that was cut short and the prompt after it."""
        in_gap = any(
            written < prompt and not any(written < call.end <= prompt for call in self.own)
            for prompt in self.resumed
        )
        return in_gap and os.path.lexists(file) and not self._names(file, self.own)

    def _likelier(self, file: str, own: list[Call], others: list[Call]) -> Author:
        """Shell calls of two sessions ran at that moment."""
        named = self._names(file, own), self._names(file, others)
        if named[0] != named[1]:
            return "agent" if named[0] else "other"
        ours, theirs = (min(call.end - call.start for call in calls) for calls in (own, others))
        if ours * CLEAR_LEAD <= theirs:
            return "agent"
        return "other" if theirs * CLEAR_LEAD <= ours else "unclear"

    def _names(self, file: str, calls: list[Call]) -> bool:
        return any(os.path.basename(file) in self._command(call) for call in calls)

    def _command(self, call: Call) -> str:
        if call.session not in self._commands:
            entries = state.entries(session.commands_file(call.session))
            self._commands[call.session] = {each["id"]: each.get("command", "") for each in entries}
        return self._commands[call.session].get(call.id, "")


def last_written(file: str) -> int:
    """For a deleted file, when its folder was."""
    while not os.path.lexists(file):
        file = os.path.dirname(file)
    status = os.lstat(file)
    return status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns


def _calls(root: str, base: Base) -> list[Call]:
    file = session.calls_file(root)
    offset = max(base.calls - LOOK_BACK, 0) if base.calls <= state.size(file) else 0
    began = base.time * 10**9
    calls: list[Call] = []
    running: dict[tuple[str, ...], Call] = {}
    for entry in state.entries(file, offset):
        (session_id, agent), key = entry["who"], (*entry["who"], entry["id"])
        paths, now = [os.path.realpath(path) for path in entry["paths"]], entry["time"]
        if not entry["ended"]:
            end = now if paths else now + LONGEST_CALL  # an edit takes no time
            running[key] = Call(
                session=session_id, agent=agent, id=entry["id"], start=now, end=end, paths=paths
            )
        elif call := running.pop(key, None):
            calls.append(call.replace(end=now, paths=paths))
    calls += (call for call in running.values() if call.end >= began and _may_run(root, call))
    return [call for call in calls if call.end >= began]


def _may_run(root: str, call: Call) -> bool:
    """A call that never ended was refused, if its session has come to a stop since."""
    journal = session.latest(call.session)
    request = Request(journal) if journal else None
    return bool(request and request.wrote_in(root) and not request.closed)
