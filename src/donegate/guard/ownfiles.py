"""The files that make up the gate: its config, its check script, its hooks and its state."""

from __future__ import annotations

import os

from donegate import protected, state
from donegate.config import FILE_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.events import Event

_CHECK_SCRIPT = ".claude/check.sh"


class OwnFiles:
    """Those of another repository, such as a scratch one under test, are not this gate's."""

    def __init__(self, event: Event, root: str | None) -> None:
        self._checkouts = {root or event.cwd, event.project} - {""}
        if root and os.path.isfile(os.path.join(root, ".git")):
            from donegate.tree.location import main_checkout

            self._checkouts.add(main_checkout(root))
        self._patterns = (f"**/{_CHECK_SCRIPT}", *event.host.hook_files)
        names = [pattern.removeprefix("**/") for pattern in self._patterns]
        self._folders = tuple(f"/{name.partition('/')[0]}" for name in names)
        self._state = {state.home(), os.path.realpath(state.home())}
        self._places = {os.path.normpath(os.path.expanduser(f"~/{name}")) for name in names[1:]}
        for folder in self._checkouts:
            self._places.update(os.path.join(folder, *n.split("/")) for n in (FILE_NAME, *names))
        # One may be a link, as settings often are into a folder of dotfiles.
        self._places.update([os.path.realpath(at) for at in self._places if os.path.lexists(at)])

    def includes(self, path: str) -> bool:
        if path in self._places or any(is_within(path, folder) for folder in self._state):
            return True
        for folder in self._checkouts:
            name = protected.relative(path, folder)
            if is_within(path, folder) and any(each in f"/{name}" for each in self._folders):
                from donegate.globs import path_matches

                if path_matches(self._patterns, name):
                    return True
        return False

    def held_by(self, folder: str) -> list[str]:
        """Those that exist below `folder`, as paths from it."""
        real = os.path.realpath(folder)
        return sorted(
            os.path.relpath(path, real)
            for path in self._places | self._state
            if is_within(path, real) and os.path.exists(path)
        )


def is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)
