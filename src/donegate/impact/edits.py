"""One changed file, line by line: what went, what came, and what took a name's place."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache, cached_property

from donegate.impact import files, literals
from donegate.impact.documents import LINE_LIMIT, Document

_TOKEN = re.compile(r"[\w$]+|\S")
_ALIGNED_LINES = 3000  # difflib is quadratic at worst; a longer stretch is compared as a set
_PAIRED_LINES = 30


class Edit:
    """Lines are numbered from 1. A file that was moved has another path on each side.

    Data, vendored and generated files are not compared.
    """

    def __init__(self, old: Document, new: Document, is_gone: bool) -> None:
        self.old, self.new = old, new
        self.is_gone = is_gone  # from its old path
        self.mentions_now = cache(new.mentions)
        self.removed: list[int] = []
        self.added: set[int] = set()
        self._pairs: dict[int, int] = {}
        if (
            files.is_live(new.path)
            or files.is_migration(new.path)
            or files.kind(new.path) == "prose"
        ):
            self._align([line.strip() for line in old.lines], [line.strip() for line in new.lines])

    def _align(self, old: list[str], new: list[str]) -> None:
        head = _common(old, new)
        tail = _common(old[head:][::-1], new[head:][::-1])
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        old_only, new_only = Counter(old), Counter(new)
        old_only, new_only = old_only - new_only, new_only - old_only
        if min(len(old), len(new)) > _ALIGNED_LINES:
            hunks = [(range(len(old)), range(len(new)))]
        else:
            opcodes = SequenceMatcher(None, old, new).get_opcodes()
            hunks = [(range(a, b), range(c, d)) for tag, a, b, c, d in opcodes if tag != "equal"]
        for old_range, new_range in hunks:
            gone = [head + at + 1 for at in old_range if old[at] in old_only and old[at]]
            come = [head + at + 1 for at in new_range if new[at] in new_only and new[at]]
            self.removed += gone
            self.added.update(come)
            if len(gone) == len(come):
                self._pairs.update(zip(gone, come, strict=True))
            elif come and max(len(gone), len(come)) <= _PAIRED_LINES:
                self._pairs.update((line, self._most_alike(line, come)) for line in gone)

    def _most_alike(self, line: int, others: list[int]) -> int:
        tokens = set(_TOKEN.findall(self.old.lines[line - 1]))
        return min(others, key=lambda n: len(tokens ^ set(_TOKEN.findall(self.new.lines[n - 1]))))

    @cached_property
    def added_text(self) -> str:
        return "\n".join(self.new.lines[number - 1] for number in sorted(self.added))

    @cached_property
    def lost(self) -> dict[str, list[int]]:
        """The names and literals that stand on fewer lines now, with the lines that had them."""
        gone, come = _holders(self.old, self.removed), _holders(self.new, self.added)
        return {name: lines for name, lines in gone.items() if len(lines) > len(come.get(name, ()))}

    def successor(self, line: int, name: str) -> str:
        """What stands in the name's place on the line that replaced this one, if anything."""
        if line not in self._pairs:
            return ""
        old, new = self.old.lines[line - 1].strip(), self.new.lines[self._pairs[line] - 1].strip()
        at = next(Document(self.old.path, old).offsets(name), None)
        if at is None or len(new) > LINE_LIMIT:
            return ""
        before, after = old[:at], old[at + len(name) :]
        shape = r"[\w$]+" if name.isidentifier() else r"[\w$./:-]+"
        rest = re.escape(after).replace(re.escape(name), r"(?:\1|" + re.escape(name) + ")")
        found = re.fullmatch(rf"{re.escape(before)}([\w$./:-]+?){rest}", new)
        if not found and len(_TOKEN.findall(before)) > 0 and _alike(old, new):
            found = re.search(rf"{re.escape(before[-12:])}({shape}){re.escape(after[:1])}", new)
        return found[1] if found and found[1] != name else ""


def _holders(document: Document, numbers: Iterable[int]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for number in numbers:
        line = document.lines[number - 1]
        for name in literals.candidates(line) if len(line) <= LINE_LIMIT else ():
            found.setdefault(name, []).append(number)
    return found


def _common(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _alike(one: str, other: str) -> bool:
    tokens, others = set(_TOKEN.findall(one)), set(_TOKEN.findall(other))
    return len(tokens & others) >= 0.6 * len(tokens | others)
