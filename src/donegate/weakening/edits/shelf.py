"""Keeps the units of test files on disk: those of a whole suite would take hundreds of MB."""

from __future__ import annotations

import marshal
import os
import weakref
from collections.abc import Iterable
from typing import NamedTuple

from donegate import state
from donegate.weakening.outline.units import Unit


class Place(NamedTuple):
    offset: int
    size: int


class Shelf:
    def __init__(self) -> None:
        self._file = os.fdopen(state.nameless_file(), "r+b")
        weakref.finalize(self, self._file.close)

    def put(self, units: Iterable[Unit]) -> Place:
        """Less their path, so that a file that was only moved needs one place."""
        rows = [
            (u.role, u.line, u.scope, u.name, u.tokens, u.assertions, u.rows, u.is_doctest)
            for u in units
        ]
        return Place(self._file.seek(0, os.SEEK_END), self._file.write(marshal.dumps(rows)))

    def get(self, place: Place, path: str) -> list[Unit]:
        self._file.seek(place.offset)
        rows = marshal.loads(self._file.read(place.size))
        return [Unit(role, path, *rest) for role, *rest in rows]
