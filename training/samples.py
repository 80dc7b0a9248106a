"""Training patches: cut from rendered pages, with other lines of text laid over or beside theirs.

Both layers' ink is known, so the labels are exact and the supply has no end.
"""

from __future__ import annotations

import io
import random
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

HEIGHT, WIDTH, CELL = 64, 128, 8
UNSURE = -1.0  # a label that the loss leaves out
# Overlap depth is the height that two texts share, in ems. Touching descenders stay under GRAZE.
GRAZE, COLLIDE = 0.06, 0.21
FAINT, PLAIN = 24, 48  # contrast, of 255: a watermark, and text that is meant to be read
TINY, SMALL, LARGE = 6.3, 8.5, 34  # font sizes: never legible, surely legible, left to a half scale


class Page:
    def __init__(self, file: Path) -> None:
        self.pixels = np.asarray(np.load(file, mmap_mode="r"))
        self.lines = np.loadtxt(file.with_suffix(".lines"), np.float32, ndmin=2)
        self.size = float(np.median(self.lines[:, 4]))
        # Heavy lines, such as bold headings and CJK, look most like overlaps: they come up more.
        boxes = self.lines[:, :4].astype(int)
        inks = np.array([self.pixels[t:b:2, x:r:2, 3].sum() for x, t, r, b in boxes], float)
        density = inks / (boxes[:, 2:] - boxes[:, :2]).prod(1)
        self.odds = np.cumsum(inks**0.6 * density).tolist()

    def ink_of(self, line: np.ndarray) -> tuple[np.ndarray, int]:
        """The line's ink without its empty rows, and how far above the baseline that starts."""
        left, top, right, bottom = line[:4].astype(int)
        trim = max(0, int((bottom - top - 1.2 * line[4]) / 2))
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
            left, top, right, bottom = rng.choices(page.lines, cum_weights=page.odds)[0][:4]
            x, y = rng.uniform(left, right), (top + bottom) / 2
        self.left = int(np.clip(x - rng.uniform(0.2, 0.8) * self.width, 0, side - self.width))
        self.top = int(np.clip(y - rng.uniform(0.2, 0.8) * self.height, 0, side - self.height))
        cut = page.pixels[self.top : self.top + self.height, self.left : self.left + self.width]
        self.picture, self.ink = cut[..., :3].copy(), cut[..., 3].copy()
        self.hits, self.doubts, self.sizes = np.zeros((3, self.height, self.width), np.uint8)
        boxes = page.lines[:, :4] - [self.left, self.top] * 2
        boxes = boxes.clip(0, [self.width, self.height] * 2).astype(int)
        self.seen = []
        for index in np.flatnonzero((boxes[:, 2:] > boxes[:, :2]).all(1)):
            left, top, right, bottom = boxes[index]
            line = page.lines[index]
            self.sizes[top:bottom, left:right] = min(255, line[4])
            if right - left > line[4] and bottom - top > 0.8 * line[4]:
                self.seen.append(line)

    def isolate(self) -> None:
        """Clear all but one line's row: real pages are sparser than the rendered ones."""
        line = max(self.rng.choices(self.seen, k=2), key=lambda line: line[4])
        top, bottom = (max(0, int(edge) - self.top) for edge in line[1:4:2])
        paper = commonest(self.picture[top:bottom].reshape(-1, 3)[::7])
        for rows in (np.s_[:top], np.s_[bottom:]):
            self.picture[rows], self.ink[rows], self.sizes[rows] = paper, 0, 0
        self.seen = [line]

    def add_shadow(self) -> None:
        """A hard shadow or an outline, in another colour and close to the strokes."""
        rng = self.rng
        step = rng.randint(1, max(1, round(min(line[4] for line in self.seen) / 10)))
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
            lines = lines[lines[:, 5] == target[5]]
            if roll < 0.4:
                lines = lines[lines[:, 4] == target[4]]
        elif roll > 0.9:
            page = rng.choice(pages)
            lines = page.lines
        source = max(rng.choices(lines, k=2), key=lambda line: line[2] - line[0])
        ink, ascent = page.ink_of(source)
        under, under_ascent = self.page.ink_of(target)
        if not ink.size or not under.size:
            return
        size = min(source[4], target[4])
        rows = np.flatnonzero(
            self.page.pixels[
                int(target[1]) : int(target[3]), int(target[0]) : int(target[2]), 3
            ].any(1)
        )
        y = int(target[1]) + rows[0] + under_ascent - ascent - self.top
        y += round(rng.choice([0, 0, 0, 0.25, 0.25, 0.6, 0.6, 1.2]) * rng.uniform(-size, size))
        start, end = max(target[0] - self.left, 0), min(target[2] - self.left, self.width)
        if page is self.page and (source == target).all():
            ink = self.page.ink_of(target)[0]
            x = target[0] - self.left + rng.choice([-1, 1]) * rng.uniform(0.25, 3) * size
        else:
            ink = self._some_words(ink, source[4])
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
        muted = paper + (target[6:] - paper) * rng.uniform(0.4, 0.8)
        colour = rng.choice([target[6:]] * 4 + [source[6:]] * 3 + [muted, muted, vivid])
        if contrast(colour, paper) < 70:
            colour = target[6:]
        if rng.random() < 0.1:
            colour = paper + (colour - paper) * rng.uniform(6, FAINT) / (
                contrast(colour, paper) + FAINT
            )
        if rng.random() < 0.08:  # on a solid ground of its own, which hides what it covers
            picture[:], below[:], self.hits[area] = paper, 0, 0
        strength = contrast(colour, paper)
        if strength > FAINT:
            self._label(
                area, ink, min(source[4], target[4]), min(strength, contrast(target[6:], paper))
            )
        cover = ink / np.float32(255)
        if strength <= FAINT or rng.random() < 0.4:
            cover *= 1 - below / np.float32(255)
        picture[:] = picture + (colour.astype(np.float32) - picture) * cover[..., None] + 0.5
        if strength > FAINT:
            np.maximum(below, ink, out=below)
            self.sizes[area][self.sizes[area] == 0] = min(255, source[4])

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


def gradient(rng: random.Random) -> Image.Image:
    stops = rng.randint(1, 4), rng.randint(1, 3)
    corners = Image.frombytes("RGB", stops, rng.randbytes(3 * stops[0] * stops[1]))
    return corners.resize((WIDTH, HEIGHT), Image.BICUBIC)


def spoil(rng: random.Random, image: Image.Image) -> tuple[Image.Image, float]:
    """Blur, pixelate, wash out or drown it. Also gives the smallest font that may stay legible."""
    roll, strength = rng.random(), 2 ** rng.uniform(0, 2.2)
    if roll < 0.3:
        return image.filter(ImageFilter.GaussianBlur(1.6 * strength)), 22 * strength
    if roll < 0.65:
        small = image.resize(
            (round(WIDTH / 3 / strength), round(HEIGHT / 3 / strength)),
            rng.choice([Image.BOX, Image.BILINEAR, Image.NEAREST]),
        )
        return small.resize(
            image.size, rng.choice([Image.NEAREST, Image.NEAREST, Image.BICUBIC])
        ), 22 * strength
    if roll < 0.75:
        return gradient(rng), 1000
    if roll < 0.9:
        veil = rng.choice([(255, 255, 255), (0, 0, 0), image.getpixel((0, 0))])
        return Image.blend(Image.new("RGB", image.size, veil), image, rng.uniform(0, 0.12)), 1000
    mode = rng.choice(["L", "RGB"])
    noise = Image.frombytes(mode, image.size, rng.randbytes(WIDTH * HEIGHT * len(mode)))
    return Image.blend(image, noise.convert("RGB"), rng.uniform(0.75, 1)), 1000


def vary(rng: random.Random, image: Image.Image) -> Image.Image:
    """What screens, themes and file formats do to a picture that stays legible."""
    if rng.random() < 0.3:
        image = Image.merge("RGB", rng.sample(image.split(), 3))
    if rng.random() < 0.1:  # the coloured fringes of subpixel smoothing
        pixels = np.asarray(image, np.uint16).copy()
        pixels[:, 1:, 0] = (2 * pixels[:, 1:, 0] + pixels[:, :-1, 0]) // 3
        pixels[:, :-1, 2] = (2 * pixels[:, :-1, 2] + pixels[:, 1:, 2]) // 3
        image = Image.fromarray(pixels.astype(np.uint8))
    if rng.random() < 0.06:
        image = Image.blend(image, gradient(rng), rng.uniform(0.1, 0.45))
    if rng.random() < 0.04:  # behind a dialog's scrim
        image = Image.blend(Image.new("RGB", image.size), image, rng.uniform(0.45, 0.8))
    roll = rng.random()
    if roll < 0.2:
        method = Image.Quantize.FASTOCTREE
        return image.quantize(rng.choice([16, 32, 64, 128]), method).convert("RGB")
    if roll < 0.36:
        file = io.BytesIO()
        image.save(file, "JPEG" if roll < 0.33 else "WEBP", quality=rng.randint(45, 92), method=0)
        return Image.open(file).convert("RGB")
    return image


def cells(layer: Image.Image) -> np.ndarray:
    return np.asarray(layer.resize((WIDTH // CELL, HEIGHT // CELL), Image.BOX))


def sample(rng: random.Random, pages: list[Page]) -> tuple[np.ndarray, np.ndarray]:
    """A patch, and four labels for each cell: overlap, legible, text at all, and font size."""
    page = rng.choice(pages)
    if page.size < 21:
        scale = rng.choices([1, rng.uniform(1.05, 1.6), 2, rng.uniform(2.3, 4)], [82, 4, 10, 4])[0]
    else:
        scale = rng.choices([1, 2, 4], [44, 52, 4])[0]
    patch = Patch(rng, page, scale)
    spoilt = rng.random() < 0.07
    if patch.seen and not spoilt:
        if rng.random() < 0.3:
            patch.isolate()
        if rng.random() < 0.025:
            patch.add_shadow()
        for _ in range(rng.choice([0, 0, 0, 1, 1, 1, 1, 2, 3])):
            patch.add_text(pages)
    layers = [
        Image.fromarray(layer)
        for layer in (patch.picture, patch.ink, patch.hits, patch.doubts, patch.sizes)
    ]
    if rng.random() < 0.03:
        angle, paper = rng.choice([-45, 45, rng.uniform(-60, 60)]), layers[0].getpixel((0, 0))
        layers[1:] = [layer.rotate(angle) for layer in layers[1:]]
        layers[0] = layers[0].rotate(angle, Image.BICUBIC, fillcolor=paper)
    image = layers[0]
    if scale != 1:
        image = image.resize(
            (WIDTH, HEIGHT),
            Image.BOX if scale in (2, 4) else rng.choice([Image.BILINEAR, Image.LANCZOS]),
        )
    ink, hits, doubts = map(cells, layers[1:4])
    sizes = np.asarray(layers[4].resize(ink.shape[::-1], Image.NEAREST)) / scale
    smallest = 0.0
    if spoilt:
        image, smallest = spoil(rng, image)

    near = np.pad(doubts > 0, 1)
    near = near[:-2] | near[1:-1] | near[2:]
    near = near[:, :-2] | near[:, 1:-1] | near[:, 2:]
    overlap = np.where(near, UNSURE, 0)
    overlap[1:-1, 1:-1][hits[1:-1, 1:-1] > 38] = 1  # at the rim, too little of it may be in view
    text = np.where((ink > 14) & (sizes > 0), 1, np.where(ink > 0, UNSURE, 0))
    legible = np.where(
        sizes < max(TINY, smallest), 0, np.where((sizes < SMALL) | spoilt, UNSURE, text)
    )
    legible[(sizes == 0) & (ink > 0) & (not spoilt)] = UNSURE
    if smallest > 100:
        text[ink > 0] = UNSURE
    size = np.log2(np.maximum(sizes, 1))
    return np.asarray(vary(rng, image)), np.stack([overlap, legible, text, size], dtype=np.float32)
