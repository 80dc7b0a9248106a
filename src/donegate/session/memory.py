"""What outlasts a request."""

from __future__ import annotations

from donegate import session, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from donegate.flags import Flag
    from donegate.tree.content import Change

MESSAGE_KEPT = 1500


class Memory:
    """One session's. Only its main agent's stops write it."""

    def __init__(self, session_id: str) -> None:
        self._file = f"{session.session_folder(session_id)}/memory.json"
        self._saved = state.load(self._file)

    def _keep(self, key: str, value: object) -> None:
        if (self._saved.get(key) or None) != (value or None):
            self._saved[key] = value
            state.save(self._file, self._saved)

    @property
    def last_message(self) -> str:
        return str(self._saved.get("message", ""))

    def keep_message(self, masked: str) -> None:
        self._keep("message", masked[-MESSAGE_KEPT:])

    def asked(self, root: str) -> set[str]:
        """The old failures that the agent has been asked about."""
        return set(self._saved.get(f"asked {root}", ()))

    def keep_asked(self, root: str, failures: Iterable[str]) -> None:
        self._keep(f"asked {root}", sorted(self.asked(root).union(failures)))

    def owed(self, root: str) -> dict[str, list[str]]:
        """For each check that this session broke, its new failures."""
        return dict(self._saved.get(f"owed {root}") or {})

    def keep_owed(self, root: str, owed: dict[str, list[str]]) -> None:
        self._keep(f"owed {root}", owed)

    def unanswered(self, root: str) -> list[Change]:
        """The changes of an earlier request whose flags were not answered, or never looked for."""
        from donegate.tree.content import Change

        return [Change(**each) for each in self._saved.get(f"unanswered {root}") or ()]

    def keep_unanswered(self, root: str, changes: Sequence[Change]) -> None:
        self._keep(f"unanswered {root}", [change.as_dict() for change in changes])


def keep_judgment(root: str, fingerprint: str, judgment: str) -> None:
    entry = {"fingerprint": fingerprint, "judgment": judgment}
    state.append(state.checkout_path(root, "judgments"), entry)


def with_judgments(root: str, flags: Sequence[Flag]) -> list[Flag]:
    entries = state.entries(state.checkout_path(root, "judgments")) if flags else []
    judgments = {entry["fingerprint"]: entry["judgment"] for entry in entries}
    return [flag.replace(judgment=judgments.get(flag.fingerprint)) for flag in flags]
