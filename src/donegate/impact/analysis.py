"""From a diff to the places that still depend on what it changed, the likeliest first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from donegate.impact import calls, dotenv, files, mentions, model, subjects
from donegate.impact.changes import Changes
from donegate.impact.evidence import Evidence, Search
from donegate.impact.judges import members, names, paths, values
from donegate.impact.mentions import Mention, is_distinctive
from donegate.impact.model import UNRELATED, Place, Subject, Verdict
from donegate.impact.repository import Repository

LISTED = 0.03  # the least score that is worth a line
_PROSE_SCORE = 0.06


class _Judge(Protocol):
    def judge(self, mention: Mention) -> Verdict: ...


def places(repository: Repository) -> Iterator[Place]:
    """In no order. Raises OutOfTimeError at the deadline, after those that were found by then."""
    changes = Changes(repository)
    for portion in filter(None, subjects.in_portions(changes)):
        yield from dotenv.places(repository, portion)
        yield from _places_of(portion, Search(repository, changes, portion))
        for subject in portion:
            subject.replaced = []  # a place keeps its subject alive


def _places_of(portion: list[Subject], search: Search) -> Iterator[Place]:
    wanted = [each for each in portion if each.kind != model.WORD or search.is_new(each.successor)]
    # The budget for parsing goes first to the names that can be told apart.
    wanted.sort(key=lambda each: not is_distinctive(each.name))
    for evidence in search.evidence(wanted):
        judge = _judge_of(evidence)
        for mention in evidence.found:
            verdict = _weigh(evidence, mention, judge)
            if verdict.score >= LISTED:
                yield Place(evidence.subject, mention, verdict)


def ranked(found: Iterator[Place]) -> list[Place]:
    """One place a line. Every file shows its best one before any file shows a second."""
    order = sorted(found, key=lambda p: (-_strength(p), p.mention.path, p.mention.line))
    lines: dict[tuple[str, int], Place] = {}
    for place in order:
        lines.setdefault((place.mention.path, place.mention.line), place)
    best: dict[str, Place] = {}
    for place in lines.values():
        best.setdefault(place.mention.path, place)
    return sorted(
        lines.values(),
        key=lambda p: (p.verdict.score <= _PROSE_SCORE, best[p.mention.path] is not p),
    )


def _strength(place: Place) -> float:
    return place.verdict.score + place.verdict.broken


def _judge_of(evidence: Evidence) -> _Judge:
    kind = evidence.subject.kind
    if kind in (model.NAME, model.LOCAL):
        return names.Judge(evidence)
    if kind == model.MEMBER:
        return members.Judge(evidence)
    return paths.Judge(evidence) if kind == model.FILE else values.Judge(evidence)


def _weigh(evidence: Evidence, mention: Mention, judge: _Judge) -> Verdict:
    subject = evidence.subject
    if files.is_changelog(mention.path):
        return UNRELATED
    if mention.role == mentions.COMMENT:
        is_stale = is_distinctive(subject.name) and not subject.signatures
        is_stale = is_stale and not evidence.search.is_added(mention)
        counts = subject.successor or subject.kind not in (model.FILE, model.VALUE, model.KEY)
        return Verdict(_PROSE_SCORE, detail="mentions it") if is_stale and counts else UNRELATED
    verdict = judge.judge(mention)
    if subject.signatures and verdict.score:
        verdict = _as_call(evidence, mention, verdict)
    if evidence.search.is_added(mention) and not verdict.broken:
        return UNRELATED
    if files.is_live(mention.path) or _is_a_later_migration(mention.path, subject):
        return verdict
    return replace(verdict, score=verdict.score * 0.3, broken=False)


def _as_call(evidence: Evidence, mention: Mention, verdict: Verdict) -> Verdict:
    """`verdict` says whether it is the same function. It is still there, so the call decides."""
    if mention.role == mentions.IMPORT:
        return UNRELATED
    if misfit := calls.misfit(evidence.subject, mention):
        detail, passes_what_is_gone = misfit
        return Verdict(0.3 + 0.7 * verdict.score, verdict.broken and passes_what_is_gone, detail)
    was_seen = mention.path in evidence.search.changes
    return Verdict(verdict.score * (0.25 if was_seen else 0.45), detail=verdict.detail or "uses it")


def _is_a_later_migration(path: str, subject: Subject) -> bool:
    """An earlier migration is history, but a later one runs on the schema as it was edited."""
    same_series = path.split("/")[:1] == subject.path.split("/")[:1]
    both = files.is_migration(path) and files.is_migration(subject.path)
    return (
        both
        and same_series
        and subject.kind == model.COLUMN
        and subject.line > 0
        and path > subject.path
    )
