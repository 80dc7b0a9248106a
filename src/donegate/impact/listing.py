"""The rows that `donegate impact` prints."""

from __future__ import annotations

import math
from typing import TypedDict

from donegate.impact import analysis, files, reach
from donegate.impact.model import Place
from donegate.impact.repository import Repository
from donegate.masking import Masker
from donegate.tree.content import Diff

_TEXT_WIDTH = 160
_LIKELY = 0.4


class Row(TypedDict):
    path: str
    line: int
    name: str
    why: str
    level: str  # broken, likely or possible
    text: str
    changed_in: str
    tests: list[str]


def rows(diff: Diff, limit: int | None = None) -> tuple[list[Row], int]:
    """The first `limit` places by rank, and how many there are in all."""
    repository = Repository(diff, math.inf)
    places = analysis.ranked(analysis.places(repository))
    shown = places[:limit]
    paths = {place.mention.path for place in shown if files.is_live(place.mention.path)}
    tests = reach.tests_for(repository, paths)
    masker = Masker(diff.root, repository.guard)
    return [_row(place, tests.get(place.mention.path, []), masker) for place in shown], len(places)


def _row(place: Place, tests: list[str], masker: Masker) -> Row:
    subject, mention, verdict = place.subject, place.mention, place.verdict
    level = "broken" if verdict.broken else "likely" if verdict.score >= _LIKELY else "possible"
    detail = verdict.detail or ("still uses it" if verdict.broken else "may still use it")
    return Row(
        path=mention.path,
        line=mention.line,
        name=masker.mask(subject.name),
        why=masker.mask(f"{subject.describe()}; this line {detail}"),
        level=level,
        text=masker.mask(mention.text.strip())[:_TEXT_WIDTH],
        changed_in=subject.path,
        tests=tests,
    )
