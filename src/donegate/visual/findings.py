"""The result of a scan, and how the places that it found become a few flags."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from PIL.Image import Image

ENOUGH_CHARACTERS = 12  # more than a spinner's "Loading..."
MOST_FLAGS = 8


class Box(NamedTuple):
    """In the screenshot's pixels."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> Self:
        return cls(round(left), round(top), round(right) - round(left), round(bottom) - round(top))

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Self:
        lefts, tops, rights, bottoms = zip(*(box.edges for box in boxes), strict=True)
        return cls.between(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def edges(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.width, self.y + self.height

    @property
    def is_empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    def moved(self, right: int, down: int) -> Box:
        return self._replace(x=self.x + right, y=self.y + down)

    def grown(self, sideways: float, upright: float) -> Box:
        left, top, right, bottom = self.edges
        return Box.between(left - sideways, top - upright, right + sideways, bottom + upright)

    def within(self, other: Box) -> Box:
        ours, theirs = self.edges, other.edges
        return Box.between(*map(max, ours[:2], theirs[:2]), *map(min, ours[2:], theirs[2:]))


@dataclass(frozen=True)
class Spot:
    """One place where text lies over text."""

    box: Box
    size: float  # of the font, in pixels
    # Known on a live page only: the two lines, and the texts that they are part of.
    lines: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Overlap:
    box: Box
    message: str
    fingerprint: str  # the same for as long as this overlap is, wherever it moves


@dataclass(frozen=True)
class Scan:
    flags: list[Overlap]
    characters: int  # legible ones, estimated
    legible: bool
    image: Image = field(repr=False)

    @property
    def verdict(self) -> str:
        if self.flags:
            return "overlap"
        return "clean" if self.legible else "unreadable"

    def crop(self, flag: Overlap) -> Image:
        """The overlap with its surroundings, enlarged where it is small."""
        crop = self.image.crop(flag.box.grown(100, 50).within(Box(0, 0, *self.image.size)).edges)
        zoom = max(1, min(3, 1200 // max(crop.size)))
        return crop.resize((crop.width * zoom, crop.height * zoom))


def group(spots: Sequence[Spot]) -> list[list[Spot]]:
    """Spots on one row or close together have one cause. From the top; the last takes the rest."""
    groups: list[tuple[Box, list[Spot]]] = []
    for spot in sorted(spots, key=lambda spot: (spot.box.y, spot.box.x)):
        box, members = spot.box, [spot]
        reaches = box.grown(5 * spot.size, 2 * spot.size), box.grown(40 * spot.size, 0)
        apart = []
        for other_box, others in groups:
            if all(reach.within(other_box).is_empty for reach in reaches):
                apart.append((other_box, others))
            else:
                box, members = Box.around([box, other_box]), others + members
        groups = [*apart, (box, members)]
    ordered = [members for box, members in sorted(groups, key=lambda pair: (pair[0].y, pair[0].x))]
    rest = [spot for members in ordered[MOST_FLAGS - 1 :] for spot in members]
    return ordered[: MOST_FLAGS - 1] + ([rest] if rest else [])
