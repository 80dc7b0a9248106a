"""What the adapters share in reading a tool call and in wording an answer."""

from __future__ import annotations

import os

from donegate import fastjson, state
from donegate.events import Answer
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from donegate.clients import Reply
    from donegate.events import Event, Tool

_PATCH_HEADERS = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")
_CANNOT_ASK = "This client cannot ask for approval, so the call was refused."


def arguments(value: object) -> dict[str, Any]:
    """An object, which may have been sent as a string of JSON."""
    try:
        value = fastjson.loads(value) if isinstance(value, str) and value[:1] == "{" else value
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def absolute(folder: str, names: Iterable[object]) -> tuple[str, ...]:
    given = (name for name in names if name and isinstance(name, str))
    return tuple(dict.fromkeys(os.path.join(folder, os.path.expanduser(name)) for name in given))


def patched_files(patch: str) -> list[str]:
    """Every file that an `apply_patch` text adds, changes, removes or renames."""
    lines = (line.strip().partition(":") for line in patch.split("\n") if "*** " in line)
    return [name.strip() for header, _, name in lines if header in _PATCH_HEADERS]


def checkout_of_call(folder: str, project: str) -> str:
    """A call that starts outside any checkout still falls under the session's own."""
    return folder if location.find_root(folder) else project


def call_id(name: str, given: dict[str, Any]) -> str:
    """Pairs a call's two events where the client does not.

    A claim gets none: the same words may be said again later, and must count again.
    """
    return "" if "donegate" in str(given.get("command")) else state.digest(name, given)


def new_input(tool: Tool | None, answer: Answer) -> dict[str, Any] | None:
    """The whole input of a call that a rule has rewritten."""
    if tool and answer.command is not None:
        return {**tool.input, "command": answer.command}
    return answer.updated_input


def despite_fault(answer: Answer) -> Answer:
    """Where nobody may be there to approve, a guard that crashes would refuse every call."""
    return Answer(notice=answer.reason) if answer.fault else answer


def without_asking(answer: Answer) -> Answer:
    """For a client that would take an "ask" for an "allow", or never come back from it."""
    answer = despite_fault(answer)
    if answer.action != "ask":
        return answer
    return answer.replace(action="block", reason=f"{answer.reason}\n{_CANNOT_ASK}")


def nested_reply(
    event: Event, answer: Answer, decision: dict[str, Any], specific: dict[str, Any]
) -> Reply:
    """A decision, with the context and the notice where Codex and Gemini look for them."""
    specific = specific | ({"additionalContext": answer.context} if answer.context else {})
    nested = specific and {"hookEventName": event.name, **specific}
    parts = {**decision, "hookSpecificOutput": nested, "systemMessage": answer.notice}
    reply = {key: value for key, value in parts.items() if value}
    return fastjson.dumps(reply) if reply else "", "", 0
