"""The reports that the code in `inject/` writes: one file of JSON lines for each runner start.

{"runner": "pytest"}
["/absolute/file", "name", "passed", line, "message"]     once or more for each test
{"incomplete": ""}                                        missing after a crash
"""

from __future__ import annotations

import os

from donegate import fastjson
from donegate.runs.results import FAILED, Case, Results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from donegate.runs.readers.places import Places

MAX_MESSAGES = 5000


def read(file: str, places: Places, clean: Callable[[str], str]) -> Results:
    runner, incomplete, messages = "", None, 0
    cases: dict[str, Case] = {}
    with open(file, encoding="utf-8", errors="replace") as stream:
        for text in stream:
            try:
                entry = fastjson.loads(text)
            except ValueError:
                continue  # the runner was ended as it wrote
            if isinstance(entry, dict):
                runner, incomplete = entry.get("runner", runner), entry.get("incomplete")
                continue
            source, name, status, line, message = entry
            path = places.relative(source) if source else ""
            id_ = f"{path or runner}::{places.portable(name)}" if name else path
            messages += bool(message)
            if messages > MAX_MESSAGES:
                message = message.partition(" ")[0]  # mostly the type of the exception
            if id_ not in cases or cases[id_].status != FAILED:
                cases[id_] = Case(id_, status, path, "", message and clean(message), line)
    if incomplete is None:
        incomplete = f"{runner} stopped early"
    return Results(tests=list(cases.values()), runners=[runner], incomplete=incomplete)


def files(folder: str) -> list[str]:
    """Oldest first."""
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except (FileNotFoundError, NotADirectoryError):
        return []
