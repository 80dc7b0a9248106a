"""Reading `donegate.toml`. Every error names the line and the way out."""

from __future__ import annotations

import difflib
import graphlib
import itertools
import math
import re
import tomllib
from collections.abc import Iterable
from typing import Any

from donegate.config import FILE_NAME, TABLES, schema
from donegate.errors import ConfigError

SIZE_LIMIT = 2**20

_EXPECTED = {
    "string": ((str,), "text in quotes"),
    "integer": ((int,), "a whole number above 0"),
    "number": ((int, float), "a number above 0"),
    "boolean": ((bool,), "true or false"),
    "array": ((list,), 'a list of texts, such as ["a", "b"]'),
}
# Misspelt in case, a rule on one of these would never apply.
_TOOLS = ("Bash", "Read", "Edit", "Write", "Grep", "Agent", "WebFetch", "WebSearch")
_PATTERN_KEYS = ("paths", "proofs_for", "ignore", "protect", "allow")


class _InvalidError(Exception):
    def __init__(self, message: str, table: str, key: str = "", number: int = 0) -> None:
        super().__init__(message)
        self.table, self.key, self.number = table, key, number


def tables(data: bytes) -> dict[str, Any]:
    """The file's tables, keyed by field name. Raises ConfigError."""
    if len(data) > SIZE_LIMIT:
        raise ConfigError(f"{FILE_NAME} is larger than the limit of 1 MB")
    try:
        text = data.decode("utf-8-sig")
        document = tomllib.loads(text)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{FILE_NAME}:{line}: not UTF-8 text; save the file as UTF-8") from error
    except RecursionError as error:
        raise ConfigError(f"{FILE_NAME} is nested too deeply") from error
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else len(text.splitlines())
        raise ConfigError(f"{FILE_NAME}:{line}: not valid TOML: {error}") from error
    try:
        found = {name: _table(name, value) for name, value in document.items()}
        _relate(found)
    except _InvalidError as error:
        raise ConfigError(f"{FILE_NAME}:{_line(text, error)}: {error}") from error
    return found


def _table(name: str, value: object) -> object:
    if name not in TABLES:
        homes = [table for table in TABLES if name in schema.keys(table)]
        if homes and not isinstance(value, dict):
            raise _InvalidError(f"`{name}` belongs under {_header(homes[0])}", "", name)
        raise _InvalidError(f"unknown table `{name}`{_nearest(name, TABLES)}", name, name)
    items: list[Any] = value if isinstance(value, list) else [value]
    repeated = schema.is_repeated(name)
    if repeated != isinstance(value, list) or not all(isinstance(item, dict) for item in items):
        raise _InvalidError(f"write `{name}` as {_header(name)}", name, name)
    checked = [_entry(name, item, number) for number, item in enumerate(items)]
    return checked if repeated else checked[0]


def _entry(table: str, item: dict[str, Any], number: int) -> dict[str, Any]:
    keys = schema.keys(table)
    values = {}
    for name, value in item.items():
        if name not in keys:
            message = f"unknown key `{name}` in {_header(table)}{_nearest(name, keys)}"
            raise _InvalidError(message, table, name, number)
        try:
            values[keys[name].field] = _value(name, keys[name], value)
        except ValueError as error:
            raise _InvalidError(f"`{name}` must be {error}", table, name, number) from error
    for name, key in keys.items():
        if key.default is None and not item.get(name, "").strip():
            raise _InvalidError(f"{_header(table)} needs `{name}`", table, "", number)
    return values


def _value(name: str, key: schema.Key, value: Any) -> object:
    if key.type == "array" and isinstance(value, str):
        value = [value]
    types, expected = _EXPECTED[key.type]
    texts = value if isinstance(value, list) else [value] if isinstance(value, str) else []
    if (
        type(value) not in types
        or (type(value) in (int, float) and not 0 < value < math.inf)
        or not all(isinstance(text, str) and "\0" not in text for text in texts)
    ):
        raise ValueError(expected)
    if key.choices and value not in key.choices:
        raise ValueError(" or ".join(f'"{choice}"' for choice in key.choices))
    if name in _PATTERN_KEYS:
        return [each for pattern in value for each in _expand(pattern.strip().replace("\\", "/"))]
    if name == "cwd":
        if re.match(r"[/\\]|\w:", value) or ".." in re.split(r"[/\\]", value):
            raise ValueError("a folder inside the repository, relative to its root")
        return value.replace("\\", "/") or "."
    return value


def _expand(pattern: str) -> list[str]:
    """`*.{ts,tsx}` stands for two patterns. Taken literally it would silently match nothing."""
    pieces = re.split(r"\{([^{}]*,[^{}]*)\}", pattern)
    choices = [piece.split(",") if at % 2 else [piece] for at, piece in enumerate(pieces)]
    if math.prod(map(len, choices)) > 1000:
        raise ValueError("a pattern with at most 1,000 alternatives")
    return ["".join(chosen) for chosen in itertools.product(*choices)]


def _relate(found: dict[str, Any]) -> None:
    """The rules that span several keys."""
    checks = found.get("check", [])
    names = [check["name"] for check in checks]
    for number, check in enumerate(checks):
        if check["name"] in names[:number]:
            raise _InvalidError(f"two checks are named `{check['name']}`", "check", "name", number)
        for earlier in check.get("after", ()):
            if earlier not in names:
                message = f"no check is named `{earlier}`{_nearest(earlier, names)}"
                raise _InvalidError(message, "check", "after", number)
    try:
        graphlib.TopologicalSorter({c["name"]: c.get("after", ()) for c in checks}).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1]
        message = f"checks wait for each other: {' -> '.join(circle)}"
        raise _InvalidError(message, "check", "after", names.index(circle[0])) from error
    for number, rule in enumerate(found.get("rule", [])):
        if not re.fullmatch(r"[\w*.-]+(\(.*\))?", rule["match"].strip(), re.DOTALL):
            message = "`match` must look like Bash(git push*) or Edit(docs/**)"
            raise _InvalidError(message, "rule", "match", number)
        tool = rule["match"].strip().partition("(")[0]
        if meant := next(
            (each for each in _TOOLS if each != tool and each.lower() == tool.lower()), ""
        ):
            raise _InvalidError(
                f"no tool is named `{tool}`; write `{meant}`", "rule", "match", number
            )
        if rule["action"] == "rewrite" and not (rule.get("replace_text") and "with_text" in rule):
            raise _InvalidError("a rewrite needs `replace` and `with`", "rule", "action", number)
    app = found.get("app")
    if app and not (app.get("start") and app.get("ready", "").startswith(("http://", "https://"))):
        raise _InvalidError("[app] needs `start`, and `ready` as an http:// URL", "app", "ready")


def _header(table: str) -> str:
    return f"[[{table}]]" if schema.is_repeated(table) else f"[{table}]"


def _nearest(word: str, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(word.lower(), names, n=1)
    return f"; did you mean `{close[0]}`?" if close else f"; known: {', '.join(names)}"


def _line(text: str, error: _InvalidError) -> int:
    """tomllib keeps no positions, so look for the table's header and then for the key."""
    headers = list(re.finditer(rf"(?m)^[ \t]*\[+[ \t]*{re.escape(error.table)}[ \t]*\]", text))
    at = headers[error.number].start() if error.number < len(headers) else 0
    if error.key and (key := re.compile(rf"(?m)^[ \t]*{re.escape(error.key)}\b").search(text, at)):
        at = key.start()
    return text.count("\n", 0, at) + 1
