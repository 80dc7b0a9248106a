"""Patches cut from rendered pages, with other lines of text laid over or beside theirs.

Both layers' ink is known, so the labels are exact and the supply has no end.
"""

from __future__ import annotations

import random
from pathlib import Path

import numpy as np
from PIL import Image

HEIGHT, WIDTH, CELL = 64, 128, 8
EDGES, SIZE, BLOCK, COLOUR = np.s_[:4], 4, 5, np.s_[6:]  # the columns of a page's lines
# Overlap depth is the height that two texts share, in ems. Touching descenders stay under GRAZE.
GRAZE, COLLIDE = 0.06, 0.21
FAINT, PLAIN = 20, 60  # contrast, of 255: a watermark, and text that is meant to be read
TINY, SMALL, LARGE = 6.3, 8.5, 34  # font sizes: never legible, surely legible, left to a half scale


class Page:
    def __init__(self, file: Path) -> None:
        self.pixels = np.asarray(np.load(file, mmap_mode="r"))
        self.lines = np.loadtxt(file.with_suffix(".lines"), np.float32, ndmin=2)
        self.size = float(np.median(self.lines[:, SIZE]))
        # Heavy lines, such as bold headings and CJK, look most like overlaps: they come up more.
        boxes = self.lines[:, EDGES].astype(int)
        inks = np.array([self.pixels[t:b:2, x:r:2, 3].sum() for x, t, r, b in boxes], float)
        density = inks / (boxes[:, 2:] - boxes[:, :2]).prod(1)
        self.odds = np.cumsum(inks**0.6 * density).tolist()

    def ink_of(self, line: np.ndarray) -> tuple[np.ndarray, int]:
        """The line's ink without its empty rows, and how far above the baseline that starts."""
        left, top, right, bottom = line[EDGES].astype(int)
        trim = max(0, int((bottom - top - 1.2 * line[SIZE]) / 2))
        ink = self.pixels[top + trim : bottom - trim, left:right, 3]
        weight = ink.sum(1, dtype=np.int32)
        rows = np.flatnonzero(weight)
        if not len(rows):
            return ink[:0], 0
        baseline = np.flatnonzero(weight > 0.45 * weight.max())[-1]
        return ink[rows[0] : rows[-1] + 1], int(baseline - rows[0])


def window_sums(values: np.ndarray, reach: int) -> np.ndarray:
    """Sums over `reach` places to either side, along the last axis."""
    width = values.shape[-1]
    sums = np.zeros((*values.shape[:-1], width + 2 * reach + 1), np.int32)
    sums[..., reach + 1 : reach + 1 + width] = values
    sums = sums.cumsum(-1)
    return sums[..., 2 * reach + 1 :] - sums[..., :width]


def body(ink: np.ndarray, size: float) -> np.ndarray:
    """The ink with the gaps in and between its letters closed."""
    return window_sums(ink > 80, max(1, round(size / 6))) > 0


class Patch:
    """A cut of a page, `scale` times as large as what the net will see."""

    def __init__(self, rng: random.Random, page: Page, scale: float) -> None:
        self.rng, self.page, self.scale = rng, page, scale
        self.height, self.width = round(HEIGHT * scale), round(WIDTH * scale)
        side = len(page.pixels)
        x, y = rng.uniform(0, side), rng.uniform(0, side)
        if rng.random() < 0.75:
            left, top, right, bottom = rng.choices(page.lines, cum_weights=page.odds)[0][EDGES]
            x, y = rng.uniform(left, right), (top + bottom) / 2
        self.left = int(np.clip(x - rng.uniform(0.2, 0.8) * self.width, 0, side - self.width))
        self.top = int(np.clip(y - rng.uniform(0.2, 0.8) * self.height, 0, side - self.height))
        cut = page.pixels[self.top : self.top + self.height, self.left : self.left + self.width]
        self.picture, self.ink = cut[..., :3].copy(), cut[..., 3].copy()
        self.hits, self.doubts, self.sizes = np.zeros((3, self.height, self.width), np.uint8)
        boxes = page.lines[:, EDGES] - [self.left, self.top] * 2
        boxes = boxes.clip(0, [self.width, self.height] * 2).astype(int)
        self.seen = []
        for index in np.flatnonzero((boxes[:, 2:] > boxes[:, :2]).all(1)):
            left, top, right, bottom = boxes[index]
            line = page.lines[index]
            self.sizes[top:bottom, left:right] = min(255, line[SIZE])
            if right - left > line[SIZE] and bottom - top > 0.8 * line[SIZE]:
                self.seen.append(line)

    def isolate(self) -> None:
        """Clear all but one line's row: real pages are sparser than the rendered ones."""
        line = max(self.rng.choices(self.seen, k=2), key=lambda line: line[SIZE])
        top, bottom = (max(0, int(edge) - self.top) for edge in line[1:4:2])
        paper = commonest(self.picture[top:bottom].reshape(-1, 3)[::7])
        for rows in (np.s_[:top], np.s_[bottom:]):
            self.picture[rows], self.ink[rows], self.sizes[rows] = paper, 0, 0
        self.seen = [line]

    def add_shadow(self) -> None:
        """A hard shadow or an outline, in another colour and close to the strokes."""
        rng = self.rng
        step = rng.randint(1, max(1, round(min(line[SIZE] for line in self.seen) / 10)))
        shifts = rng.choice([[(1, 1)], [(1, 1)], [(1, 0)], [(1, 1), (1, -1), (-1, 1), (-1, -1)]])
        shadow = np.max([np.roll(self.ink, (y * step, x * step), (0, 1)) for y, x in shifts], 0)
        cover = (shadow / np.float32(255) * (1 - self.ink / np.float32(255)))[..., None]
        colour = np.array(rng.sample([rng.randint(0, 90), rng.randint(0, 255), 240], 3), np.float32)
        self.picture[:] = self.picture + (colour - self.picture) * cover

    def add_text(self, pages: list[Page]) -> None:
        """Lay another line on, across or next to one of the lines here."""
        rng, page, target = self.rng, self.page, self.rng.choice(self.seen)
        roll, lines = rng.random(), page.lines
        if roll < 0.7:
            lines = lines[lines[:, BLOCK] == target[BLOCK]]
            if roll < 0.4:
                lines = lines[lines[:, SIZE] == target[SIZE]]
        elif roll > 0.9:
            page = rng.choice(pages)
            lines = page.lines
        source = max(rng.choices(lines, k=2), key=lambda line: line[2] - line[0])
        ink, ascent = page.ink_of(source)
        under, under_ascent = self.page.ink_of(target)
        if not ink.size or not under.size or not 0.4 < source[SIZE] / target[SIZE] < 3:
            return
        size = min(source[SIZE], target[SIZE])
        left, top, right, bottom = target[EDGES].astype(int)
        rows = np.flatnonzero(self.page.pixels[top:bottom, left:right, 3].any(1))
        y = top + rows[0] + under_ascent - ascent - self.top
        y += round(rng.choice([0, 0, 0, 0.25, 0.25, 0.6, 0.6, 1.2]) * rng.uniform(-size, size))
        start, end = max(target[0] - self.left, 0), min(target[2] - self.left, self.width)
        if page is self.page and (source == target).all():
            x = target[0] - self.left + rng.choice([-1, 1]) * rng.uniform(0.25, 3) * size
        else:
            ink = self._some_words(ink, source[SIZE])
            shared = rng.uniform(-0.5, 7) * size
            x = rng.choice(
                [
                    end - shared,
                    start + shared - ink.shape[1],
                    start,
                    rng.uniform(start, end) - ink.shape[1] / 2,
                ]
            )
        if rng.random() < 0.05:
            turned = Image.fromarray(ink).rotate(rng.uniform(-45, 45), Image.BICUBIC, expand=True)
            y -= (turned.height - len(ink)) // 2
            ink = np.asarray(turned)
        self._paint(ink, int(x), int(y), source, target)

    def _some_words(self, ink: np.ndarray, size: float) -> np.ndarray:
        gaps = np.flatnonzero(ink.max(0) < 40)
        if len(gaps) < 2 or self.rng.random() < 0.4:
            return ink
        start = self.rng.choice([0, self.rng.choice(gaps)])
        ends = gaps[gaps > start + self.rng.uniform(2, 7) * size]
        return ink[:, start : ends[0]] if len(ends) else ink

    def _paint(
        self, ink: np.ndarray, x: int, y: int, source: np.ndarray, target: np.ndarray
    ) -> None:
        rng = self.rng
        ink = ink[max(0, -y) : max(0, self.height - y), max(0, -x) : max(0, self.width - x)]
        x, y = max(0, x), max(0, y)
        area = np.s_[y : y + ink.shape[0], x : x + ink.shape[1]]
        below, picture = self.ink[area], self.picture[area]
        bare = picture[below < 8][::7]
        if not len(bare):
            return
        paper = commonest(bare).astype(np.float32)
        vivid = np.array([rng.randint(0, 255) for _ in range(3)])
        muted = paper + (target[COLOUR] - paper) * rng.uniform(0.4, 0.8)
        colour = rng.choice([target[COLOUR]] * 4 + [source[COLOUR]] * 3 + [muted, muted, vivid])
        if contrast(colour, paper) < 70:
            colour = target[COLOUR]
        if rng.random() < 0.06:  # a watermark
            full = contrast(colour, paper) + FAINT
            colour = paper + (colour - paper) * rng.uniform(6, FAINT) / full
        if rng.random() < 0.08:  # on a solid ground of its own, which hides what it covers
            picture[:], below[:], self.hits[area] = paper, 0, 0
        strength = contrast(colour, paper)
        if strength > FAINT:
            self._label(
                area,
                ink,
                min(source[SIZE], target[SIZE]),
                min(strength, contrast(target[COLOUR], paper)),
            )
        cover = ink / np.float32(255)
        if strength <= FAINT or rng.random() < 0.4:
            cover *= 1 - below / np.float32(255)
        picture[:] = picture + (colour.astype(np.float32) - picture) * cover[..., None] + 0.5
        if strength > FAINT:
            np.maximum(below, ink, out=below)
            self.sizes[area][self.sizes[area] == 0] = min(255, source[SIZE])

    def _label(
        self, area: tuple[slice, slice], ink: np.ndarray, size: float, strength: float
    ) -> None:
        shared = body(self.ink[area], size) & body(ink, size)
        reach = round(0.7 * size)
        depth = window_sums(shared.sum(0), reach) / ((2 * reach + 1) * size)
        self.doubts[area][shared & (depth > GRAZE)] = 255
        if strength > PLAIN and SMALL <= size / self.scale <= LARGE:
            self.hits[area][shared & (depth > COLLIDE)] = 255


def commonest(colours: np.ndarray) -> np.ndarray:
    return np.sort(colours, 0)[len(colours) // 2]


def contrast(colour: np.ndarray, paper: np.ndarray) -> float:
    difference = colour - paper
    return float(max(abs(difference @ [0.3, 0.59, 0.11]), 0.4 * abs(difference).max()))
