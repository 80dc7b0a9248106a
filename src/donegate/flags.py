"""Something that asks for a look and does not fail the work by itself."""

from __future__ import annotations

from donegate.record import Record


class Flag(Record):
    kind: str  # a short, stable name, such as "test-skipped" or "overlap"
    message: str  # what was seen, naming the tests or places; a few lines at most
    # A judgment is bound to this. It stays the same while the cause does, whatever
    # else is edited, and differs as soon as there is something new to judge.
    fingerprint: str
    path: str = ""
    line: int = 0
    crop: str = ""  # an image to look at
    id: str = ""  # F1, F2, ...: given by the gate
    judgment: str | None = None
