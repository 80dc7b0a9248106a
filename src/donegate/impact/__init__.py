"""What outside a diff still depends on what the diff changed.

This is the cheap front door of the stop: the rest loads only where something may be gone.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.flags import Flag
    from donegate.tree.content import Diff

PROSE = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".po", ".pot", ".org", ".1", ".man")

_DECLARERS = frozenset(
    "def class function const let var type interface enum func fn struct trait static mod union "  # noqa: SIM905
    "macro_rules self this exports prototype as get set async public private protected readonly "
    "pub crate export TABLE table EXISTS exists".split()
)
_SPACES = bytes(
    code if code > 127 or chr(code).isalnum() or chr(code) in "_$" else 32 for code in range(256)
)


def find_flags(diff: Diff, deadline: float) -> list[Flag]:
    """One flag for each thing that was removed or renamed and is still used."""
    paths = (change.path for change in diff.changes if not change.path.endswith(PROSE))
    if not any(_may_remove_something(diff, path) for path in paths):
        return []
    from donegate.impact import leftovers

    return leftovers.flags(diff, deadline)


def may_declare(line: str, word: str) -> bool:
    """Does the word stand where a definition has its name? This errs towards yes."""
    found = words(line)
    if word not in found:
        return False
    at = found.index(word)
    return at == 0 or found[at - 1] in _DECLARERS or found[0] in ("def", "func", "async")


def words(text: str) -> list[str]:
    return text.encode(errors="replace").translate(_SPACES).decode().split()


def _may_remove_something(diff: Diff, path: str) -> bool:
    old, new = diff.old_text(path) or "", diff.new_text(path)
    if new is None:
        return any(change.path == path and not change.new for change in diff.changes)
    old_lines, new_lines = old.splitlines(), new.splitlines()
    removed, added = set(old_lines).difference(new_lines), set(new_lines).difference(old_lines)
    gained = "\n".join(added)
    if ("migrat" in path.lower() or path.endswith(".sql")) and any(
        verb in gained.lower() for verb in ("rename", "drop", "remove")
    ):
        return True
    if not removed:
        return False
    kept = set(words(gained))
    lost = [(line, word) for line in removed for word in words(line) if word not in kept]
    remaining = set(words(new)) if lost else ()
    return any(
        len(word) > 1
        and not word[0].isdigit()
        and (word not in remaining or may_declare(line, word) or "'" in line or '"' in line)
        and word not in ("return", "if", "assert")
        for line, word in lost
    )
