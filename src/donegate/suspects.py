"""The files below a folder that may be secret: those with such a name, and links.

Every search that an agent makes asks for them. So what each folder held is remembered with the
folder's times, which move when a name in it comes or goes, and an unchanged one costs a `stat`.
"""

from __future__ import annotations

import os
import time

from donegate import protected, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.config import Guard

    Listed = tuple[int, int, str, str]  # its times, its size, its folders and its suspects

WORTH_SAVING = 300  # entries that had to be listed
SETTLED = 2 * 10**9  # ns; within the grain of a file system's clock, a change could go unseen

# Other people's code, whose test keys are nobody's secret.
_SKIPPED = frozenset((".git", "node_modules", "__pycache__", "site-packages", ".venv", ".tox"))


class Search:
    """Nearest first, until a folder ends past `limit` entries. `found` are paths from `top`."""

    def __init__(
        self, top: str, root: str | None, guard: Guard, limit: int, hidden: bool = True
    ) -> None:
        self._top, self._guard = os.path.join(os.path.realpath(top), ""), guard
        self._prefix = protected.relative(self._top, root)
        self._settled, self._listed = time.time_ns() - SETTLED, 0
        self.found: list[str] = []
        self.entries = 0
        rules = guard.protect, guard.allow, state.signature(protected.__file__)
        file = state.checkout_path(root or "", "folders", state.digest(self._top, hidden))
        version = state.digest(rules)
        try:
            known = state.load(file).get(version, {}) if limit > 0 else {}
        except OSError:
            known = {}
        seen = self._walk(known, limit, hidden)
        try:
            if self._listed > WORTH_SAVING and limit > 0:
                state.save(file, {version: seen})
        except OSError:
            pass  # it only saves time

    def _walk(self, known: dict[str, Listed], limit: int, hidden: bool) -> dict[str, Listed]:
        folders, seen = [""], {}
        for folder in folders:
            try:
                status = os.stat(self._top + folder)
                times, listed = status.st_ctime_ns + status.st_mtime_ns, known.get(folder)
                if not listed or listed[0] != times:
                    is_settled = max(status.st_ctime_ns, status.st_mtime_ns) < self._settled
                    listed = self._list(folder, times if is_settled else 0, hidden)
            except OSError:
                continue
            _, size, inner, suspects = seen[folder] = listed
            if inner:
                folders += [f"{folder}{name}/" for name in inner.split("/")]
            if suspects:
                self.found += [folder + name for name in suspects.split("/")]
            self.entries += size
            if self.entries >= limit:
                break
        return seen

    def _list(self, folder: str, times: int, hidden: bool) -> Listed:
        with os.scandir(self._top + folder) as listing:
            entries = [entry for entry in listing if hidden or not entry.name.startswith(".")]
        inner, suspects, start = [], [], self._prefix + folder
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                inner += [] if entry.name in _SKIPPED else [entry.name]
            elif entry.is_symlink() or protected.is_secret_name(start + entry.name, self._guard):
                suspects.append(entry.name)
        self._listed += len(entries)
        return times, len(entries), "/".join(inner), "/".join(suspects)
