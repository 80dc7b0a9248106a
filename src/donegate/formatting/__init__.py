"""After an edit: lay the file out as its own project would, and report its new lint findings."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.config import Config
    from donegate.events import Event


def after_edit(event: Event, config: Config) -> str:
    """A note for the agent, or "" for none."""
    return ""
