"""The settings of one repository. `parse` reads them; here they are only held and cached."""

from __future__ import annotations

import os

from donegate import state
from donegate.errors import ConfigError
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

FILE_NAME = "donegate.toml"


class Gate(Record):
    mode: str = "block"
    proofs: str = "auto"
    proofs_for: Sequence[str] = ()
    attempts: int = 3
    ignore: Sequence[str] = ("*.md",)
    deadline: float = 540
    weakening: bool = True
    impact: bool = True


class Check(Record):
    name: str
    run: str
    cwd: str = "."
    paths: Sequence[str] = ()
    timeout: float = 300
    after: Sequence[str] = ()
    enabled: bool = True
    junit: str = ""
    early: bool = False
    background: bool = False
    affected: bool = False


class App(Record):
    start: str = ""
    ready: str = ""
    cwd: str = "."
    timeout: float = 60


class Guard(Record):
    enabled: bool = True
    protect: Sequence[str] = ()
    allow: Sequence[str] = ()
    protect_gate: bool = True


class Rule(Record):
    match: str
    action: str
    reason: str = ""
    replace_text: str = ""  # `replace` in the file
    with_text: str = ""  # `with` in the file


class FileCommand(Record):
    """A `[[format]]` or `[[lint]]` entry. `{file}` in `run` stands for the edited file."""

    run: str
    paths: Sequence[str] = ()
    timeout: float = 20


class Formatting(Record):
    enabled: bool = True


class Context(Record):
    enabled: bool = True
    commands: Sequence[str] = ()


class Alerts(Record):
    enabled: bool = True
    command: str = ""


class Visual(Record):
    chromium: str = ""


class Retention(Record):
    days: float = 30
    megabytes: float = 500


class Config(Record):
    gate: Gate = Gate()
    check: Sequence[Check] = ()
    app: App = App()
    guard: Guard = Guard()
    rule: Sequence[Rule] = ()
    formatting: Formatting = Formatting()
    format: Sequence[FileCommand] = ()
    lint: Sequence[FileCommand] = ()
    context: Context = Context()
    alerts: Alerts = Alerts()
    visual: Visual = Visual()
    retention: Retention = Retention()


TABLES: dict[str, type[Record]] = {
    "gate": Gate,
    "check": Check,
    "app": App,
    "guard": Guard,
    "rule": Rule,
    "formatting": Formatting,
    "format": FileCommand,
    "lint": FileCommand,
    "context": Context,
    "alerts": Alerts,
    "visual": Visual,
    "retention": Retention,
}

_parsed: dict[tuple[str, bytes], dict[str, Any]] = {}  # one hook asks several times


def build(tables: dict[str, Any]) -> Config:
    """A config from what `parse.tables` has validated."""
    values: dict[str, Any] = {
        name: [TABLES[name](**item) for item in table]
        if isinstance(table, list)
        else TABLES[name](**table)
        for name, table in tables.items()
    }
    return Config(**values)


def read_tables(root: str) -> dict[str, Any] | None:
    """The validated content of the file on disk, or None if there is none. Raises ConfigError."""
    try:
        with open(os.path.join(root, FILE_NAME), "rb", 0) as stream:
            data = stream.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ConfigError(f"{FILE_NAME} cannot be read: {error.strerror}") from error
    # Importing tomllib costs more than the rest of a tool hook.
    if (root, data) in _parsed:
        return _parsed[root, data]
    cache, key = state.checkout_path(root, "config.json"), state.digest_bytes(data)
    cached: dict[str, dict[str, Any]] = state.load(cache)
    if key not in cached:
        from donegate.config import parse

        cached = {key: parse.tables(data)}
        try:
            state.save(cache, cached)
        except OSError:
            pass
    return _parsed.setdefault((root, data), cached[key])


def load(root: str) -> Config:
    """The config on disk, or the defaults if there is none. Raises ConfigError."""
    return build(read_tables(root) or {})


def load_or_default(root: str | None) -> Config:
    """For guardrails, which must work beside a broken file. The stop reports the fault."""
    try:
        return load(root) if root else Config()
    except ConfigError:
        return Config()
