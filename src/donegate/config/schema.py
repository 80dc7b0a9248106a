"""What each key of `donegate.toml` takes. Validation and the JSON Schema both come from here."""

from __future__ import annotations

from donegate.config import TABLES, Config
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "Sequence[str]": "array",
}
_SPELLINGS = {"replace_text": "replace", "with_text": "with"}
_CHOICES = {
    "gate.mode": ("block", "observe"),
    "gate.proofs": ("auto", "required", "off"),
    "rule.action": ("deny", "ask", "rewrite"),
}
_FILE_COMMAND = {
    "run": "The command. {file} stands for the edited file.",
    "paths": "The files that it is for. Default: all.",
    "timeout": "Seconds before it is ended.",
}
_HELP = {
    "gate": {
        "mode": "With observe, the gate judges, records and tells, but never blocks.",
        "proofs": "When claims are owed: for short lists and proofs_for, always, or never.",
        "proofs_for": "Changes that the checks cannot see, and so owe claims.",
        "attempts": "Blocks for one agent in one request, before the gate lets go.",
        "ignore": "Changes that need no claim.",
        "deadline": "Seconds for one whole judgment. Run `donegate install` after raising it.",
        "weakening": "Flag tests and checks that were weakened.",
        "impact": "Flag leftover uses of what was removed.",
    },
    "check": {
        "name": "What the check is called in messages.",
        "run": "The command line, run by bash.",
        "cwd": "The folder that it runs in, relative to the root.",
        "paths": "Its inputs, relative to the root, as in .gitignore. Default: everything.",
        "timeout": "Seconds before it is ended and counts as failed.",
        "after": "Checks that must pass before this one starts.",
        "enabled": "Set to false to keep the check without running it.",
        "junit": "A JUnit file that the command writes, relative to cwd.",
        "early": "It has no side effects, so it may start right after an edit.",
        "background": "It is slow, so it does not hold the turn.",
        "affected": "Run only the tests that the change can reach.",
    },
    "app": {
        "start": "The command that serves the app, for proofs that need it.",
        "ready": "A URL that answers once it is up.",
        "cwd": "The folder that it starts in, relative to the root.",
        "timeout": "Seconds to wait for it.",
    },
    "guard": {
        "enabled": "Refuse to show or overwrite secret files.",
        "protect": "Further secret files.",
        "allow": "Files that look secret and are not.",
        "protect_gate": "Ask the person before the gate's config, hooks or state are changed.",
    },
    "rule": {
        "match": "A permission rule, such as Bash(git push --force*).",
        "action": "What happens to a matching call.",
        "reason": "What the agent or the person is told.",
        "replace": "For rewrite: the text to replace.",
        "with": "For rewrite: what takes its place.",
    },
    "formatting": {"enabled": "Format each edited file with the project's own formatter."},
    "format": _FILE_COMMAND,
    "lint": _FILE_COMMAND,
    "context": {
        "enabled": "Tell the agent the branch, date, checks and open requirements at the start.",
        "commands": "Commands whose output is added to that.",
    },
    "alerts": {
        "enabled": "Give notice when the agent waits, or a request ends other than verified.",
        "command": "Run this instead. It gets DONEGATE_TITLE and DONEGATE_MESSAGE.",
    },
    "visual": {"chromium": "The browser's path. Default: found on PATH."},
    "retention": {
        "days": "How long logs, crops and snapshots are kept.",
        "megabytes": "How much room they may take.",
    },
}


class Key(Record):
    field: str
    type: str  # as JSON Schema names it
    default: Any  # None where the key is required
    choices: tuple[str, ...]
    help: str


def keys(table: str) -> dict[str, Key]:
    record = TABLES[table]
    names = {_SPELLINGS.get(field, field): field for field in record.fields}
    return {
        name: Key(
            field=field,
            type=_TYPES[record.__annotations__[field]],
            default=getattr(record, field, None),
            choices=_CHOICES.get(f"{table}.{name}", ()),
            help=_HELP[table][name],
        )
        for name, field in names.items()
    }


def is_repeated(table: str) -> bool:
    """Is it written `[[table]]`?"""
    return not isinstance(getattr(Config, table), Record)


def json_schema() -> dict[str, Any]:
    tables = {
        table: {"type": "array", "items": _table(table)} if is_repeated(table) else _table(table)
        for table in TABLES
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "donegate.toml",
        "type": "object",
        "additionalProperties": False,
        "properties": tables,
    }


def _table(table: str) -> dict[str, Any]:
    return {
        "type": "object",
        "additionalProperties": False,
        "required": [name for name, key in keys(table).items() if key.default is None],
        "properties": {name: _property(key) for name, key in keys(table).items()},
    }


def _property(key: Key) -> dict[str, Any]:
    described: dict[str, Any] = {"type": key.type, "description": key.help}
    if key.type == "array":
        described |= {"type": ["array", "string"], "items": {"type": "string"}}
    if key.type in ("integer", "number"):
        described["exclusiveMinimum"] = 0
    if key.choices:
        described["enum"] = key.choices
    if key.default is not None:
        described["default"] = key.default
    return described
