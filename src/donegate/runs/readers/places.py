"""Names files the same way in the user's checkout and in a scratch one."""

from __future__ import annotations

import os


class Places:
    def __init__(self, root: str, folder: str) -> None:
        self.root, self.folder = root, folder
        self._known: dict[str, str] = {}

    def relative(self, file: str) -> str:
        """From the root, for a file named from the run's folder or by its absolute path."""
        if file not in self._known:
            full = os.path.normpath(os.path.join(self.folder, file))
            if not self._is_inside(full):
                full = os.path.realpath(full)
            inside = os.path.relpath(full, self.root) if self._is_inside(full) else full
            self._known[file] = inside.replace(os.sep, "/")
        return self._known[file]

    def _is_inside(self, full: str) -> bool:
        return (full + os.sep).startswith(self.root + os.sep)

    def portable(self, text: str) -> str:
        return text.replace(self.root + os.sep, "").replace(self.root, ".")
