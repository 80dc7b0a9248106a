"""What is decided before a tool call: secrets, the gate's own files, and the user's rules."""

from __future__ import annotations

from donegate import protected
from donegate.events import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.config import Config
    from donegate.events import Event


def before_tool(event: Event, root: str | None, config: Config) -> Answer:
    for path in event.tool.paths if event.tool and config.guard.enabled else ():
        if protected.is_secret(path, root, config.guard):
            return Answer(action="block", reason=f"{path} holds secrets.")
    return Answer()


def refusal(command: str, folder: str, root: str, config: Config) -> str | None:
    """Why the gate may not run `command` as a proof, or None."""
    from donegate import shell

    for each in shell.parse(command).simple_commands():
        for word in each.argv[1:]:
            if protected.is_secret(f"{folder}/{word}", root, config.guard):
                return f"{word} holds secrets."
    return None
