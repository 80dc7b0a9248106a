"""What cannot be read is moved out of the way, kept, and mentioned to the next reader."""

from __future__ import annotations

import os
import sys

from donegate import state


def folder() -> str:
    return state.path("damaged")


def set_aside(file: str, why: object) -> str:
    """Returns the file's new place. SQLite's journal goes with its database."""
    name = f"{state.unique_name()}-{os.path.basename(file)}"
    kept = os.path.join(state.make_folder(folder()), name)
    if os.path.exists(f"{file}-journal"):
        os.replace(f"{file}-journal", f"{kept}-journal")
    os.replace(file, kept)
    state.append(_unsaid_file(), {"text": f"{file} was damaged ({why}). It is kept as {kept}."})
    return kept


def mention() -> None:
    """A hook may have found the damage, and nobody reads a hook's standard error."""
    for notice in state.entries(_unsaid_file()):
        print(f"donegate: {notice.get('text')}", file=sys.stderr)
    state.remove(_unsaid_file())


def _unsaid_file() -> str:
    return state.path("damaged.unsaid")
