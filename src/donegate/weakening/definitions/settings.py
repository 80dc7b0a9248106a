"""What an edit did to the settings of a test runner, a linter or a type checker."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from donegate.runs.testfiles import is_settings
from donegate.tree.content import Diff
from donegate.weakening.definitions import Alteration, Effect, documents
from donegate.weakening.definitions.commands import effect_of_arguments
from donegate.weakening.definitions.documents import Keys

# For each tool, the words in a check that show that it runs.
TOOLS = {
    "pytest": "pytest",
    "coverage": "coverage cov",
    "ruff": "ruff",
    "flake8": "flake8",
    "pylint": "pylint",
    "mypy": "mypy",
    "pyright": "pyright basedpyright",
    "ty": "ty",
    "bandit": "bandit",
    "black": "black",
    "tsconfig": "tsc tsgo vue-tsc svelte-check typecheck",
    "jest": "jest",
    "vitest": "vitest",
    "mocha": "mocha",
    "playwright": "playwright",
    "nyc": "nyc",
    "c8": "c8",
    "eslint": "eslint",
    "biome": "biome",
    "oxlint": "oxlint",
    "prettier": "prettier",
    "golangci": "golangci-lint",
    "staticcheck": "staticcheck",
    "cargo": "cargo",
    "clippy": "clippy",
    "nextest": "nextest",
    "pre-commit": "pre-commit prek",
}
_RUNNERS = ("pytest", "jest", "vitest", "mocha", "playwright", "cargo", "nextest")
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json")
_CARGO = re.compile(
    r"(workspace\.)?lints\.|package\.autotests|features\.default|profile\.(test|dev)|test\.|env\."
    r"|(lib|bin)\.(.*\.)?(test|doctest|harness)$|workspace\.(.*members|exclude)|alias\.|.*(flags|runner)$"
)
_IDLE = re.compile(
    r"(markers|minversion|log-.*|.*cache.*|reporters?|.*timeout|junit.*|\$schema|rev|repo|name|src"
    r"|required-version|target-version|python-version|additional-dependencies|show-.*|pretty|color.*"
    r"|out-?dir|(declaration|source)-?map|verbose|output-format|(un)?fixable|fix|priority)"
)
_LEAVES_OUT = re.compile(r"ignore|exclude|omit|disable|^skip|norecurse|^allow|no-?check|suppress")
_TAKES_IN = re.compile(r"select$|^(include|enable|files|extends|packages|id|source|members)$")
_PICKS_TESTS = re.compile(
    r"test-?(paths|match|regex|name)|python-(files|cl|fu)|roots|^(doc|auto)?tests?$"
)
_STRICT = re.compile(
    r"strict|^(disallow|warn|check|report|recommended)|^no-?(implicit|un|fall|emito)"
)
_FLOOR = re.compile(r"fail-under|threshold")
_BY_PRODUCT = re.compile(
    r"(\*\*/|\./|<rootDir>)?/?\.?(build|dist|out|target|venv|node_modules|coverage|git|tox|next"
    r"|__pycache__|\w+_cache)(/\**)*"
)
_SEVERITY = {"forbid": 3, "deny": 2, "error": 2, "2": 2, "warn": 1, "warning": 1, "1": 1}
_OFF = ("off", "allow", "ignore", "none")

_Settings = dict[tuple[str, str, Keys], set[str]]  # by folder, tool and keys


def compare(diff: Diff, paths: Iterable[str]) -> dict[str, list[Alteration]]:
    """By tool. Settings that only move from one file to another are no alteration."""
    old: _Settings = defaultdict(set)
    new: _Settings = defaultdict(set)
    places = {}
    for path in filter(is_settings, paths):
        for side, text in ((old, diff.old_text(path)), (new, diff.new_text(path))):
            for tool, keys, value in _read(path, text):
                side[setting := (posixpath.dirname(path), tool, keys)].add(value)
                places[setting] = path
    found = defaultdict(list)
    for setting, path in sorted(places.items()):
        _, tool, keys = setting
        is_same = old[setting] == new[setting]
        if not is_same and (effect := _effect(tool, keys, old[setting], new[setting])) is not None:
            what = f"{tool} {'.'.join(keys)}: {_difference(old[setting], new[setting])}"
            found[tool].append(Alteration(path, effect, what, " ".join(sorted(new[setting]))))
    return found


def _read(path: str, text: str | None) -> Iterator[tuple[str, Keys, str]]:
    name = posixpath.basename(path).lower()
    if text is not None and (own := _tool_named(name.lstrip("."))) not in ("", "cargo"):
        yield own, ("file",), name  # even an empty one takes the place of other settings
    for raw, value in sorted(documents.facts(path, text)):
        keys = tuple(key.lower().replace("_", "-") for key in raw)
        if name in _SHARED_FILES:
            keys = keys[1:] if keys[:1] == ("tool",) else keys
            tool = _tool_named(keys[0].removeprefix("tool:")) if keys else ""
            keys = keys if tool and keys[0].removeprefix("tool:") not in TOOLS else keys[1:]
        elif name.startswith("vite."):
            tool = "vitest" if keys[:1] in (("test",), ("resolve",)) else ""
        elif name == "cargo.toml" or ".cargo/" in path:
            tool = "cargo" if _CARGO.match(".".join(keys)) else ""
        else:
            tool = _tool_named(name.lstrip("."))
        if tool and keys:
            yield (
                tool,
                tuple(key for key in keys if key not in (tool, "ini-options", "lint")),
                value,
            )


def _tool_named(name: str) -> str:
    return next((tool for tool in TOOLS if re.match(rf"{tool}(\b|rc|config|ignore)", name)), "")


def _effect(tool: str, keys: Keys, old: set[str], new: set[str]) -> Effect | None:
    last, lost, gained = keys[-1] if keys else "", old - new, new - old
    if _IDLE.fullmatch(last):
        return None
    if last in ("addopts", "args", "rustflags"):
        before, after = (_words(each) for each in (old, new))
        return effect_of_arguments(before, after, runs_tests=tool == "pytest")
    selects_tests = tool in _RUNNERS and not {"coverage", "lints"} & set(keys)
    fewer = Effect.NARROWED if selects_tests else Effect.LOOSENED
    if any(map(_FLOOR.search, keys)):
        return Effect.LOOSENED if _number(new) < _number(old) else None
    if last.startswith("max") and "line" not in last and not selects_tests and old:
        return Effect.LOOSENED if not new or _number(new) > _number(old) else None
    if last == "filterwarnings":
        return Effect.LOOSENED if "error" in lost else Effect.EDITED if gained else None
    if last in ("passwithnotests", "update") or last.startswith("dangerously"):
        return Effect.LOOSENED if "true" in gained else None
    if {"rules", "lints"} & set(keys) or last.startswith("report"):
        is_lower = _severity(new) < _severity(old) or (not old and gained & {*_OFF, "0", "false"})
        return Effect.LOOSENED if is_lower else Effect.EDITED
    if any(map(_LEAVES_OUT.search, keys)) and not _STRICT.search(last) and last != "module":
        is_wider = any(value != "false" and not _BY_PRODUCT.fullmatch(value) for value in gained)
        return fewer if is_wider else None
    if _TAKES_IN.search(last) or (selects_tests and _PICKS_TESTS.search(last)):
        is_covered = all(any(was.startswith(now) or now == "ALL" for now in new) for was in lost)
        if selects_tests:
            return None if old and is_covered else fewer
        return Effect.EDITED if is_covered or gained else fewer
    if _STRICT.search(last) or last == "enabled":
        return Effect.LOOSENED if "true" in lost or "false" in gained else None
    return Effect.EDITED


def _words(values: set[str]) -> list[str]:
    """Sorted, since a list of facts keeps no order. An option keeps the value written beside it."""
    quoted = (re.findall(r"""(?:[^\s'"]|'[^']*'|"[^"]*")+""", value) for value in sorted(values))
    return [word for words in quoted for word in words]


def _number(values: set[str]) -> float:
    return max((float(each) for each in values if re.fullmatch(r"\d+(\.\d+)?", each)), default=0)


def _severity(values: set[str]) -> int:
    return max((_SEVERITY.get(value, 0) for value in values), default=0)


def _difference(old: set[str], new: set[str]) -> str:
    lost, gained = (", ".join(sorted(each))[:100] for each in (old - new, new - old))
    if lost and gained:
        return f"`{lost}` became `{gained}`"
    return f"lost `{lost}`" if lost else f"gained `{gained}`"
