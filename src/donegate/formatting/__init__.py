"""After an edit: lay the file out as its own project would, and report its new lint findings."""

from __future__ import annotations

import os

from donegate.errors import GateError
from donegate.formatting import choice
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.config import Config, FileCommand
    from donegate.events import Event


def after_edit(event: Event, config: Config) -> str:
    """A note for the agent, or "" for none."""
    if event.tool is None or event.tool.failed or not event.tool.ran:
        return ""
    paths = event.tool.paths
    original = event.tool.original if len(paths) == 1 else None
    notes = []
    for file in dict.fromkeys(map(os.path.realpath, paths)):
        try:
            notes += _attend(file, original, config)
        except (GateError, OSError):
            continue  # the edit stands as it was made, and the checks still judge it
    return "\n".join(filter(None, notes))


def _attend(file: str, original: str | None, config: Config) -> list[str]:
    root = location.find_root(file)
    if root is None:
        return []
    path = os.path.relpath(file, root).replace(os.sep, "/")
    commands = _matching(config.format, path) if config.formatting.enabled else []
    found = choice.formatters(root, path) if config.formatting.enabled and not commands else []
    linters = _matching(config.lint, path)
    if not (commands or found or linters):
        return []

    from donegate.formatting import edited, layout

    edit = edited.load(root, path, original, config.guard)
    if edit is None:
        return []
    notes = [layout.by_commands(edit, commands) if commands else layout.by_project(edit, found)]
    if linters:
        from donegate.formatting.lint import new_findings

        notes += [new_findings(edit, linter) for linter in linters]
    return notes


def _matching(entries: Sequence[FileCommand], path: str) -> list[FileCommand]:
    if not entries:
        return []
    from donegate import globs

    return [entry for entry in entries if not entry.paths or globs.path_matches(entry.paths, path)]
