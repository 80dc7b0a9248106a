"""A command line as the steps that it takes, in a form in which two lines can be compared."""

from __future__ import annotations

import os

from donegate import shell
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

DISPLAY_FILTERS = ("tail", "head", "cat", "tee", "less", "more")
_SURE_TO_SUCCEED = ("echo", "printf", "true", ":", "pwd", "export", "unset", "set")
_SETS_SCENE = ("export", "unset", "source", ".", "set", "declare", "alias", "umask", "eval")
_STOPWATCHES = ("time", "timeout", "gtimeout")


class Step(Record):
    """A pipeline, with all that the line before it did to give it its meaning."""

    folder: str
    scene: tuple[object, ...]
    pipeline: shell.Pipeline
    certain: bool  # no earlier failure or success can have skipped it

    @property
    def core(self) -> int:
        """How many commands are left without the trailing ones that only shorten the display."""
        commands = self.pipeline.commands
        length = len(commands)
        while length > 1 and commands[length - 1].program in DISPLAY_FILTERS:
            length -= 1
        return length

    def shared_with(self, ran: Step) -> int:
        """How many of its commands, from the first, are in the other pipeline too."""
        pairs = zip(self.pipeline.commands, ran.pipeline.commands, strict=False)
        return [*(_is_part_of(*pair) for pair in pairs), False].index(False)

    def is_placed_like(self, other: Step) -> bool:
        return (self.folder, self.scene) == (other.folder, other.scene)


def steps(text: str, folder: str, succeeded: bool = False) -> list[Step]:
    return list(_steps(shell.parse(text), folder, (), succeeded))


def readings(text: str, folder: str, succeeded: bool) -> Iterator[list[Step]]:
    """The steps of a line that ran, and those inside each `( )` or `{ }` that it surely reached."""
    pending = [steps(text, folder, succeeded)]
    while pending:
        yield (line := pending.pop())
        for step in line:
            first = step.pipeline.commands[0]
            grouped = first.kind in ("subshell", "group") and not _redirections(first, reading=True)
            for body in first.bodies if grouped and step.certain else ():
                pending.append(list(_steps(body, step.folder, step.scene, False)))


def _steps(
    script: shell.Script, folder: str, scene: tuple[object, ...], succeeded: bool
) -> Iterator[Step]:
    pipelines = script.pipelines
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


def _untimed(command: shell.Command) -> shell.Command:
    """`timeout 60 pytest` has run `pytest`."""
    values = [word.value for word in command.words]
    if command.kind != "simple" or len(values) < 2 or values[0] not in _STOPWATCHES:
        return command
    at = 1 if values[0] == "time" else 2
    return command if values[1].startswith("-") else command.replace(words=command.words[at:])


def _redirections(command: shell.Command, reading: bool) -> set[object]:
    return {
        (each.descriptor, each.operator, _words([each.target]))
        for each in command.redirects
        if (each.operator.startswith("<") if reading else each.writes)
    }


def _is_part_of(wanted: shell.Command, ran: shell.Command) -> bool:
    return (
        _form(wanted) in (_form(ran), _form(_untimed(ran)))
        and _redirections(wanted, reading=True) == _redirections(ran, reading=True)
        and _redirections(wanted, reading=False) <= _redirections(ran, reading=False)
    )


def cut(text: str, wanted: Sequence[Step], lengths: Sequence[int]) -> str:
    """The line with only so many commands of each pipeline."""
    for step, length in reversed(list(zip(wanted, lengths, strict=True))):
        commands = step.pipeline.commands
        if 0 < length < len(commands):
            text = text[: commands[length - 1].end] + text[commands[-1].end :]
    return text
