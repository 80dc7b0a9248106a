"""Printing for people and for programs."""

from __future__ import annotations

import os
import sys

from donegate import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

# Prompts and outputs must not drive the terminal: control characters are shown, not sent.
_VISIBLE = {
    code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"
}
_COLOURS = {
    **dict.fromkeys(("verified", "pass"), 32),
    **dict.fromkeys(("review", "off"), 33),
    **dict.fromkeys(("unverified", "broken", "fail"), 31),
}


def _inert(text: str) -> str:
    encoding = sys.stdout.encoding
    return text.translate(_VISIBLE).encode(encoding, "backslashreplace").decode(encoding)


def text(lines: str) -> None:
    print(_inert(lines))


def result(word: str, rest: str) -> None:
    """Text that starts with an outcome, which a terminal shows in its colour."""
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM", "dumb") == "dumb"
    if sys.stdout.isatty() and not plain and word in _COLOURS:
        word = f"\x1b[1;{_COLOURS[word]}m{word}\x1b[0m"
    print(word + _inert(rest))


def error(lines: str) -> None:
    print(_inert(lines), file=sys.stderr)


def json(value: object) -> None:
    """One line."""
    print(fastjson.dumps(value))


def receipt(line: str, as_json: bool) -> None:
    print(fastjson.dumps({"receipt": line}) if as_json else line)


def progress(doing: str) -> AbstractContextManager[object]:
    """A spinner for as long as the `with` block runs, on a terminal only."""
    if not sys.stderr.isatty():
        from contextlib import nullcontext

        return nullcontext()
    from rich.console import Console
    from rich.text import Text

    return Console(stderr=True).status(Text(_inert(doing)))
