"""The numbers behind the page's bar chart. Its drawing is plain HTML, so it reflows."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

MOST_BARS = 62
_FEWEST_BARS = 14  # or a single day would fill the whole width


@dataclass(frozen=True)
class Timeline:
    unit: str
    bars: list[tuple[str, dict[str, int]]]  # the label, and the count of each outcome
    top: int  # of the axis; even, so that its middle has a whole number too


def timeline(days: dict[str, dict[str, int]]) -> Timeline | None:
    """By day, or by the shortest longer unit that keeps the bars wide enough to see."""
    if not days:
        return None
    counts = {date.fromisoformat(day): outcomes for day, outcomes in days.items()}
    span = max((max(counts) - min(counts)).days + 1, _FEWEST_BARS)
    calendar = [max(counts) - timedelta(days=back) for back in reversed(range(span))]
    sizes = {"day": 1, "week": 7, "month": 30}
    unit = next((unit for unit, size in sizes.items() if span <= size * MOST_BARS), "year")
    bars: dict[str, Counter[str]] = {}
    for day in calendar:
        bars.setdefault(_label(day, unit), Counter()).update(counts.get(day, {}))
    tallest = max(bar.total() for bar in bars.values())
    return Timeline(unit, list(bars.items()), _round_up(tallest))


def _label(day: date, unit: str) -> str:
    if unit == "week":
        day -= timedelta(days=day.weekday())
    return day.isoformat()[: {"month": 7, "year": 4}.get(unit)]


def _round_up(count: int) -> int:
    step: int = 2 * 10 ** max(len(str(count)) - 2, 0)
    return -(-count // step) * step
