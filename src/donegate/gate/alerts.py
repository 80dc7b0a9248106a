"""Drawing the person back: their own command, else a desktop notice, else the terminal's."""

from __future__ import annotations

import os
import sys

from donegate import config
from donegate.errors import GateError
from donegate.session import trust
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.events import Event

TIMEOUT = 3  # seconds; the stop waits for it

# The texts are arguments of the script, so nothing in them is run.
_APPLESCRIPT = (
    "on run a",
    "display notification (item 2 of a) with title (item 1 of a)",
    "end run",
)


def send(event: Event, message: str) -> str:
    """Returns the text for the terminal's notice, or "" where that is not needed."""
    root = location.find_root(event.cwd)
    settings = config.load_or_default(root)
    if not settings.alerts.enabled:
        return ""
    from donegate import process
    from donegate.masking import Masker

    title = _plain(f"donegate: {os.path.basename(root or event.cwd)}")
    message = _plain(Masker(root, settings.guard, thorough=False).mask(message))
    own = settings.alerts.command
    try:
        if own and root and trust.covers(root, event, os.path.join(root, config.FILE_NAME)):
            argv = process.shell(own)
        elif sys.platform == "darwin":
            argv = [
                "osascript",
                *(word for line in _APPLESCRIPT for word in ("-e", line)),
                title,
                message,
            ]
        elif (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")) and process.which(
            "notify-send"
        ):
            argv = ["notify-send", "--", title, message.replace("&", "&amp;").replace("<", "&lt;")]
        else:
            return f"{title}: {message}"
        env = {**process.environment(), "DONEGATE_TITLE": title, "DONEGATE_MESSAGE": message}
        delivered = process.run(argv, cwd=root or event.cwd, timeout=TIMEOUT, env=env).code == 0
    except GateError:
        delivered = False
    return "" if delivered else f"{title}: {message}"


def _plain(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text[:300])
