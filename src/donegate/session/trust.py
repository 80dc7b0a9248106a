"""What the person has said about a repository. It holds for all of its worktrees."""

from __future__ import annotations

import os

from donegate import state
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.events import Event


def _marker(kind: str, root: str) -> str:
    return state.path(kind, state.digest(location.main_checkout(root)))


def grant(root: str) -> None:
    state.write(_marker("trusted", root), os.fsencode(root))


def is_granted(root: str) -> bool:
    return os.path.exists(_marker("trusted", root))


def holds(root: str, event: Event) -> bool:
    """May the hook run this repository's commands?

    Yes where the repository's own settings started it: the client runs their commands anyway.
    """
    if is_granted(root):
        return True
    project = location.find_root(event.project or event.cwd)
    own = project is not None and location.main_checkout(project) == location.main_checkout(root)
    return own and not event.host.user_wide()


def covers(root: str, event: Event, config_file: str) -> bool:
    """May it run what this file says? One that git does not track is the person's own."""
    if holds(root, event):
        return True
    from donegate.tree import git

    return not any(
        (owner := location.find_root(os.path.dirname(file))) is not None
        and git.is_tracked(owner, os.path.relpath(file, owner))
        for file in {config_file, os.path.realpath(config_file)}
    )


def pause(root: str) -> None:
    state.write(_marker("paused", root), os.fsencode(root))


def resume(root: str) -> None:
    state.remove(_marker("paused", root))


def is_paused(root: str) -> bool:
    return os.path.exists(_marker("paused", root))
