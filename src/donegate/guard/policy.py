"""What may happen to a file. One Policy hears of every access, and keeps the answer."""

from __future__ import annotations

import os
import time

from donegate import protected
from donegate.errors import GateError
from donegate.events import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from donegate.config import Config
    from donegate.events import Event
    from donegate.guard.ownfiles import OwnFiles

    Change = Literal["overwrite", "remove", "alter"]  # to alter keeps what the file holds

MAX_SECONDS = 0.5  # of processor time for one call, less the time spent listing folders
MAX_ENTRIES = 100_000  # that are listed for one call, nearest first
UNKNOWN = "\ue000"  # stands in a path for text that only running the command would give
_STRICTNESS = ("none", "ask", "block")


class Policy:
    def __init__(self, event: Event, root: str | None, config: Config) -> None:
        self.event, self.root, self.config = event, root, config
        self.answer = Answer()
        self.deadline = time.process_time() + MAX_SECONDS
        self.entries_left = MAX_ENTRIES
        self.listings: dict[tuple[str, bool, bool], list[str]] = {}  # of `sweep.secrets_in`
        self._own_files: OwnFiles | None = None
        self._real_folders: dict[str, str] = {}

    def spend(self) -> None:
        if time.process_time() > self.deadline:
            raise GateError(f"more steps than can be followed in {MAX_SECONDS} s")

    def object(self, action: Literal["ask", "block"], reason: str) -> None:
        if _STRICTNESS.index(action) > _STRICTNESS.index(self.answer.action):
            self.answer = Answer(action=action, reason=reason)

    def is_secret(self, path: str) -> bool:
        return (
            self.config.guard.enabled
            and any(self.has_secret_name(spelling) for spelling in self.spellings(path))
            and protected.is_secret(
                os.path.join(self.event.cwd, path), self.root, self.config.guard
            )
        )

    @property
    def own_files(self) -> OwnFiles:
        if self._own_files is None:
            from donegate.guard.ownfiles import OwnFiles

            self._own_files = OwnFiles(self.event, self.root)
        return self._own_files

    def is_own(self, path: str) -> bool:
        return any(map(self.own_files.includes, self.spellings(path)))

    def has_secret_name(self, path: str) -> bool:
        return protected.is_secret_name(protected.relative(path, self.root), self.config.guard)

    def aims_at_secrets(self, pattern: str) -> bool:
        """`.env*` and `*.pem` ask for secret files. `*` and `*.json` may only happen on one."""
        return self.has_secret_name(pattern.replace("*", ""))

    def spellings(self, path: str) -> set[str]:
        """The path as it was given, and with links followed."""
        path = protected.openable(os.path.join(self.event.cwd, path))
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
        self.spend()
        path = protected.openable(path)
        self._apply_rules("Edit", path)
        if change != "alter" and self.is_secret(path) and self._is_worth_keeping(path):
            from donegate.guard import wording

            self.object("block", wording.loss(self.shown(path), change))
        if self.is_own(path):
            self.touches_gate(f"{'remove' if change == 'remove' else 'change'} {self.shown(path)}")

    def doubts(self, cause: str) -> None:
        from donegate.guard import wording

        self.object("ask", wording.unreadable(cause))

    def touches_gate(self, doing: str) -> None:
        if self.config.guard.protect_gate:
            from donegate.guard import wording

            self.object("ask", wording.gate_change(doing))

    def _is_worth_keeping(self, path: str) -> bool:
        """A key that was made in the temporary folder for a trial is not."""
        from donegate.guard.ownfiles import is_within

        def lies_in(*folders: str) -> bool:
            return any(is_within(os.path.realpath(path), os.path.realpath(f)) for f in folders)

        is_scratch = lies_in("/tmp", os.environ.get("TMPDIR", "/tmp")) and not lies_in(
            self.root or self.event.cwd, os.path.expanduser("~")
        )
        return UNKNOWN in path or (has_content(path) and not is_scratch)

    def _apply_rules(self, tool: str, path: str) -> None:
        if self.config.rule:
            from donegate.guard import rules

            rules.check_path(tool, path, self)


def has_content(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0
