"""What may happen to a file. Every tool's accesses are told to one Policy, which keeps the answer."""

from __future__ import annotations

import os

from donegate import protected
from donegate.events import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from donegate.config import Config
    from donegate.events import Event

    Change = Literal["overwrite", "remove", "alter"]  # to alter keeps what the file holds

UNKNOWN = "\ue000"  # stands in a path for text that only running the command would give
_STRICTNESS = ("none", "ask", "block")


class Policy:
    def __init__(self, event: Event, root: str | None, config: Config) -> None:
        self.event, self.root, self.config = event, root, config
        self.answer = Answer()
        self._real_folders: dict[str, str] = {}

    def object(self, action: Literal["ask", "block"], reason: str) -> None:
        if _STRICTNESS.index(action) > _STRICTNESS.index(self.answer.action):
            self.answer = Answer(action=action, reason=reason)

    def is_secret(self, path: str) -> bool:
        return (
            self.config.guard.enabled
            and any(self.has_secret_name(spelling) for spelling in self.spellings(path))
            and protected.is_secret(_openable(path), self.root, self.config.guard)
        )

    def has_secret_name(self, path: str) -> bool:
        return protected.is_secret_name(protected.relative(path, self.root), self.config.guard)

    def aims_at_secrets(self, pattern: str) -> bool:
        """`.env*` and `*.pem` ask for secret files. `*` and `*.json` may only happen on one."""
        return self.has_secret_name(pattern.replace("*", ""))

    def spellings(self, path: str) -> set[str]:
        """The path as it was given, and with links followed."""
        path = _openable(os.path.join(self.event.cwd, path))
        folder, name = os.path.split(path)
        if name in ("", ".", "..") or os.path.islink(path):
            return {os.path.normpath(path), os.path.realpath(path)}
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return {os.path.normpath(path), os.path.join(self._real_folders[folder], name)}

    def shown(self, path: str) -> str:
        return protected.relative(os.path.normpath(path), self.root).replace(UNKNOWN, "…")[-300:]

    def reads(self, path: str) -> bool:
        """Note that a file is read, and say whether it is secret."""
        self._apply_rules("Read", path)
        return self.is_secret(path)

    def exposed(self, path: str, verb: str, advice: str = "") -> None:
        """Refuse to show, copy or send what a secret file holds."""
        from donegate.guard import wording

        self.object("block", wording.exposure(self.shown(path), path, verb, advice))

    def changes(self, path: str, change: Change) -> None:
        """Note a write or a removal. Making a new secret file loses nothing, so it passes."""
        from donegate.guard import ownfiles

        self._apply_rules("Edit", path)
        if change != "alter" and self.is_secret(path) and (UNKNOWN in path or _has_content(path)):
            from donegate.guard import wording

            self.object("block", wording.loss(self.shown(path), change))
        if ownfiles.is_own(path, self):
            self.touches_gate(f"{'remove' if change == 'remove' else 'change'} {self.shown(path)}")

    def touches_gate(self, doing: str) -> None:
        if self.config.guard.protect_gate:
            from donegate.guard import wording

            self.object("ask", wording.gate_change(doing))

    def _apply_rules(self, tool: str, path: str) -> None:
        if self.config.rule:
            from donegate.guard import rules

            rules.check_path(tool, path, self)


def _has_content(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def _openable(path: str) -> str:
    """The system takes no NUL, no stray surrogate and no endless path."""
    path = path[-4096:].replace("\0", "")
    return path if path.isascii() or path.isprintable() else path.encode(errors="replace").decode()
