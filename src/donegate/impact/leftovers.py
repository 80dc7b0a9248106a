"""The flags of the stop: one for each thing that is gone and is still used."""

from __future__ import annotations

import posixpath
import time

from donegate import state
from donegate.flags import Flag
from donegate.impact import analysis, model
from donegate.impact.model import Place
from donegate.impact.repository import OutOfTimeError, Repository
from donegate.tree.content import Diff

KIND = "leftover-use"
TIME_LIMIT = 20  # seconds; only a change to thousands of names comes near it
_PLACES_NAMED = 5


def flags(diff: Diff, deadline: float) -> list[Flag]:
    repository = Repository(diff, min(deadline, time.monotonic() + TIME_LIMIT))
    broken = []
    try:
        for place in analysis.places(repository):
            if place.verdict.broken:
                broken.append(place)
    except OutOfTimeError:
        pass  # what was found by then stands
    return [_flag(group) for group in _by_cause(repository, broken)]


def _by_cause(repository: Repository, broken: list[Place]) -> list[list[Place]]:
    """Files that left one folder are one cause with all their names. So are overlapping names."""
    gone = {place.subject.path for place in broken if place.subject.kind == model.FILE}
    homes = {place.subject.path for place in broken}
    gone |= {path for path in homes if not repository.is_on_disk(posixpath.dirname(path))}
    groups: dict[str, list[Place]] = {}
    claimed: dict[tuple[str, int], list[tuple[int, int, str]]] = {}
    order = sorted(broken, key=lambda p: (p.subject.kind != model.FILE, -len(p.subject.name)))
    for place in order:
        subject, mention = place.subject, place.mention
        cause = _folder(repository, subject.path) if subject.path in gone else subject.name
        start, end = len(mention.before), len(mention.before + mention.name)
        spans = claimed.setdefault((mention.path, mention.line), [])
        cause = next((its for left, right, its in spans if left < end and start < right), cause)
        spans.append((start, end, cause))
        groups.setdefault(cause, []).append(place)
    return [groups[cause] for cause in sorted(groups)]


def _folder(repository: Repository, path: str) -> str:
    """Its own, or the outermost one that went with it."""
    folder = posixpath.dirname(path)
    while (above := posixpath.dirname(folder)) and not repository.is_on_disk(above):
        folder = above
    return f"{folder}/"


def _flag(group: list[Place]) -> Flag:
    subject = group[0].subject
    uses = {(place.mention.path, place.mention.line): place.mention.text.strip() for place in group}
    spots = sorted(uses)
    listed = ", ".join(f"{path}:{line}" for path, line in spots[:_PLACES_NAMED])
    if len(spots) > _PLACES_NAMED:
        listed += f" and {len(spots) - _PLACES_NAMED} more"
    others = {place.subject.path for place in group if place.subject.kind == model.FILE}
    what = subject.describe() + (f", with {len(others) - 1} more" if len(others) > 1 else "")
    how = (
        f"the call at {listed} {group[0].verdict.detail}"
        if subject.signatures
        else f"it is still used at {listed}"
    )
    return Flag(
        kind=KIND,
        message=f"{what}, but {how}. `donegate impact` lists each place.",
        # Without line numbers, which any edit above would move.
        fingerprint=state.digest(KIND, subject.name, sorted((p, uses[p, n]) for p, n in spots)),
        path=spots[0][0],
        line=spots[0][1],
    )
