"""Printing for people and for programs."""

from __future__ import annotations

import sys

from donegate import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

# Prompts and outputs must not drive the terminal: control characters are shown, not sent.
_VISIBLE = {
    code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"
}


def _inert(text: str) -> str:
    encoding = sys.stdout.encoding
    return text.translate(_VISIBLE).encode(encoding, "backslashreplace").decode(encoding)


def text(lines: str) -> None:
    print(_inert(lines))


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
