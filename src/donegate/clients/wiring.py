"""What the installer must know of a client, and the list of clients."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from donegate.clients.findings import Finding, Survey
from donegate.clients.jsontext import Document
from donegate.config import Config

# The name after --client, and the module that holds its WIRING.
CLIENTS = {
    "claude": "donegate.clients.claude.wiring",
    "codex": "donegate.clients.codex.wiring",
    "gemini": "donegate.clients.gemini.wiring",
}
DEFAULT_CLIENT = "claude"

Rules = Mapping[tuple[str, ...], Sequence[str]]  # the keys that lead to a list, and its entries


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    scope: str  # "project" is committed; "local" and "user" belong to one machine


@dataclass(frozen=True)
class Hook:
    """One handler, in a matcher group of its own."""

    event: str
    timeout: int  # in the client's unit
    matcher: str = ""
    arguments: str = ""  # after `donegate hook`
    options: Mapping[str, object] = field(default_factory=dict)
    lenient_keys: Sequence[str] = ()  # further keys for the command, under which it always exits 0

    def group(self, program: str) -> dict[str, Any]:
        command = f"{program} hook {self.arguments}".rstrip()
        handler = {"type": "command", "command": command, "timeout": self.timeout, **self.options}
        handler |= dict.fromkeys(self.lenient_keys, f"{command}; exit 0")
        return {**({"matcher": self.matcher} if self.matcher else {}), "hooks": [handler]}


@dataclass(frozen=True)
class Wiring:
    title: str
    project_files: Callable[[Path], Sequence[SettingsFile]]
    user_file: Callable[[], SettingsFile]
    hooks: Callable[[Config], Sequence[Hook]]
    rules: Callable[[Config, SettingsFile], Rules] = lambda _config, _file: {}
    malformed: Callable[[Document], Sequence[Finding]] = lambda _document: ()
    survey: Callable[[Path | None], Survey] = lambda _root: Survey()  # for `doctor`
    skills: str = ""  # the project's folder for them
    hint: str = ""  # what the person must still do


def stop_seconds(config: Config) -> int:
    """A client drops the answer of a hook that times out, so the gate's deadline comes first."""
    return max(600, round(config.gate.deadline) + 60)


def of(client: str) -> Wiring:
    wiring: Wiring = importlib.import_module(CLIENTS[client]).WIRING
    return wiring
