"""Runs the screenshot net, which `training/` builds, over a picture of any size."""

from __future__ import annotations

import functools
import os
from importlib import resources
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image

from donegate.visual.findings import Box

CELL = 8  # pixels on the side of what one answer covers
_TILE_WIDTH, _TILE_HEIGHT = 1440, 800  # bounds the memory
_MARGIN = 48  # as far as a cell can see
# For a second look: pixels to move right and down, and whether to swap light and dark.
_VIEWS = ((0, 0, 1), (3, -3, 0), (-3, 2, 1), (-2, -1, 0), (1, 3, 0), (2, -2, 1))


class Cells(NamedTuple):
    """Rows by columns. The first three are probabilities."""

    overlap: NDArray[np.float32]
    legible: NDArray[np.float32]
    text: NDArray[np.float32]  # legible or not
    size: NDArray[np.float32]  # of the font, in pixels


@functools.cache
def _session() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it would keep a block for each shape of tile
    options.intra_op_num_threads = min(4, os.cpu_count() or 1)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    model = resources.files(__package__).joinpath("overlap.onnx").read_bytes()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _run(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    answers: NDArray[np.float32] = _session().run(None, {"picture": pixels[None]})[0][0]
    return answers


def read(image: Image.Image) -> Cells:
    rows, columns = -(-image.height // CELL), -(-image.width // CELL)
    answers = np.zeros((4, rows, columns), np.float32)
    answers[:3] = -20
    for top in range(0, image.height, _TILE_HEIGHT):
        for left in range(0, image.width, _TILE_WIDTH):
            x, y = max(0, left - _MARGIN), max(0, top - _MARGIN)
            right = min(image.width, left + _TILE_WIDTH + _MARGIN)
            tile = image.crop((x, y, right, min(image.height, top + _TILE_HEIGHT + _MARGIN)))
            if all(len(set(extremes)) == 1 for extremes in tile.getextrema()):  # type: ignore[arg-type]
                continue
            padding = (0, -tile.height % CELL), (0, -tile.width % CELL), (0, 0)
            pixels = np.pad(np.asarray(tile), padding, "edge")
            found = _run(pixels)
            place = answers[:, top // CELL :, left // CELL :]
            place = place[:, : _TILE_HEIGHT // CELL, : _TILE_WIDTH // CELL]
            found = found[:, (top - y) // CELL :, (left - x) // CELL :]
            place[:] = found[:, : place.shape[1], : place.shape[2]]
    overlap, legible, text = (1 + np.tanh(answers[:3] / 2)) / 2
    return Cells(overlap, legible, text, np.exp2(answers[3].clip(2, 8)))


def second_look(image: Image.Image, row: int, column: int) -> float:
    """The log odds of an overlap near a cell, over several views.

    A false alarm hangs on how the strokes fall on the cells. A real overlap shows in every view.
    """
    wanted = Box(column * CELL, row * CELL, CELL, CELL).grown(10 * CELL + 4, 5 * CELL + 4)
    inside = wanted.within(Box(0, 0, *image.size))
    left, top, right, bottom = (abs(a - b) for a, b in zip(wanted.edges, inside.edges, strict=True))
    padding = (top, bottom), (left, right), (0, 0)
    pixels = np.pad(np.asarray(image.crop(inside.edges)), padding, "edge")
    views = (pixels[4 + y : y - 4, 4 + x : x - 4] ^ 255 * swap for x, y, swap in _VIEWS)
    odds = np.mean([_run(view)[0, 3:-3, 3:-3] for view in views], axis=0)
    return float(np.sort(odds, axis=None)[-4:].mean())
