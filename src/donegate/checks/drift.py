"""What changes in the tree while commands run. A result vouches only for the tree that it saw."""

from __future__ import annotations

import os
import time

from donegate import session, state
from donegate.session import base, ownership
from donegate.tree import content, snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from donegate.checks.runner import Policy
    from donegate.tree.content import Change

# However often a check rewrites such a file, it is an input.
SOURCE_ENDINGS = frozenset(
    ".py .pyi .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .go .rs .c .h .cc .cpp .hpp .cs "
    ".java .kt .swift .rb .php .ex .exs .scala .sh .sql .toml .ini .cfg".split()
)


class Watch:
    """Follows the tree through one judgment, and learns which files are outputs."""

    def __init__(self, diff: content.Diff, policy: Policy) -> None:
        self.root, self.now, self._policy = diff.root, diff.now, policy
        self._removed = [change.path for change in diff.changes if not change.new]
        self.drift: list[Change] = []
        self._rewritten: set[str] = set()
        self._seen = self._activity()
        self._since = time.time_ns()

    def _activity(self) -> tuple[int, int]:
        """It grows with each writing tool call, and with each stash, switch or reset."""
        return state.size(session.calls_file(self.root)), state.size(base.reflog_file(self.root))

    def rescan(self, meanwhile: Callable[[], object] | None = None) -> None:
        """Move on to the tree as it now is. `drift` then holds what was written, less outputs.

        Nothing is learnt while somebody else may have been the writer.
        """
        seen, self._seen = self._seen, self._activity()
        since, self._since = self._since, time.time_ns()
        calm = seen == self._seen
        self._follow(self._policy.learn and calm, meanwhile)
        if self._policy.unattended or not calm:
            from donegate.checks import stirred

            known = {change.path for change in self.drift}
            written = stirred.since(self.root, self.now, self._removed, since, calm)
            self.drift += [change for change in written if change.path not in known]

    @property
    def is_overtaken(self) -> bool:
        """Somebody has gone on with the source while checks ran unattended."""
        edited = (change.path for change in self.drift if change.old != change.new)
        return self._policy.unattended and any(map(_is_source, edited))

    def _follow(self, learn: bool, meanwhile: Callable[[], object] | None) -> None:
        """A file is an output once two runs have written it, with no other writer between."""
        before, self.now = self.now, snapshot.take(self.root, after_run=learn, meanwhile=meanwhile)
        self.drift = content.changes(self.root, before, self.now)
        if not self.drift:
            return
        known = snapshot.outputs(self.root)
        self.drift = [change for change in self.drift if change.new or change.path not in known]
        written = [c for c in self.drift if learn and c.new and not _is_source(c.path)]
        made = ownership.made(self.root)
        again = (change.path for change in written if made.get(change.path) == change.old)
        ownership.remember_made(self.root, [change for change in written if not change.old])
        seen = self._rewritten
        families = {_family(path) for path in known if "/" in path}
        fresh = (c.path for c in written if not c.old and (seen or _family(c.path) in families))
        if outputs := {*fresh, *(change.path for change in written if change.path in seen), *again}:
            before, self.now = self.now, snapshot.take(self.root, new_outputs=outputs)
            self.drift += content.changes(self.root, before, self.now)
            self.drift = [change for change in self.drift if change.path not in outputs]
        self._rewritten |= {change.path for change in self.drift}


def _family(path: str) -> tuple[str, str]:
    """Some tools give their outputs new names at each run."""
    return os.path.dirname(path), os.path.splitext(path)[1]


def _is_source(path: str) -> bool:
    return os.path.splitext(path)[1] in SOURCE_ENDINGS
