"""Scans a screenshot with nothing but its pixels."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from donegate import state
from donegate.visual import findings, net
from donegate.visual.findings import Box, Overlap, Scan, Spot

# The net knows overlaps in fonts of 9 to 34 pixels. Halving brings larger ones into that range,
# so neither the pixel ratio nor the size of the headings need be known.
# Each scale leaves to the one before it the fonts that it would see worse.
_SMALLEST_FONT = {1: 0, 2: 11, 4: 16}
_SUSPECT = 0.15  # a probability
_CONFIRMED = 0.3  # log odds
_PLENTY_OF_CHARACTERS = 60


def scan(image: Image.Image) -> Scan:
    cells = net.read(image)
    characters = _count(cells.legible, cells.size)
    # In a blurred or shrunken page a heading may survive, but it does not speak for the rest.
    legible = characters >= _PLENTY_OF_CHARACTERS or characters >= max(
        findings.ENOUGH_CHARACTERS, _count(cells.text, cells.size) / 4
    )
    if not legible:
        return Scan([], characters, False, image)
    spots, small = list(_spots(image, cells, 1)), image
    for shrink in (2, 4):
        small = small.reduce(2)
        spots += _spots(small, net.read(small), shrink)
    flags = [_describe(image, group) for group in findings.group(spots)]
    return Scan(flags, characters, True, image)


def _count(chance: NDArray[np.float32], size: NDArray[np.float32]) -> int:
    """Characters: the cells that one covers come to about half a square em."""
    return int((net.CELL**2 / (0.5 * size[chance > 0.7] ** 2)).sum())


def _spots(image: Image.Image, cells: net.Cells, shrink: int) -> Iterator[Spot]:
    for rows, columns in _clusters(cells.overlap > _SUSPECT):
        size = float(np.median(cells.size[rows, columns]))
        if len(rows) < 2 or size < _SMALLEST_FONT[shrink]:
            continue
        peak = cells.overlap[rows, columns].argmax()
        if net.second_look(image, rows[peak], columns[peak]) >= _CONFIRMED:
            edges = min(columns), min(rows), max(columns) + 1, max(rows) + 1
            yield Spot(Box.between(*(net.CELL * shrink * edge for edge in edges)), size * shrink)


def _clusters(marked: NDArray[np.bool_]) -> Iterator[tuple[list[int], list[int]]]:
    """The rows and columns of each run of marked cells. A run bridges the gap between words."""
    left = {(row, column) for row, column in np.argwhere(marked).tolist()}
    while left:
        cluster = [left.pop()]
        for row, column in cluster:
            near = {(row + down, column + right) for down in (-1, 0, 1) for right in range(-2, 3)}
            cluster += near & left
            left -= near
        yield [row for row, _ in cluster], [column for _, column in cluster]


def _describe(image: Image.Image, spots: list[Spot]) -> Overlap:
    box = Box.around(spot.box for spot in spots).within(Box(0, 0, *image.size))
    looks = sorted({_look(image, spot.box) for spot in spots})
    return Overlap(box, "text over text", state.digest("overlap", looks))


def _look(image: Image.Image, box: Box) -> bytes:
    """A coarse hash of the run of text at `box`.

    The net's cells fall differently when the text moves, so the hash is of the text's own bounds.
    """
    window = box.grown(1500, 200).within(Box(0, 0, *image.size))
    grey = image.crop(window.edges).convert("L")
    # Rules, borders and gradients change along one axis only; glyphs change along both.
    ink = abs(np.diff(np.diff(np.asarray(grey, np.int16), axis=0), axis=1)) > 24
    left, right = box.x - window.x, box.x - window.x + box.width
    top = box.y - window.y + box.height // 2
    bounds = left, top, right, top + 1
    for _ in range(6):
        left, top, right, bottom = bounds
        top, bottom = _run(ink[:, left:right].sum(1), top, bottom, gap=2)
        left, right = _run(ink[top:bottom].sum(0), left, right, gap=bottom - top)
        bounds = left, top, right, bottom
    coarse = np.asarray(grey.crop(bounds).resize((16, 4), Image.Resampling.BOX))
    return np.packbits(coarse > coarse.mean()).tobytes()


def _run(inked: NDArray[np.int_], start: int, end: int, gap: int) -> tuple[int, int]:
    """The bounds of the inked stretches that reach into start..end, small gaps bridged."""
    places = np.flatnonzero(inked)
    stretches = np.split(places, np.flatnonzero(np.diff(places) > gap) + 1)
    met = [each for each in stretches if len(each) and each[0] < end and each[-1] >= start]
    return (int(met[0][0]), int(met[-1][-1]) + 1) if met else (start, end)
