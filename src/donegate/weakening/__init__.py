"""Flags for green that was bought by weakening a check.

This is the cheap front door: it sorts the changed files by name and by substring,
and loads the rest only where one of them could have weakened something.
"""

from __future__ import annotations

from donegate.weakening.triage import Suspects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from donegate.config import Check
    from donegate.flags import Flag
    from donegate.runs.results import Results
    from donegate.tree.content import Diff


def find_flags(
    diff: Diff,
    checks: Sequence[Check],
    results_now: Callable[[Check], Results | None],
    hook_files: Sequence[str],
    deadline: float,
) -> list[Flag]:
    """Call it once the checks are green, or red only with failures that were there before.

    `hook_files` are the patterns of the files that wire our hook into a client.
    """
    suspects = Suspects(diff, checks, hook_files)
    if not suspects:
        return []
    from donegate.weakening.findings import to_flags
    from donegate.weakening.review import review

    return to_flags(review(diff, suspects, checks, results_now, deadline))
