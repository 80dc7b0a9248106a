"""What the net learns from: a patch as a screenshot might show it, and a label for each cell."""

from __future__ import annotations

import io
import random

import numpy as np
from patches import CELL, HEIGHT, SMALL, TINY, WIDTH, Page, Patch
from PIL import Image, ImageFilter

UNSURE = -1.0  # a label that the loss leaves out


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
        return image.quantize(rng.choice([32, 64, 128, 256]), method).convert("RGB")
    if roll < 0.31:
        file = io.BytesIO()
        image.save(file, "JPEG" if roll < 0.29 else "WEBP", quality=rng.randint(60, 92), method=0)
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
    spoilt = rng.random() < 0.05
    if patch.seen and not spoilt:
        if rng.random() < 0.3:
            patch.isolate()
        if rng.random() < 0.025:
            patch.add_shadow()
        for _ in range(rng.choice([0, 0, 0, 0, 1, 1, 1, 1, 2])):
            patch.add_text(pages)
    layers = [
        Image.fromarray(layer)
        for layer in (patch.picture, patch.ink, patch.hits, patch.doubts, patch.sizes)
    ]
    if rng.random() < 0.02:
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
