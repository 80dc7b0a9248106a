"""Paths and commands among the arguments of a tool that the guard knows nothing else about."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.events import Tool
    from donegate.guard.policy import Policy

_PATH_WORDS = ("path", "file", "uri", "url", "source", "src", "dest", "target", "attachment")
_TEXT_WORDS = (
    "content",
    "text",
    "body",
    "message",
    "title",
    "query",
    "pattern",
    "exclude",
    "ignore",
)
_LOOKING = ("list", "info", "stat", "exists", "tree", "glob")
_CHANGING = ("write", "edit", "create", "update", "replace", "insert", "patch", "append", "save")
_REMOVING = ("delete", "remove", "move", "rename")


def inspect_arguments(tool: Tool, policy: Policy) -> None:
    verbs = tool.name.rpartition("__")[2].lower().replace("-", "_").split("_")
    if any(verb in _LOOKING for verb in verbs):
        return
    pending: list[tuple[str, object]] = list(tool.input.items())
    for key, value in pending:
        policy.spend()
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += ((key, item) for item in value if isinstance(item, str | list | dict))
        elif isinstance(value, str) and key.lower() in ("command", "cmd"):
            from donegate.guard.flow import follow

            follow(value, policy.event.cwd, policy)
        elif isinstance(value, str) and key == "code" and verbs[0].startswith(("execute", "run")):
            _run_code(value, policy)
        elif isinstance(value, str) and (path := _path(key.lower(), value, policy)):
            if any(verb.startswith(_CHANGING + _REMOVING) for verb in verbs):
                policy.changes(path, "remove" if verbs[0].startswith(_REMOVING) else "overwrite")
            elif policy.reads(path):
                policy.exposed(path, "show")


def _run_code(code: str, policy: Policy) -> None:
    """A notebook's kernel shows a cell's last value, whether or not it is printed."""
    from donegate.guard.call import Stream
    from donegate.guard.flow import Shell

    shell = Shell(policy, policy.event.cwd)
    if secret := shell.call(["python", "-c", f"{code}\nprint()"], Stream()).secret:
        policy.exposed(secret, "show")


def _path(key: str, value: str, policy: Policy) -> str:
    """A value is a path if its name says so, or if it is not prose and names a file."""
    if value.startswith("file://"):
        from urllib.parse import unquote

        value = unquote(value.removeprefix("file://"))
    if not 0 < len(value) < 4096 or "://" in value or not value.isprintable():
        return ""
    if any(word in key for word in _TEXT_WORDS) and "path" not in key:
        return ""
    path = os.path.join(policy.event.cwd, os.path.expanduser(value))
    return path if any(word in key for word in _PATH_WORDS) or os.path.isfile(path) else ""
