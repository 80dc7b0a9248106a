"""Decides from pixels whether two texts are painted on each other."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from donegate.visual.findings import Box

Mask = NDArray[np.bool_]

# Of 255, across an edge. A watermark, or text behind frosted glass, stays below it.
_CRISP = 42
_NOISE = 12
# In square ems. Descenders that touch the line below share less than this with it.
_SHARED_BODY, _SHARED_INK = 0.13, 0.025


def difference(one: Image.Image, other: Image.Image, box: Box) -> NDArray[np.int16]:
    channels = np.asarray(ImageChops.difference(one.crop(box.edges), other.crop(box.edges)))
    strongest: NDArray[np.int16] = channels.max(2).astype(np.int16)
    return strongest


def painted(shown: Image.Image, hidden: Image.Image, box: Box, size: float) -> Mask:
    """Where showing the text put legible ink in the box."""
    change = difference(shown, hidden, box)
    step = max(2, round(size / 12))
    edges = abs(change[:, step:] - change[:, :-step]), abs(change[step:] - change[:-step])
    if max(edge.max(initial=0) for edge in edges) < _CRISP:
        return np.zeros(change.shape, bool)
    return change > max(0.6 * _CRISP, 0.3 * int(change.max()))


def steady(before: Image.Image, after: Image.Image, box: Box) -> Mask:
    """Where no video or script changed the picture meanwhile.

    Where much of it moved, the rest only happens to look the same, and nothing counts.
    """
    same = difference(before, after, box) <= _NOISE
    return same if same.mean() > 0.9 else np.zeros_like(same)


def coincide(one: Mask, other: Mask) -> bool:
    """Whether one only repeats the other's strokes, as an outline or a fill effect does."""
    return bool((one & other).sum() > 0.88 * min(one.sum(), other.sum()))


def offset(one: Mask, other: Mask) -> float:
    """How far apart their centres of mass lie, along the axis where that is most."""
    return float(abs(np.argwhere(one).mean(0) - np.argwhere(other).mean(0)).max())


def collision(one: Mask, other: Mask, size: float) -> Box | None:
    """The part of the masks in which the texts run through each other, if they do."""
    if (one & other).sum() < max(4, _SHARED_INK * size**2):
        return None
    shared = _body(one, size) & _body(other, size)
    if _window_sums(shared.sum(0), round(0.7 * size)).max() < _SHARED_BODY * size**2:
        return None
    rows, columns = np.nonzero(shared)
    return Box.between(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)


def _body(ink: Mask, size: float) -> Mask:
    """The ink, with the gaps in and between its letters closed."""
    reach = max(1, round(size / 4))
    return np.equal(_window_sums(_window_sums(ink, reach) == 0, reach), 0)


def _window_sums(values: NDArray[np.generic], reach: int) -> NDArray[np.int64]:
    """Sums over `reach` places to either side, along the last axis."""
    padding = [(0, 0)] * (values.ndim - 1) + [(reach + 1, reach)]
    sums: NDArray[np.int64] = np.pad(values, padding).cumsum(-1, dtype=np.int64)
    return sums[..., 2 * reach + 1 :] - sums[..., : values.shape[-1]]
