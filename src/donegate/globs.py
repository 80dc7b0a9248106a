"""Wildcards, without `fnmatch`: it compiles regular expressions, which a hook cannot afford."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence


def name_matches(pattern: str, name: str) -> bool:
    """Match a whole string against `*`, `?` and `[...]`. Here `*` matches a slash too."""
    if "[" in pattern:
        from fnmatch import fnmatchcase

        return fnmatchcase(name, pattern)
    start, star, end = pattern.partition("*")
    if "?" not in pattern and "*" not in end:  # nearly all, and ten times as fast
        is_long_enough = len(name) >= len(start + end)
        return (
            is_long_enough and name.startswith(start) and name.endswith(end)
            if star
            else name == start
        )
    return _matches(pattern, name, "*", lambda wanted, found: wanted in ("?", found))


def path_matches(patterns: Iterable[str], path: str) -> bool:
    """Match a relative, slash-separated path by the rules of `.gitignore`.

    A pattern with no slash matches at any depth, a folder matches all that it holds,
    `!` takes paths out again, and the last matching pattern decides.
    """
    parts = path.split("/")
    matched = False
    for pattern in patterns:
        wanted = not pattern.startswith("!")
        if matched != wanted and _matches(_segments(pattern), parts, "**", name_matches):
            matched = wanted
    return matched


def _segments(pattern: str) -> list[str]:
    body = pattern.removeprefix("!").rstrip("/")
    anywhere = [] if "/" in body else ["**"]
    return [*anywhere, *(part for part in body.split("/") if part not in ("", ".")), "**"]


def _matches(
    pattern: Sequence[str], items: Sequence[str], star: str, same: Callable[[str, str], bool]
) -> bool:
    """Only the last star is ever retried, so no pattern takes exponential time."""
    at = item = 0
    retry_at = retry_item = -1
    while item < len(items):
        if at < len(pattern) and pattern[at] == star:
            at += 1
            retry_at, retry_item = at, item
        elif at < len(pattern) and same(pattern[at], items[item]):
            at += 1
            item += 1
        elif retry_at >= 0:
            retry_item += 1
            at, item = retry_at, retry_item
        else:
            return False
    return all(rest == star for rest in pattern[at:])
