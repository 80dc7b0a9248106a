"""A request's life: its prompt, base, commands, claims and attempts.

This module is all that a tool hook needs: where a session's files are, and appending to them.
"""

from __future__ import annotations

import os
import time

from donegate import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.events import Event

MAIN = ""  # the agent that the person talks to


class Journal:
    """What happened in one request, in order. Hooks only append; `request.Request` reads it."""

    def __init__(self, session: str, request: str) -> None:
        self.session, self.id = session, request
        self.folder = session_folder(session)
        self.file = f"{self.folder}/{request}.journal"

    def add(self, kind: str, **details: Any) -> None:
        state.append(self.file, {"kind": kind, "time": time.time(), **details})

    def base_file(self, root: str, agent: str) -> str:
        return f"{self.folder}/{self.id}.{state.digest(root)}.{state.digest(agent)}.base"

    def writing_marker(self, root: str, agent: str) -> str:
        """It exists from the agent's first tool call that can write until a stop is let through."""
        return f"{self.base_file(root, agent)}.writing"

    def has_base(self, root: str, agent: str) -> bool:
        return os.path.exists(self.base_file(root, agent))


def session_folder(session: str) -> str:
    return state.path("sessions", state.digest(session))


def lock(session: str, name: str = "request", timeout: float = 60) -> state.Lock:
    return state.Lock(f"{session_folder(session)}/{state.digest(name)}.guard", timeout)


def latest(session: str) -> Journal | None:
    request = state.read(f"{session_folder(session)}/current").decode(errors="replace")
    return Journal(session, request) if request.isalnum() else None


def make_current(journal: Journal) -> Journal:
    state.write(f"{journal.folder}/current", journal.id.encode())
    return journal


def end_current(session: str) -> None:
    state.remove(f"{session_folder(session)}/current")


def current(session: str) -> Journal:
    """The running request. Where the gate saw no prompt, one without a prompt begins here."""
    if journal := latest(session):
        return journal
    with lock(session):
        return latest(session) or make_current(Journal(session, state.unique_name()))


def calls_file(root: str) -> str:
    """When each session's writing tool calls ran. File times then tell who changed what."""
    return state.checkout_path(root, "calls")


def note_call(root: str, event: Event, *, ended: bool) -> None:
    tool = event.tool
    assert tool is not None
    who = [event.session, event.agent]
    edited = tool.paths if tool.kind == "edit" and not tool.failed else ()
    entry = {"who": who, "id": tool.id, "time": time.time_ns(), "ended": ended, "paths": edited}
    state.append(calls_file(root), entry)


def commands_file(session: str) -> str:
    """The shell calls of the whole session: where each started, and each that really ran."""
    return f"{session_folder(session)}/commands"
