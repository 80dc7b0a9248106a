"""JSON as a person laid it out: values know their lines, and an edit changes only its own text."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from donegate.errors import GateError

Place = Sequence[str | int]  # the keys and indexes that lead to a value

SIZE_LIMIT = 2**20
DEPTH_LIMIT = 100
_BOM = "\ufeff"
_BETWEEN_VALUES = re.compile(r"[\s,:\ufeff]*")
_DECODER = json.JSONDecoder()


class BrokenFileError(GateError):
    def __init__(self, file: Path, line: int, cause: str) -> None:
        super().__init__(f"{file}:{line}: {cause}")
        self.line, self.cause = line, cause


@dataclass
class _Node:
    key: str | int
    start: int  # of the key, in an object
    value_start: int
    end: int = 0
    children: list[_Node] = field(default_factory=list)


class Document:
    """The text of one JSON object. A missing or blank file is an empty object."""

    def __init__(self, text: str, file: Path) -> None:
        self.file = file
        self.text = text if text.strip(_BOM + " \t\r\n") else "{}\n"
        try:
            self._parse()
        except json.JSONDecodeError as error:
            raise BrokenFileError(file, *_explain(error)) from error
        except (RecursionError, ValueError) as error:
            cause = f"it holds a huge number or is nested over {DEPTH_LIMIT} levels deep"
            raise BrokenFileError(file, 1, cause) from error
        if not isinstance(self.value, dict):
            raise BrokenFileError(file, 1, "the file must hold one JSON object, {...}")
        indented = re.search(r"\n([ \t]+)\S", self.text)
        self._indent = indented[1] if indented else "  "
        self._newline = "\r\n" if "\r\n" in self.text else "\n"

    @classmethod
    def read(cls, file: Path) -> Document:
        return cls(read_text(file), file)

    def get(self, *place: str | int) -> Any:
        """The value there, or None."""
        value = self.value
        for step in place:
            if isinstance(value, dict):
                value = value.get(step)
            else:
                value = value[step] if isinstance(value, list) and isinstance(step, int) else None
        return value

    def line(self, place: Place) -> int:
        """The line of the value there, or else of the nearest one around it."""
        return self.text.count("\n", 0, self._trail(place)[-1].start) + 1

    def repeated_keys(self, place: Place) -> list[str]:
        keys = [str(child.key) for child in self._trail(place)[-1].children]
        return [key for key in dict.fromkeys(keys) if keys.count(key) > 1]

    def insert(self, place: Place, values: Sequence[Any], *, first: bool = False) -> None:
        """Add to the list there, making it and the objects around it where they are missing."""
        trail = self._trail(place)
        found, missing = place[: len(trail) - 1], place[len(trail) - 1 :]
        wanted, name = (dict, "an object") if missing else (list, "a list")
        if not isinstance(self.get(*found), wanted):
            raise BrokenFileError(self.file, self.line(found), f"{found[-1]!r} must be {name}")
        if not missing:
            self._add(trail, [("", value) for value in values], first)
            return
        nested: Any = list(values)
        for key in reversed(missing[1:]):
            nested = {key: nested}
        self._add(trail, [(f"{json.dumps(missing[0])}: ", nested)], first=False)

    def remove(self, place: Place) -> None:
        *_, parent, node = self._trail(place)
        index = parent.children.index(node)
        if len(parent.children) == 1:
            self._replace(parent.value_start + 1, parent.end - 1, "")
        elif index:
            self._replace(parent.children[index - 1].end, node.end, "")
        else:
            self._replace(node.start, parent.children[1].start, "")

    def _add(self, trail: list[_Node], items: list[tuple[str, Any]], first: bool) -> None:
        """Lay the items out like their neighbours: each on its own line, or all on one."""
        node = trail[-1]
        model = next((each for each in reversed(trail) if each.children), None)
        inline = model is not None and "\n" not in self._lead(model.children[-1])
        outer = self._margin(node.value_start)
        margin = self._margin(node.children[-1].start) if node.children else outer + self._indent
        gap = " " if inline else self._newline + margin
        indent = None if inline else self._indent
        text = f",{gap}".join(
            (key + json.dumps(value, indent=indent, ensure_ascii=False)).replace("\n", gap)
            for key, value in items
        )
        if not node.children:
            text = text if inline else f"{gap}{text}{self._newline}{outer}"
            self._replace(node.value_start + 1, node.end - 1, text)
        elif first:
            self._replace(node.children[0].start, node.children[0].start, f"{text},{gap}")
        else:
            self._replace(node.children[-1].end, node.children[-1].end, f",{gap}{text}")

    def _lead(self, node: _Node) -> str:
        before = self.text[: node.start]
        return before[len(before.rstrip()) :]

    def _margin(self, offset: int) -> str:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _replace(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]
        self._parse()

    def _trail(self, place: Place) -> list[_Node]:
        """The nodes from the root towards `place`, as far as they exist."""
        trail = [self._root]
        for step in place:
            # Of two equal keys the last counts, as in every client.
            child = next((each for each in reversed(trail[-1].children) if each.key == step), None)
            if child is None:
                break
            trail.append(child)
        return trail

    def _parse(self) -> None:
        self.value: Any = json.loads(self.text.removeprefix(_BOM))
        start = self._skip(0)
        self._root = self._locate(_Node("", start, start), 0)

    def _locate(self, node: _Node, depth: int) -> _Node:
        """Find the extent of a value and of all within it. The text is known to be valid."""
        if depth > DEPTH_LIMIT:
            raise RecursionError
        opening = self.text[node.value_start]
        if opening not in "{[":
            node.end = _DECODER.raw_decode(self.text, node.value_start)[1]
            return node
        at = self._skip(node.value_start + 1)
        while self.text[at] not in "}]":
            key, after = (
                _DECODER.raw_decode(self.text, at) if opening == "{" else (len(node.children), at)
            )
            node.children.append(self._locate(_Node(key, at, self._skip(after)), depth + 1))
            at = self._skip(node.children[-1].end)
        node.end = at + 1
        return node

    def _skip(self, offset: int) -> int:
        between = _BETWEEN_VALUES.match(self.text, offset)
        return between.end() if between else offset


def read_text(file: Path) -> str:
    """The exact text, with its line endings and byte order mark. A missing file is empty."""
    if not file.exists():
        return ""
    if not file.is_file():
        raise BrokenFileError(file, 1, "this is not a regular file")
    if file.stat().st_size > SIZE_LIMIT:
        raise BrokenFileError(file, 1, "the file is over the limit of 1 MiB")
    data = file.read_bytes()
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BrokenFileError(file, line, "not UTF-8 text; save the file as UTF-8") from error


def _explain(error: json.JSONDecodeError) -> tuple[int, str]:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return error.lineno, "not valid JSON: comments are not allowed"
    if before.endswith(",") and rest.startswith(("}", "]")):
        return before.count("\n") + 1, "not valid JSON: the last item takes no comma"
    return error.lineno, f"not valid JSON: {error.msg} (column {error.colno})"
