"""The files that make up the gate: its config, its check script, its hooks and its state."""

from __future__ import annotations

import os

from donegate import protected, state
from donegate.config import FILE_NAME
from donegate.globs import path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.guard.policy import Policy

_CHECK_SCRIPT = ".claude/check.sh"


def is_own(path: str, policy: Policy) -> bool:
    """Those of another repository, such as a scratch one under test, are not this gate's."""
    for spelling in policy.spellings(path):
        if any(is_within(spelling, home) for home in policy.spellings(state.home())):
            return True
        for folder in _checkouts(policy):
            name = protected.relative(spelling, folder)
            if is_within(spelling, folder) and (
                name == FILE_NAME or f"/{name}".endswith(f"/{_CHECK_SCRIPT}")
            ):
                return True
        if _is_hook_file(spelling, policy):
            return True
    return False


def held_by(folder: str, policy: Policy) -> list[str]:
    """Those that exist below `folder`."""
    found = [state.home()]
    for anchor in _anchors(policy):
        for pattern in (FILE_NAME, _CHECK_SCRIPT, *policy.event.host.hook_files):
            path = os.path.join(anchor, pattern.removeprefix("**/").lstrip("/"))
            if "*" in pattern.removeprefix("**/"):
                import glob

                found += glob.glob(path)
            else:
                found.append(path)
    real = os.path.realpath(folder)
    return [
        path for path in found if os.path.exists(path) and is_within(os.path.realpath(path), real)
    ]


def is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def _is_hook_file(path: str, policy: Policy) -> bool:
    patterns = [pattern.removeprefix("**/") for pattern in policy.event.host.hook_files]
    return any(
        is_within(path, anchor) and path_matches(patterns, protected.relative(path, anchor))
        for anchor in _anchors(policy)
    )


def _checkouts(policy: Policy) -> set[str]:
    folders = {policy.root or policy.event.cwd, policy.event.project} - {""}
    if policy.root and os.path.isfile(os.path.join(policy.root, ".git")):
        from donegate.tree.location import main_checkout

        folders.add(main_checkout(policy.root))
    return folders


def _anchors(policy: Policy) -> set[str]:
    return {*_checkouts(policy), os.path.expanduser("~")}
