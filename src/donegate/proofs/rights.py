"""A proof gets no more rights than the agent had: only what the session ran is run again."""

from __future__ import annotations

import os

from donegate import session, state
from donegate.errors import GateError
from donegate.proofs import lines
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from donegate.config import Check
    from donegate.proofs.lines import Step


class RefusedError(GateError):
    """The proof cannot count. The message says why, and what to do."""


class Rerun(Record):
    command: str
    folder: str
    check: str = ""  # the configured check that is the same command


class History:
    """The shell calls that the client let this session run, and the configured checks."""

    def __init__(self, session_id: str, root: str, checks: Sequence[Check]) -> None:
        self._checks = [(c, os.path.realpath(os.path.join(root, c.cwd))) for c in checks]
        self._calls: list[tuple[str, str, bool]] = []
        started: dict[str, str] = {}
        for entry in state.entries(session.commands_file(session_id)):
            if "command" not in entry:
                started[entry["id"]] = entry["folder"]
            else:
                folder = os.path.realpath(started.get(entry["id"], entry["folder"]))
                self._calls.append((entry["command"], folder, entry["succeeded"]))
        self._calls.reverse()

    def rerun_of(self, proof: str, folder: str, keep_filters: bool) -> Rerun:
        """What to run for a proof that was claimed in `folder`. Raises RefusedError."""
        folders = [os.path.realpath(folder)]
        if proof.lstrip().startswith("cd "):  # the agent's shell has stayed where that led
            folders += (start for _, start, _ in self._calls)
        for start in dict.fromkeys(folders):
            wanted = lines.steps(proof, start)
            if not wanted or not _stays_put(proof, start):
                continue
            if check := self._check_like(lines.cut(proof, wanted, [s.core for s in wanted]), start):
                return check
            lengths = [self._allowed_length(wanted, at) for at in range(len(wanted))]
            if all(length >= step.core for step, length in zip(wanted, lengths, strict=True)):
                kept = lengths if keep_filters else [step.core for step in wanted]
                return Rerun(command=lines.cut(proof, wanted, kept), folder=start)
        raise RefusedError(self._why_not(proof, folders[0]))

    def _check_like(self, proof: str, start: str) -> Rerun | None:
        wanted = lines.steps(proof, start)
        for check, folder in self._checks:
            own = lines.steps(check.run, folder)
            if len(own) == len(wanted) and all(
                a.folder == b.folder
                and _joined_alike(a, b, at)
                and a.shared_with(b) == len(a.pipeline.commands) >= b.core
                for at, (a, b) in enumerate(zip(wanted, own, strict=True))
            ):
                return Rerun(command=check.run, folder=folder, check=check.name)
        return None

    def _lines_with(self, step: Step) -> Iterator[list[Step]]:
        first = step.pipeline.commands[0]
        clue = first.words[0].value if first.words and first.words[0].value.isalnum() else ""
        for text, folder, succeeded in self._calls:
            if clue in text:  # spares parsing a whole day's commands
                yield from lines.readings(text, folder, succeeded)

    def _allowed_length(self, wanted: list[Step], at: int) -> int:
        """How many commands of one pipeline of a proof the session has run."""
        step, best = wanted[at], 0
        for line in self._lines_with(step):
            for place, ran in enumerate(line):
                if ran.is_placed_like(step) and _is_reached_alike(
                    wanted[: at + 1], line[: place + 1]
                ):
                    best = max(best, step.shared_with(ran))
            if best == len(step.pipeline.commands):
                break
        return best

    def _why_not(self, proof: str, folder: str) -> str:
        for step in lines.steps(proof, folder, succeeded=True):
            every = (ran for line in self._lines_with(step) for ran in line)
            near = [ran for ran in every if step.shared_with(ran) >= step.core]
            if any(ran.certain and ran.is_placed_like(step) for ran in near):
                continue
            if elsewhere := next((ran for ran in near if ran.folder != step.folder), None):
                return (
                    f"you ran that command in {elsewhere.folder}: start the proof with a `cd` there"
                )
            if any(ran.scene != step.scene for ran in near):
                return (
                    "you ran that command after other set-up (export, source): claim the whole line"
                )
        return (
            "this session has not run that command, and the gate reruns only what you were "
            "allowed to run: run it, by itself and exactly as claimed"
        )


def _stays_put(proof: str, start: str) -> bool:
    """Every `cd` of the proof must lead somewhere, or what follows would run elsewhere."""
    return all(os.path.isdir(step.folder) for step in lines.steps(proof, start, succeeded=True))


def _joined_alike(a: Step, b: Step, at: int) -> bool:
    same_operator = not at or a.pipeline.operator == b.pipeline.operator
    return same_operator and a.pipeline.negated == b.pipeline.negated


def _is_reached_alike(wanted: list[Step], ran: list[Step]) -> bool:
    """A branch that may not have run counts only under the conditions that the agent gave it."""
    while not ran[-1].certain:
        if len(wanted) < 2 or len(ran) < 2 or not _joined_alike(wanted[-1], ran[-1], 1):
            return False
        wanted, ran = wanted[:-1], ran[:-1]
        a, b = wanted[-1], ran[-1]
        if not (a.is_placed_like(b) and _joined_alike(a, b, 0) and a.shared_with(b) >= b.core):
            return False
    return True
