"""What outside a diff still depends on what the diff changed.

This is the cheap front door of the stop: the rest loads only where something may be gone.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.flags import Flag
    from donegate.tree.content import Change, Diff

PROSE = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".po", ".pot", ".org", ".1", ".man")

_DECLARERS = frozenset(
    "def class function const let var type interface enum func fn struct trait static mod union "
    "macro_rules self this exports prototype as get set async public private protected readonly "
    "pub crate export TABLE table EXISTS exists".split()
)
_STATEMENTS = ("return", "if", "assert", "raise", "pass", "else", "for", "while", "throw")


def _spaces(kept: str) -> bytes:
    """A table that turns all punctuation but `kept` into spaces."""
    marks = "".join(c for c in "!\"#%&'()*+,-./:;<=>?@[\\]^`{|}~" if c not in kept).encode()
    return bytes.maketrans(marks, b" " * len(marks))


_WORDS, _COMPOUNDS = _spaces(""), _spaces("-/")


def find_flags(diff: Diff, deadline: float) -> list[Flag]:
    """One flag for each thing that was removed or renamed and is still used."""
    changes = (change for change in diff.changes if not change.path.endswith(PROSE))
    if not any(may_remove_something(diff, change) for change in changes):
        return []
    from donegate.impact import leftovers

    return leftovers.flags(diff, deadline)


def may_declare(line: str, word: str) -> bool:
    """Does the word stand where a definition has its name? This errs towards yes."""
    found = _split(line)
    if word not in found:
        return False
    at = found.index(word)
    return at == 0 or found[at - 1] in _DECLARERS or found[0] in ("def", "func", "async")


def _split(text: str, table: bytes = _WORDS) -> list[str]:
    return text.encode(errors="replace").translate(table).decode().split()


def may_remove_something(diff: Diff, change: Change) -> bool:
    if not change.new:
        return True
    path = change.path
    old, new = diff.old_text(path) or "", diff.new_text(path) or ""
    old_lines, new_lines = set(old.split("\n")), set(new.split("\n"))
    removed, added = old_lines - new_lines, "\n".join(new_lines - old_lines)
    if ("migrat" in path.lower() or "alembic" in path or path.endswith(".sql")) and any(
        verb in added.lower() for verb in ("rename", "drop", "new_column_name")
    ):
        return True
    return any(_loses_a_word(removed, added, new, table) for table in (_WORDS, _COMPOUNDS))


def _loses_a_word(removed: set[str], added: str, new: str, table: bytes) -> bool:
    """Is one gone from the file, or from a place where it was defined or quoted?"""
    spare: dict[str, int] = {}
    for word in _split(added, table) if removed else ():
        spare[word] = spare.get(word, 0) + 1
    held = [(word, line) for line in removed for word in _split(line, table)]
    for word, _ in held:
        spare[word] = spare.get(word, 0) - 1
    lost = [
        (word, line)
        for word, line in held
        if spare[word] < 0 and word.strip("-/0123456789") and word not in _STATEMENTS
    ]
    remaining = set(_split(new, table)) if lost else ()
    return any(
        word not in remaining or may_declare(line, word) or f"'{word}" in line or f'"{word}' in line
        for word, line in lost
    )
