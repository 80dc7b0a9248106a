"""What defines a check: its scripts, its tools' settings, `donegate.toml` and the hooks."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum


class Effect(IntEnum):
    ADDED = 0  # a further step, which may still get in the way of the others
    EDITED = 1  # only a run can tell whether it matters
    NARROWED = 2  # it may select fewer tests: a flag, unless a run shows that none was lost
    LOOSENED = 3  # a flag, even while it hides nothing


@dataclass(frozen=True)
class Alteration:
    path: str
    effect: Effect
    what: str
    detail: str = ""  # what else a judgment is bound to
