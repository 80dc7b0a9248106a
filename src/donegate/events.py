"""What a client tells the hook and what the hook answers, in no client's own words."""

from __future__ import annotations

from donegate import state
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Literal

    EventKind = Literal[
        "session_start",
        "prompt",
        "before_tool",
        "after_tool",
        "stop",
        "subagent_stop",
        "task_completed",
        "config_change",
        "waiting",
        "other",
    ]
    ToolKind = Literal["shell", "read", "search", "edit", "agent", "mcp", "web", "other"]

REFUSAL = "donegate: not done yet"  # most clients hand a refused stop back as a prompt


class Tool(Record):
    """One tool call. The fields from `output` on are filled after the call only."""

    kind: ToolKind
    name: str  # as `[[rule]]` spells it: Bash, Read, Edit, Write, Grep, WebFetch, mcp__x__y
    input: dict[str, Any]  # the client's own arguments, whole
    id: str = ""
    command: str = ""  # shell: the command line
    folder: str = ""  # shell: where it starts, if that is not the event's cwd
    paths: tuple[str, ...] = ()  # read, edit: absolute files; search: what is searched
    glob: str = ""  # search: only files whose names match
    shows_content: bool = True  # search: false where it lists names or counts only
    output: str = ""  # shell: all that it printed
    failed: bool = False
    unfinished: bool = False  # shell: it went to the background, so nothing is known of its end
    ran: bool = True  # false where the client refused the call or could not start it
    original: str | None = None  # edit: the earlier text; "" if new, None if the client is silent
    subagent: str = ""  # agent: the subagent that has just finished


class Host:
    """What the gate may ask about the client's own settings. Each answer is read on demand."""

    # The files that hold any client's hooks, as `globs.path_matches` patterns.
    hook_files: tuple[str, ...] = ()
    wiring = ""  # tells two copies of the hook apart where the client runs both

    def user_wide(self) -> bool:
        """Would the hook run in any repository, whether or not that one asked for it?"""
        return True

    def sandboxed(self) -> bool:
        """Does the agent's shell run under limits that a hook is free of?"""
        return False

    def confine(self, command: str, folder: str, writable: Sequence[str]) -> list[str] | None:
        """What to put before a program so that it runs in `folder` under the agent's limits.

        It may also write to `writable`. None where the client offers no way.
        """
        return None

    def prelude(self, command: str) -> str:
        """Shell text that gives `command` the stand-ins for programs that the agent's shell has."""
        return ""

    def time_limit(self) -> float | None:
        """Seconds after which the client drops a stop hook's answer, if the settings say."""
        return None

    def wakes(self) -> bool:
        """Can a hook that outlasts the turn wake the agent?"""
        return False

    def unwired(self) -> bool:
        """Would the settings, as they now are on disk, switch the gate off?"""
        return False


class Event(Record):
    kind: EventKind
    name: str  # the client's own name for it
    client: str
    session: str
    cwd: str
    host: Host = Host()
    project: str = ""  # the folder that the session was started in
    agent: str = ""  # empty for the main agent
    turn: str = ""  # stays the same from a prompt until its stop is let through
    prompt: str = ""
    automatic: bool = False  # prompt: sent by the client or the gate, not typed by the person
    subagent: str = ""  # prompt: the background subagent that it reports on
    message: str = ""  # stop: the agent's last words; waiting: the notice
    task: str = ""
    repeated: bool = False  # stop: the client says that it follows a block
    subagents_running: bool = False
    source: str = ""  # session_start: why it started; config_change: which settings
    path: str = ""  # config_change: the file
    tool: Tool | None = None

    @property
    def judged_agent(self) -> str:
        """Whose changes a stop is about. A task is judged on those of the whole request."""
        return self.agent if self.kind == "subagent_stop" else ""

    @property
    def judged(self) -> str:
        """Whose blocks are counted: one task's, one subagent's or, if empty, the main agent's."""
        return f"task {self.task}" if self.kind == "task_completed" else self.judged_agent

    @property
    def identity(self) -> str:
        """The same in every handler that is given this stop."""
        return state.digest(self.name, self.turn, self.cwd, self.repeated, self.message)


class Answer(Record):
    """`Answer()` has no opinion. There is no "allow": that would skip the person's own prompt."""

    action: Literal["none", "block", "ask"] = "none"  # to block a tool call denies it
    reason: str = ""  # why it blocks or asks
    fault: bool = False  # it asks only because the gate failed, which must lock nobody out
    context: str = ""  # for the model, without blocking
    notice: str = ""  # for the person
    alert: str = ""  # for the person's terminal, to draw them back to it
    command: str | None = None  # before a shell call: run this line instead
    updated_input: dict[str, Any] | None = None  # before any other call: its whole new input
