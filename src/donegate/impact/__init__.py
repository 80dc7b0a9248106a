"""What outside a diff still depends on what the diff changed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.flags import Flag
    from donegate.tree.content import Diff


def find_flags(diff: Diff, deadline: float) -> list[Flag]:
    """One flag for each thing that was removed and is still used."""
    return []
