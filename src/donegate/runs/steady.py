"""Takes out of output what differs from one run to the next."""

from __future__ import annotations

import re
from collections import Counter

from donegate import state

_VOLATILE = re.compile(
    r"""
      (?:/private)?/(?:tmp|var/folders)/[^\s'"]*                # temporary files
    | \d{4}-\d\d-\d\d[T ][\d:.,]+Z? | \b\d?\d:\d\d:\d\d[.,\d]*  # times of day
    | \b\d+(?:\.\d+)?\ ?(?:[nµum]?s|secs?|seconds?|m\d+(?:\.\d+)?s)\b | \(cached\)
    | \b0x[0-9a-f]{4,} | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
    | (?<=\w):\d+(?::\d+)?\b | \b(?:line|pid|seed|port)[ =:]+\d+ | \(\d+,\d+\)
    | ^\ *\d+\ *[|:]                                            # a numbered line of source
    """,
    re.VERBOSE | re.IGNORECASE,
)


def text(line: str) -> str:
    return " ".join(_VOLATILE.sub("", line).split())


def lines(output: str, root: str) -> list[tuple[str, str]]:
    """Each line that says something, after a digest of its steady part."""
    shown = output.replace(f"{root}/", "").replace(root, ".")
    return [(state.digest(kept), line) for line in shown.split("\n") if (kept := text(line))]


def tally(output: str, root: str) -> dict[str, int]:
    """How often each line comes."""
    return dict(Counter(digest for digest, _ in lines(output, root)))
