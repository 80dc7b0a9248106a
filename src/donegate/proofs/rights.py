"""A proof gets no more rights than the agent had: only what the session ran is run again."""

from __future__ import annotations

import os

from donegate import session, shell, state
from donegate.errors import GateError
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from donegate.config import Check

DISPLAY_FILTERS = ("tail", "head", "cat", "tee", "less", "more")
_SURE_TO_SUCCEED = ("echo", "printf", "true", ":", "pwd", "export", "unset", "set")
_SETS_SCENE = ("export", "unset", "source", ".", "set", "declare", "alias", "umask", "eval")


class RefusedError(GateError):
    """The proof cannot count. The message says why, and what to do."""


class Step(Record):
    """A pipeline, with all that the line before it did to give it its meaning."""

    folder: str
    scene: tuple[object, ...]
    pipeline: shell.Pipeline
    certain: bool  # no earlier failure or success can have skipped it


class Rerun(Record):
    command: str
    folder: str
    check: str = ""  # the configured check that is the same command


def _words(words: Sequence[shell.Word]) -> tuple[object, ...]:
    """Quoting matters only where the shell would expand something."""
    return tuple(
        word.text if word.expands or word.globs or word.value.startswith("~") else word.value
        for word in words
    )


def _form(command: shell.Command) -> object:
    if command.kind != "simple":
        return command.text
    names = [each.name for each in command.assignments]
    return names, _words([each.value for each in command.assignments]), _words(command.words)


def _redirections(command: shell.Command, reading: bool) -> set[object]:
    return {
        (each.descriptor, each.operator, _words([each.target]))
        for each in command.redirects
        if (each.operator.startswith("<") if reading else each.writes)
    }


def _is_part_of(wanted: shell.Command, ran: shell.Command) -> bool:
    return (
        _form(wanted) == _form(ran)
        and _redirections(wanted, reading=True) == _redirections(ran, reading=True)
        and _redirections(wanted, reading=False) <= _redirections(ran, reading=False)
    )


def steps(text: str, folder: str, succeeded: bool = False) -> Iterator[Step]:
    pipelines = shell.parse(text).pipelines
    scene: tuple[object, ...] = ()
    reached = sure = True
    strict = False
    for number, pipeline in enumerate(pipelines):
        rest = pipelines[number:]
        if pipeline.operator == ";":
            reached = not strict or succeeded or (reached and sure)
        else:
            # A line that succeeded ran the whole of its last `&&` chain.
            to_the_end = succeeded and all(each.operator == "&&" for each in rest)
            reached = pipeline.operator == "&&" and (to_the_end or (reached and sure))
        first, alone = pipeline.commands[0], len(pipeline.commands) == 1
        name = first.words[0].value if first.kind == "simple" and first.words else ""
        sure = alone and not pipeline.negated and name in _SURE_TO_SUCCEED
        if alone and (target := _destination(first, folder)):
            folder, sure = (target, True) if reached else (f"{target} (perhaps)", False)
            continue
        yield Step(folder=folder, scene=scene, pipeline=pipeline, certain=reached)
        assigns = first.kind == "function" or (first.kind == "simple" and not first.words)
        if name == "set":
            strict |= any("e" in word and word.startswith("-") for word in first.argv[1:])
        elif assigns or name in (*_SETS_SCENE, "cd", "pushd", "popd"):
            scene, sure = (*scene, _form(first)), name not in ("cd", "pushd", "popd")
        if name in ("exit", "exec", "return") and reached:
            return
        strict |= name in ("exit", "exec", "return")


def _destination(command: shell.Command, folder: str) -> str | None:
    """Where a plain `cd` to a folder that exists leads."""
    words = command.words
    if command.kind != "simple" or len(words) != 2 or words[0].value != "cd":
        return None
    if words[1].expands or words[1].globs or any(each.writes for each in command.redirects):
        return None
    target = os.path.realpath(os.path.join(folder, os.path.expanduser(words[1].value)))
    return target if os.path.isdir(target) else None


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
            wanted = list(steps(proof, start))
            if not wanted or not self._stays_put(proof, start):
                continue
            lengths = [self._allowed_length(step, keep_filters) for step in wanted]
            command = _cut(proof, wanted, lengths)
            if check := self._check_like(_cut(proof, wanted, list(map(_core, wanted))), start):
                shown = {"command": check[0].run, "folder": check[1], "check": check[0].name}
                return Rerun(**shown)
            if all(lengths):
                return Rerun(command=command, folder=start)
        raise RefusedError(self._why_not(proof, folders[0]))

    def _stays_put(self, proof: str, start: str) -> bool:
        """Every `cd` of the proof must lead somewhere, or what follows would run elsewhere."""
        return all(os.path.isdir(step.folder) for step in steps(proof, start, succeeded=True))

    def _check_like(self, proof: str, start: str) -> tuple[Check, str] | None:
        wanted = list(steps(proof, start))
        for check, folder in self._checks:
            own = list(steps(check.run, folder))
            if len(own) == len(wanted) and all(
                (a.folder, a.pipeline.operator if at else "")
                == (b.folder, b.pipeline.operator if at else "")
                and a.pipeline.negated == b.pipeline.negated
                and _common_length(a, b) == len(a.pipeline.commands) >= _core(b)
                for at, (a, b) in enumerate(zip(wanted, own, strict=True))
            ):
                return check, folder
        return None

    def _ran(self, step: Step) -> Iterator[Step]:
        first = step.pipeline.commands[0]
        clue = first.words[0].value if first.words and first.words[0].value.isalnum() else ""
        for text, folder, succeeded in self._calls:
            if clue in text:  # spares parsing a whole day's commands
                yield from steps(text, folder, succeeded)

    def _allowed_length(self, step: Step, keep_filters: bool) -> int:
        """How many commands of the pipeline to run: 0 where it was not run as claimed."""
        needed = _core(step)
        wanted = len(step.pipeline.commands) if keep_filters else needed
        best = 0
        for ran in self._ran(step):
            if ran.certain and (ran.folder, ran.scene) == (step.folder, step.scene):
                best = max(best, _common_length(step, ran))
            if best >= wanted:
                return wanted
        return best if best >= needed else 0

    def _why_not(self, proof: str, folder: str) -> str:
        for step in steps(proof, folder, succeeded=True):
            near = [ran for ran in self._ran(step) if _common_length(step, ran) >= _core(step)]
            if any(
                (ran.folder, ran.scene, ran.certain) == (step.folder, step.scene, True)
                for ran in near
            ):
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


def _core(step: Step) -> int:
    """How many commands are left without the trailing ones that only shorten the display."""
    commands = step.pipeline.commands
    length = len(commands)
    while length > 1 and commands[length - 1].program in DISPLAY_FILTERS:
        length -= 1
    return length


def _common_length(wanted: Step, ran: Step) -> int:
    pairs = zip(wanted.pipeline.commands, ran.pipeline.commands, strict=False)
    return [*(_is_part_of(*pair) for pair in pairs), False].index(False)


def _cut(text: str, wanted: list[Step], lengths: list[int]) -> str:
    for step, length in reversed(list(zip(wanted, lengths, strict=True))):
        commands = step.pipeline.commands
        if 0 < length < len(commands):
            text = text[: commands[length - 1].end] + text[commands[-1].end :]
    return text
