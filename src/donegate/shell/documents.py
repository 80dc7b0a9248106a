"""Here-documents, which the grammar gets wrong in several ways.

It misses indented substitutions and backticks, ends a body at an indented delimiter, and fails on
`<<EOF;`. So it only finds the operators: each body is cut out here and blanked in what it parses.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from donegate.record import Record
from donegate.shell.model import Part, Script, Word
from donegate.shell.plain import make_word, read_word

_OPENING = re.compile(r"""<<(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])++)""")
_LINE = re.compile(r"(?:[^\\\n]|\\.)*+\n?", re.DOTALL)
_EXPANSION = re.compile(r"\\.|\$\((?!\()|\$\{[^{}`$\n]*+\}|`(?:[^`\\]|\\.)*+`", re.DOTALL)
_NESTING = re.compile(r"""\\.|'[^']*+'|"(?:[^"\\]|\\.)*+"|[()]""", re.DOTALL)


class Document(Record):
    operator: str
    is_literal: bool  # its delimiter is quoted, so nothing in it is expanded
    line_end: int  # of the line that opens it
    start: int
    end: int
    closing_end: int


def cut(text: str, at: int, previous: Document | None) -> Document | None:
    """The document that the operator at `at` opens. One that is never closed runs to the end."""
    if not (opening := _OPENING.match(text, at)):
        return None
    line = _LINE.match(text, opening.end())
    line_end = start = line.end() if line else len(text)
    if previous and previous.line_end == line_end:
        start = min(previous.closing_end + 1, len(text))
    delimiter = read_word(text, opening.start(2), opening.end(2), {}).value
    indent = r"\t*" if opening[1] else ""
    closing = re.compile(rf"^{indent}{re.escape(delimiter)}(?=\)|$)", re.MULTILINE)
    found = closing.search(text, start)
    return Document(
        operator=f"<<{opening[1]}",
        is_literal=delimiter != opening[2],
        line_end=line_end,
        start=start,
        end=found.start() if found else len(text),
        closing_end=found.end() if found else len(text),
    )


def body(text: str, document: Document, parse: Callable[[str], Script]) -> Word:
    """The spans of a substitution in it count within that substitution's own text."""
    start, end = document.start, document.end
    if document.is_literal:
        return make_word(text, start, end, [Part(kind="text", text=text[start:end], quoted=True)])
    holes, at = {}, start
    while found := _EXPANSION.search(text, at, end):
        at = _closing_bracket(text, found.end(), end) if found[0] == "$(" else found.end()
        source = text[found.start() : at]
        if source.startswith("${"):
            holes[found.start()] = Part(kind="variable", text=source)
        elif not source.startswith("\\"):
            script = parse(source[1 + (source[0] == "$") : -1])
            holes[found.start()] = Part(kind="output", text=source, scripts=[script])
    return read_word(text, start, end, holes, document=True)


def _closing_bracket(text: str, at: int, end: int) -> int:
    depth = 1
    for found in _NESTING.finditer(text, at, end):
        depth += (found[0] == "(") - (found[0] == ")")
        if not depth:
            return found.end()
    return end
