"""What reading a client's settings turns up."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Finding:
    """A reason why a hook does not do what its author meant."""

    kind: str
    message: str
    fix: str
    event: str = ""
    file: str = ""
    line: int = 0
    certain: bool = True  # otherwise it is only a note, which fails nothing

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.line else self.file and f"{self.file}: "
        event = f" ({self.event})" if self.event else ""
        return f"{place}{self.kind}{event}: {self.message}\n    fix: {self.fix}"


@dataclass
class Survey:
    """What a client's own files say, on this machine."""

    files: list[Path] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    version: str = ""  # "" where it is not known
    by_plugin: bool = False  # a plugin wires the gate


@dataclass(frozen=True)
class Runnable:
    """Something that a repository would run, or that changes what runs."""

    kind: str
    command: str
    when: str
    file: str
    line: int = 1

    @classmethod
    def unreadable(cls, file: Path, error: Exception) -> Runnable:
        """Listed, because another program may well read what we cannot."""
        cause, line = getattr(error, "cause", str(error)), getattr(error, "line", 1)
        return cls("unreadable", cause, "read it yourself", str(file), line)
