"""A cache that is bounded by the size of what it holds, where `lru_cache` can only count."""

from __future__ import annotations

from collections import OrderedDict
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    def __init__(self, room: int) -> None:
        self._room = room
        self._held: OrderedDict[Key, tuple[Value, int]] = OrderedDict()

    def get(self, key: Key) -> Value | None:
        if key not in self._held:
            return None
        self._held.move_to_end(key)
        return self._held[key][0]

    def make_room(self, size: int) -> None:
        while self._held and self._room < size:
            self._room += self._held.popitem(last=False)[1][1]

    def keep(self, key: Key, value: Value, size: int) -> None:
        """One that is too large is held alone."""
        self.make_room(size)
        self._held[key] = value, size
        self._room -= size
