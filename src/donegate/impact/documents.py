"""One file's text, and the mentions of a name in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import TYPE_CHECKING

from donegate import syntax
from donegate.impact import calls, files, mentions, roles
from donegate.impact.mentions import Mention
from donegate.impact.recent import Recent

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

LINE_LIMIT = 2000  # characters; a longer line was written by a program
MENTION_LIMIT = 200  # of one name in one file
_PARSED_HELD = 100_000  # characters; a syntax tree takes fifty times the memory of its text

_COMMENT = re.compile(r"^\s*(#(?![\w\[-]+\s*[{,])|//|/\*|\*\s|<!--|;|(?i:rem)\s)|\s#\s")
_SQL_COMMENT = re.compile(r"--|^\s*(/\*|\*\s|//)")
_TEMPLATE_COMMENTS = (
    ("<!--", "-->"),
    ("{#", "#}"),
    ("{{!", "}}"),
    ("{{/*", "*/"),
    ("{% comment", "endcomment"),
)
_TEMPLATE_CODE = (
    ("{", "}"),
    ("<", ">"),
    ("<%", "%>"),
    ("<script", "</script"),
    ("<style", "</style"),
)
_DESCRIPTION = re.compile(r"""^[\s-]*["']?(description|summary|title|help|label)["']?\s*[:=]""")


_trees: Recent[tuple[str, str], Tree | None] = Recent(_PARSED_HELD)


class Document:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self.kind = path, text, files.kind(path)

    @cached_property
    def lines(self) -> list[str]:
        """Split as git and tree-sitter count them: at line feeds only."""
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    @property
    def tree(self) -> Tree | None:
        tree = _trees.get((self.path, self.text))
        if tree is None and self.kind == "source":
            _trees.make_room(len(self.text))
            tree = syntax.parse(self.path, self.text)
            _trees.keep((self.path, self.text), tree, len(self.text))
        return tree

    def offsets(self, name: str) -> Iterator[int]:
        """Where the name stands whole."""
        at = self.text.find(name)
        while at >= 0:
            end = at + len(name)
            if not (
                _joins(name[0], self.text[at - 1 : at])
                or _joins(name[-1], self.text[end : end + 1])
            ):
                yield at
            at = self.text.find(name, end)

    def count(self, name: str) -> int:
        return sum(1 for _ in self.offsets(name))

    def mentions(self, name: str) -> list[Mention]:
        found = (self._mention(name, at) for at in islice(self.offsets(name), MENTION_LIMIT))
        return [mention for mention in found if mention]

    def mentions_on(self, line: int, name: str) -> list[Mention]:
        columns = Document(self.path, self.lines[line - 1]).offsets(name)
        found = (self._mention(name, self._starts[line - 1] + column) for column in columns)
        return [mention for mention in found if mention and mention.role != mentions.COMMENT]

    def node(self, line: int, column: int, length: int = 1) -> Node | None:
        if (tree := self.tree) is None:
            return None
        row = self.lines[line - 1]
        start, end = (len(row[:at].encode(errors="replace")) for at in (column, column + length))
        return tree.root_node.descendant_for_point_range((line - 1, start), (line - 1, end))

    def node_of(self, mention: Mention) -> Node | None:
        return self.node(mention.line, len(mention.before), len(mention.name))

    def statement(self, mention: Mention) -> str:
        """The string or the SQL statement around a mention."""
        if self.kind == "source":
            return mention.string
        at = self._starts[mention.line - 1] + len(mention.before)
        head, tail = self.text[max(at - 4000, 0) : at], self.text[at : at + 4000]
        return head.rpartition(";")[2] + tail.partition(";")[0]

    def _mention(self, name: str, at: int) -> Mention | None:
        number = bisect_right(self._starts, at)
        line, column = self.lines[number - 1], at - self._starts[number - 1]
        if len(line) > LINE_LIMIT:
            return None
        after = line[column + len(name) :].rstrip("\r")
        mention = Mention(self.path, number, line[:column], name, after)
        if node := self.node_of(mention):
            if not node.is_named:
                return None  # a keyword
            roles.classify(mention, node)
            mention.arguments = calls.arguments_after(node)
        elif self._is_for_people(mention, at):
            mention.role = mentions.COMMENT
        return mention

    def _is_for_people(self, mention: Mention, at: int) -> bool:
        if self.kind == "template":
            head = self.text[max(at - 20_000, 0) : at]
            if _is_open(head, _TEMPLATE_COMMENTS) or mention.before.lstrip().startswith("//"):
                return True
            markup = "</" in self.text or self.path.endswith((".html", ".htm"))
            return markup and not _is_open(head, _TEMPLATE_CODE)
        if self.kind == "sql":
            return bool(_SQL_COMMENT.search(mention.before))
        return self.kind == "prose" or bool(
            _COMMENT.search(mention.before)
            or (self.kind == "config" and _DESCRIPTION.match(mention.before))
        )


def _joins(edge: str, neighbour: str) -> bool:
    return (edge.isalnum() or edge in "_-") and (neighbour.isalnum() or neighbour == "_")


def _is_open(head: str, brackets: tuple[tuple[str, str], ...]) -> bool:
    return any(head.rfind(opening) > head.rfind(closing) for opening, closing in brackets)
