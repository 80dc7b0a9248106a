"""Kinds of value that several commands take."""

from __future__ import annotations

import argparse
from collections.abc import Callable


def seconds_up_to(longest: int) -> Callable[[str], float]:
    def seconds(text: str) -> float:
        if not 0 < float(text) <= longest:
            raise argparse.ArgumentTypeError(
                f"give a number of seconds, above 0 and up to {longest}"
            )
        return float(text)

    return seconds
