"""A check's `paths`, held against the folders that exist."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.config import Check


def missing_folders(root: str, check: Check) -> dict[str, str]:
    """Each pattern that starts in a folder that is not there, with that folder."""
    missing = {}
    for pattern in check.paths:
        literal = pattern.replace("?", "*").replace("[", "*").partition("*")[0]
        folder = literal.lstrip("/").rpartition("/")[0]
        anywhere = pattern.endswith("/") and pattern.count("/") == 1
        places = (os.path.join(root, start, folder) for start in ("", check.cwd))
        if not (pattern.startswith("!") or anywhere or any(map(os.path.isdir, places))):
            missing[pattern] = folder
    return missing


def made_safe(root: str, check: Check) -> Check:
    """A misspelt folder would keep a pass alive whatever changed, so all is an input then."""
    if not (missing := missing_folders(root, check)):
        return check
    wanted = {pattern for pattern in check.paths if not pattern.startswith("!")}
    misspelt = wanted == set(missing) or any(_has_twin(root, each) for each in missing.values())
    return check.replace(paths=()) if misspelt else check


def _has_twin(root: str, folder: str) -> bool:
    from difflib import get_close_matches

    parent, name = os.path.split(os.path.join(root, folder))
    while not os.path.isdir(parent):
        parent, name = os.path.split(parent)
    return bool(
        get_close_matches(name.lower(), [each.lower() for each in os.listdir(parent)], cutoff=0.75)
    )
