"""What changes in the tree while commands run. A result vouches only for the tree that it saw."""

from __future__ import annotations

import os

from donegate import session, state
from donegate.session import ownership
from donegate.tree import content, snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from donegate.tree.content import Change

# However often a check rewrites such a file, it is an input.
SOURCE_ENDINGS = frozenset(
    ".py .pyi .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .go .rs .c .h .cc .cpp .hpp .cs "
    ".java .kt .swift .rb .php .ex .exs .scala .sh .sql .toml .ini .cfg".split()
)


class Watch:
    """Follows the tree through one judgment, and learns which files are outputs."""

    def __init__(self, root: str, start: snapshot.Snapshot) -> None:
        self.root, self.now = root, start
        self.drift: list[Change] = []
        self._rewritten: set[str] = set()
        self._calls = state.size(session.calls_file(root))

    def rescan(self, learn: bool = True, meanwhile: Callable[[], object] | None = None) -> None:
        """Move on to the tree as it now is. `drift` then holds what changed, less outputs.

        A file is an output once two runs in a row have written it. Nothing is learnt while
        any agent's tool call may have been the writer.
        """
        calls, self._calls = self._calls, state.size(session.calls_file(self.root))
        learn = learn and calls == self._calls
        before, self.now = self.now, snapshot.take(self.root, after_run=learn, meanwhile=meanwhile)
        self.drift = content.changes(self.root, before, self.now)
        if not self.drift:
            return
        known = snapshot.outputs(self.root)
        self.drift = [change for change in self.drift if change.new or change.path not in known]
        written = [c for c in self.drift if learn and c.new and not _is_source(c.path)]
        ownership.remember_made(self.root, [change for change in written if not change.old])
        seen = self._rewritten
        families = {_family(path) for path in known if "/" in path}
        fresh = (c.path for c in written if not c.old and (seen or _family(c.path) in families))
        if outputs := {*fresh, *(change.path for change in written if change.path in seen)}:
            before, self.now = self.now, snapshot.take(self.root, new_outputs=outputs)
            self.drift += content.changes(self.root, before, self.now)
            self.drift = [change for change in self.drift if change.path not in outputs]
        self._rewritten |= {change.path for change in self.drift}


def _family(path: str) -> tuple[str, str]:
    """Some tools give their outputs new names at each run."""
    return os.path.dirname(path), os.path.splitext(path)[1]


def _is_source(path: str) -> bool:
    return os.path.splitext(path)[1] in SOURCE_ENDINGS
