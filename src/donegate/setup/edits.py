"""A change to one of the user's files, which can be shown before it is made."""

from __future__ import annotations

import difflib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from donegate import state


@dataclass(frozen=True)
class Edit:
    file: Path
    old: str | None  # None: there is no file
    new: str | None

    def diff(self) -> str:
        old, new = ((text or "").splitlines() for text in (self.old, self.new))
        before, after = (os.devnull if t is None else str(self.file) for t in (self.old, self.new))
        return "\n".join(difflib.unified_diff(old, new, before, after, lineterm=""))

    def make(self) -> None:
        """The file changes whole or not at all, and keeps its mode. A link stays a link."""
        target = Path(os.path.realpath(self.file))
        if self.new is None:
            target.unlink()
            self._remove_empty_folders()
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        aside = target.with_name(f".{target.name}.{state.unique_name()}")
        try:
            aside.touch()
            if target.exists():
                shutil.copymode(target, aside)
            aside.write_bytes(self.new.encode(errors="surrogateescape"))
            aside.replace(target)
        finally:
            aside.unlink(missing_ok=True)

    def _remove_empty_folders(self) -> None:
        """Up to the client's own hidden folder, and never through a link."""
        for folder in self.file.parents:
            if folder.is_symlink() or any(folder.iterdir()):
                return
            folder.rmdir()
            if folder.name.startswith("."):
                return
