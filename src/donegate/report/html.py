"""A report as one HTML file that loads nothing else."""

from __future__ import annotations

import base64
import hashlib
import os
import time
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from donegate import state
from donegate.ledger import facts, fold
from donegate.ledger.entry import Entry
from donegate.ledger.facts import Row
from donegate.ledger.fates import FATES
from donegate.report import charts, figures, wording
from donegate.report.scope import Source

CROPS_LIMIT = 12 * 2**20  # bytes of images in a page
TEXT_LIMIT = 6000  # characters of one prompt or output
DECISIONS_LIMIT = 12  # of one request
_PNG = b"\x89PNG\r\n\x1a\n"
_REQUEST_COLUMNS = "request, repository, started, client, branch, outcome, unconfirmed, summary"


@dataclass(frozen=True)
class Story:
    """One request, down to its outputs."""

    row: Row
    prompt: str
    decisions: list[Entry]
    left_out: int


def render(source: Source, found: dict[str, Any], limit: int) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("donegate.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "number": "{:,}".format,
        "clock": lambda seconds: time.strftime("%H:%M:%S", time.localtime(seconds)),
        "anchor": lambda request: f"r-{state.digest(request)}",
        "bounded": _bounded,
        "crop": _Crops().embed,
    }
    templates.globals |= {"wording": wording, "FATES": FATES, "OUTCOMES": figures.OUTCOMES}
    style, script = (
        files("donegate.report").joinpath("templates", name).read_text("utf-8")
        for name in ("page.css", "page.js")
    )
    return templates.get_template("page.html").render(
        figures=found,
        timeline=charts.timeline(found["days"]),
        stories=_stories(source, found, limit),
        made=time.time(),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _stories(source: Source, found: dict[str, Any], limit: int) -> list[Story]:
    """The latest judged requests, and any older one that a listed catch or flag belongs to."""
    latest = f"AND outcome NOT IN ('', 'skipped') {figures.NEWEST_FIRST} LIMIT {limit:d}"
    wanted = {
        row["request"]
        for rows in (
            source.select("request", "requests", latest),
            found["latest_catches"],
            found["latest_flags"],
        )
        for row in rows
    }
    if not wanted:
        return []
    among = f"WHERE request IN ({', '.join('?' * len(wanted))})"
    entries: dict[str, list[Entry]] = {request: [] for request in wanted}
    for request, body in source.query(f"SELECT request, body FROM entries {among}", [*wanted]):
        entries[request].append(fold.parse(body))
    sql = f"SELECT {_REQUEST_COLUMNS} FROM requests {among} {figures.NEWEST_FIRST}"
    names = _REQUEST_COLUMNS.split(", ")
    rows = [dict(zip(names, row, strict=True)) for row in source.query(sql, [*wanted])]
    return [_story(row, facts.in_order(entries[row["request"]])) for row in rows]


def _story(row: Row, entries: list[Entry]) -> Story:
    decisions = [entry for entry in entries if entry.decision != "started"] or entries
    shown = decisions[-DECISIONS_LIMIT:]
    return Story(row, facts.prompt(entries), shown, len(decisions) - len(shown))


def _bounded(text: str) -> str:
    extra = len(text) - TEXT_LIMIT
    return f"{text[:TEXT_LIMIT]}\n… {extra:,} more characters" if extra > 0 else text


class _Crops:
    def __init__(self) -> None:
        self._room = CROPS_LIMIT

    def embed(self, file: str) -> str:
        """A data URL, only for a PNG in the state folder and while the page has room."""
        try:
            inside = os.path.realpath(file).startswith(os.path.realpath(state.home()) + os.sep)
            data = state.read(file) if inside and os.path.getsize(file) <= self._room else b""
        except (OSError, ValueError):
            return ""
        if not data.startswith(_PNG):
            return ""
        self._room -= len(data)
        return f"data:image/png;base64,{base64.b64encode(data).decode()}"
