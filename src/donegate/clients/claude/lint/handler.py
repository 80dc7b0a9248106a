"""One hook handler, with what the rules need to know about its surroundings."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from donegate import shell
from donegate.clients.findings import Finding
from donegate.clients.jsontext import Document, Place


@dataclass(frozen=True)
class Spot:
    """A value in a settings file, about which something can be said."""

    document: Document
    place: Place
    event: str = ""

    @property
    def value(self) -> Any:
        return self.document.get(*self.place)

    def at(self, step: str | int) -> Spot:
        return Spot(self.document, (*self.place, step), self.event)

    def items(self) -> Iterator[Spot]:
        """The entries of a list. An object that stands where a list should is its one entry."""
        if isinstance(self.value, list):
            yield from map(self.at, range(len(self.value)))
        elif isinstance(self.value, dict):
            yield self

    def finding(self, kind: str, message: str, fix: str, *, certain: bool = True) -> Finding:
        file, line = str(self.document.file), self.document.line(self.place)
        return Finding(kind, message, fix, self.event, file, line, certain)


@dataclass(frozen=True)
class Handler:
    spot: Spot
    matcher: str
    project: Path | None  # None where the file stands alone
    plugin: Path | None

    @property
    def event(self) -> str:
        return self.spot.event

    @property
    def fields(self) -> dict[str, Any]:
        return dict(self.spot.value)

    @property
    def has_shell(self) -> bool:
        return not isinstance(self.fields.get("args"), list)

    @cached_property
    def text(self) -> str:
        """The command as a shell line, whichever form it has."""
        command = self.fields.get("command")
        if not isinstance(command, str):
            return ""
        return command if self.has_shell else shlex.join([command, *map(str, self.fields["args"])])

    @cached_property
    def commands(self) -> list[shell.Command]:
        """At every depth, in order."""
        powershell = self.has_shell and self.fields.get("shell") == "powershell"
        return [] if powershell else list(shell.parse(self.text).walk())

    def finding(self, kind: str, message: str, fix: str, *, certain: bool = True) -> Finding:
        return self.spot.at("command").finding(kind, message, fix, certain=certain)


def words_of(command: shell.Command) -> list[shell.Word]:
    return [*command.words, *(redirect.target for redirect in command.redirects)]
