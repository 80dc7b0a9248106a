"""Shell syntax: one model of a command line, whichever parser read it."""

from __future__ import annotations

from donegate.shell.model import (
    Assignment,
    Command,
    Part,
    Pipeline,
    Redirect,
    Script,
    TooComplexError,
    Word,
    has_option,
)
from donegate.shell.plain import split

__all__ = [
    "Assignment",
    "Command",
    "Part",
    "Pipeline",
    "Redirect",
    "Script",
    "TooComplexError",
    "Word",
    "has_option",
    "only_reads",
    "parse",
]

MAX_CHARACTERS = 4 * 2**20

_last: list[Script] = []  # one hook asks about the same line several times


def parse(text: str) -> Script:
    """Never raises. A line past a limit comes back `broken`, empty, and with `limit` set."""
    for script in _last:
        if script.text == text:
            return script
    try:
        if len(text) > MAX_CHARACTERS:
            raise TooComplexError(f"more than {MAX_CHARACTERS:,} characters")
        if (parsed := split(text)) is None:
            from donegate.shell import grammar

            parsed = grammar.parse(text)
    except TooComplexError as error:
        parsed = Script(text=text, pipelines=[], broken=True, limit=str(error))
    _last[:] = [parsed]
    return parsed


def only_reads(text: str) -> bool:
    """True only if the line surely writes no file."""
    from donegate.shell.reading import script_only_reads

    return script_only_reads(parse(text))
