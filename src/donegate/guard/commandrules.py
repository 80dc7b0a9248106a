"""Matches a `Bash(...)` specifier against every command of a line."""

from __future__ import annotations

from donegate.shell.model import MAX_DEPTH, MAX_SHELLS, WRAPPERS, program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from donegate.shell import Command, Script


def matching_spans(specifier: str, script: Script) -> list[tuple[int, int]]:
    """Where the matching commands stand, in order. One inside `bash -c` counts as that `bash`."""
    pattern = specifier.removesuffix(":*") + " *" if specifier.endswith(":*") else specifier or "*"
    outermost: list[tuple[int, int]] = []
    for start, end in sorted(_spans(pattern, script, 0), key=lambda span: (span[0], -span[1])):
        if not outermost or start >= outermost[-1][1]:
            outermost.append((start, end))
    return outermost


def _spans(pattern: str, script: Script, depth: int) -> Iterator[tuple[int, int]]:
    for pipeline in script.pipelines:
        if "|" in pattern and _matches(pattern, " | ".join(c.text for c in pipeline.commands)):
            yield pipeline.start, pipeline.end
        for command in pipeline.commands:
            if command.kind == "simple" and any(_matches(pattern, s) for s in _spellings(command)):
                yield command.start, command.end
            inner = command.inner_script() if depth < MAX_SHELLS else None
            for nested in filter(None, (*command.substitutions(), *command.bodies, inner)):
                if nested.text is script.text:
                    yield from _spans(pattern, nested, depth)
                elif any(_spans(pattern, nested, depth + 1)):
                    yield command.start, command.end


def _spellings(command: Command) -> Iterator[str]:
    """As written, and from each program on: `sudo env A=1 /bin/git -C x push` is `git push`."""
    yield command.text
    values = [word.value for word in command.words]
    starts = [0] if values else []
    starts += (at + 1 for at, each in enumerate(values[:-1]) if each in ("-exec", "-execdir"))
    del starts[MAX_DEPTH:]
    for start in starts:
        if len(starts) < MAX_DEPTH and program_name(values[start]) in WRAPPERS:
            from donegate.shell.wrappers import next_layer

            starts += filter(None, [next_layer(values, start)])
        name, arguments = program_name(values[start]), values[start + 1 :]
        yield " ".join(word.text for word in command.words[start:])
        yield " ".join([name, *arguments])
        while name == "git" and arguments and arguments[0].startswith("-"):
            del arguments[: 2 if arguments[0] in ("-C", "-c") else 1]
        yield " ".join([name, *arguments])


def _matches(pattern: str, text: str) -> bool:
    """`*` is the only wildcard, and a last ` *` may stand for nothing."""
    first, *others = pattern.split("*")
    if pattern.endswith(" *") and _matches(pattern[:-2], text):
        return True
    if not others or not text.startswith(first):
        return text == pattern
    at = len(first)
    for piece in others[:-1]:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text[at:].endswith(others[-1])
