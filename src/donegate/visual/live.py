"""Scans a live page: geometry proposes pairs of lines, and pixels confirm that both are there."""

from __future__ import annotations

import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib import resources
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from PIL import Image

from donegate import state
from donegate.errors import GateError
from donegate.visual import findings, images, ink
from donegate.visual.findings import Box, Overlap, Scan, Spot

if TYPE_CHECKING:
    from playwright.sync_api import Page

_SMALLEST_LEGIBLE = 6  # pixels
_NO_GROUP = -1
# Entrances and cross-fades are seen at their end. Longer animations stand still for the scan.
_FINISH_ANIMATIONS = """() => document.getAnimations().forEach(animation => {
  const left = animation.effect?.getComputedTiming().endTime - animation.currentTime;
  if (animation.playState === 'running' && animation.playbackRate && left < 2000)
    animation.finish();
})"""
_PIXELS = """() => devicePixelRatio ** 2 * document.documentElement.scrollWidth
  * document.documentElement.scrollHeight"""


@dataclass(frozen=True, eq=False)
class _Line:
    box: Box
    size: float
    group: int
    characters: float
    text: str
    whole: str  # the text that it is a line of, which a new line break leaves the same


def scan(page: Page, *, full_page: bool = False) -> Scan:
    if full_page and page.evaluate(_PIXELS) > images.MOST_PIXELS:
        raise GateError(f"the whole page {images.TOO_LARGE}; scan its viewport")

    def shoot() -> Image.Image:
        return Image.open(io.BytesIO(page.screenshot(full_page=full_page))).convert("RGB")

    def shoot_group(group: int) -> Image.Image:
        texts.evaluate("(texts, group) => texts.show(group)", group)
        return shoot()

    page.evaluate(_FINISH_ANIMATIONS)
    script = resources.files(__package__).joinpath("texts.js").read_text("utf-8")
    texts = page.evaluate_handle(script, full_page)
    try:
        layout = json.loads(texts.evaluate("texts => texts.layout"))
        image = shoot()
        ratio = image.width / layout["width"]
        lines = [_line(entry, image, ratio) for entry in layout["lines"]]
        no_text = shoot_group(_NO_GROUP) if lines else image
        pairs = [(lines[one], lines[other]) for one, other in layout["pairs"]]
        spots = list(_confirm(pairs, no_text, shoot_group))
    finally:
        texts.evaluate("texts => texts.restore()")
        texts.dispose()

    flags = [_describe(page.url, group) for group in findings.group(spots)]
    characters = _count_painted(lines, image, no_text)
    # Text in a canvas or a sealed frame, or a page that is one picture, has only its pixels.
    pictures = [_box(edges, image, ratio) for edges in layout["pictures"]]
    if characters < findings.ENOUGH_CHARACTERS:
        pictures = [Box(0, 0, *image.size)]
    for picture in pictures:
        found = _scan_picture(no_text, picture)
        flags += found.flags
        characters += found.characters * found.legible
    return Scan(flags, characters, characters >= findings.ENOUGH_CHARACTERS, image)


def _box(edges: list[float], image: Image.Image, ratio: float) -> Box:
    return Box.between(*(edge * ratio for edge in edges)).within(Box(0, 0, *image.size))


def _line(entry: dict[str, Any], image: Image.Image, ratio: float) -> _Line:
    text, whole = (" ".join(entry[key].split()) for key in ("text", "whole"))
    box = _box(entry["edges"], image, ratio)
    return _Line(box, entry["size"] * ratio, entry["group"], entry["characters"], text, whole)


def _count_painted(lines: list[_Line], image: Image.Image, no_text: Image.Image) -> int:
    """Legible characters, counted no further than a verdict needs."""
    characters = 0.0
    for line in lines:
        if characters >= findings.ENOUGH_CHARACTERS:
            break
        if line.size >= _SMALLEST_LEGIBLE and not line.box.is_empty:
            columns = ink.painted(image, no_text, line.box, line.size).any(0).sum()
            characters += min(line.characters, columns / (0.2 * line.size))
    return round(characters)


def _confirm(
    pairs: list[tuple[_Line, _Line]],
    no_text: Image.Image,
    shoot_group: Callable[[int], Image.Image],
) -> Iterator[Spot]:
    wanted: dict[int, list[tuple[_Line, Box]]] = defaultdict(list)
    meetings = [(one, other, one.box.within(other.box)) for one, other in pairs]
    meetings = [meeting for meeting in meetings if not meeting[2].is_empty]
    for one, other, box in meetings:
        wanted[one.group].append((one, box))
        wanted[other.group].append((other, box))
    inks: dict[tuple[_Line, Box], ink.Mask] = {}
    for group, places in wanted.items():
        alone = shoot_group(group)
        inks |= {(line, box): ink.painted(alone, no_text, box, line.size) for line, box in places}

    no_text_later = None
    for one, other, box in meetings:
        first, second, size = inks[one, box], inks[other, box], min(one.size, other.size)
        if not ink.collision(first, second, size) or _is_effect(one, other, first, second):
            continue
        no_text_later = no_text_later or shoot_group(_NO_GROUP)
        steady = ink.steady(no_text, no_text_later, box)
        if hit := ink.collision(first & steady, second & steady, size):
            texts = (one.text, other.text), (one.whole, other.whole)
            yield Spot(hit.moved(box.x, box.y), size, *texts)


def _is_effect(one: _Line, other: _Line, first: ink.Mask, second: ink.Mask) -> bool:
    """Whether this is one text drawn twice in one place, for an outline, shadow or fill."""
    if one is other or abs(one.size - other.size) > 1:  # a crushed line is paired with itself
        return False
    if one.text == other.text and ink.offset(first, second) <= max(1, 0.1 * one.size):
        return True
    return ink.coincide(first, second)


def _describe(url: str, spots: list[Spot]) -> Overlap:
    widest = max(spots, key=lambda spot: spot.box.width)
    one, other = (text if len(text) <= 50 else f"{text[:47]}..." for text in widest.lines)
    more = f" (and {len(spots) - 1} more beside it)" if len(spots) > 1 else ""
    texts = sorted({text for spot in spots for text in spot.texts})
    # A dev server's port, and a query, may differ from run to run.
    fingerprint = state.digest("overlap", urlsplit(url).path, texts)
    box = Box.around(spot.box for spot in spots)
    what = "itself" if one == other else f'"{other}"'
    return Overlap(box, f'"{one}" overlaps {what}{more}', fingerprint)


def _scan_picture(image: Image.Image, box: Box) -> Scan:
    if box.is_empty:
        return Scan([], 0, False, image)
    from donegate.visual import bare  # most pages never need the net

    found = bare.scan(image.crop(box.edges))
    flags = [replace(flag, box=flag.box.moved(box.x, box.y)) for flag in found.flags]
    return replace(found, flags=flags)
