"""Small changes to a command line that keep its meaning."""

from __future__ import annotations

from donegate import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Insertion = tuple[int, str]

_SEARCHERS = ("grep", "egrep", "fgrep", "rg")
_DRAIN = "; _code=$?; cat >/dev/null; exit $_code)"


def rewrite(line: str) -> str:
    script = shell.parse(line)
    if script.broken:
        return line
    for at, text in sorted(_insertions(script), key=lambda insertion: insertion[0])[::-1]:
        line = line[:at] + text + line[at:]
    return line


def _insertions(script: shell.Script) -> Iterator[Insertion]:
    for pipeline in script.pipelines:
        yield from _survive_early_close(pipeline.commands)
        for command in pipeline.commands:
            yield from _keep_reporting(command, script.text)
            for inner in (*command.bodies, *command.substitutions()):
                yield from _insertions(inner)


def _survive_early_close(commands: list[shell.Command]) -> Iterator[Insertion]:
    """Under pipefail, `| head` fails whatever feeds it. So the rest is read and dropped.

    That lets the writer reach its real exit code. One that never ends is let die of SIGPIPE.
    """
    if not any(map(_closes_early, commands[1:])):
        return
    if any(each.document for command in commands for each in command.redirects):
        return
    if any(map(_is_endless, commands)):
        for command in commands[:-1]:
            yield from ((command.start, "{ "), (command.end, " || [ $? = 141 ]; }"))
    else:
        for command in filter(_closes_early, commands[1:]):
            yield from ((command.start, "(set +e; "), (command.end, _DRAIN))


def _closes_early(command: shell.Command) -> bool:
    if command.program in _SEARCHERS:
        options = [word for word in command.argv if word.startswith("-")]
        long = ("--quiet", "--silent", "--max-count", "--files-with")
        return any(
            word.startswith(long) or (word[1:2] != "-" and not {*"qmlL"}.isdisjoint(word))
            for word in options
        )
    return command.program in ("head", "sed", "awk", "cmp")


def _is_endless(command: shell.Command) -> bool:
    words = [*command.argv, *(each.target.value for each in command.redirects)]
    follows = command.program in ("tail", "journalctl") or "logs" in words
    return (
        command.program in ("yes", "ping")
        or (command.program == "curl" and not {"-N", "-sN", "--no-buffer"}.isdisjoint(words))
        or command.kind == "while"
        or (follows and not {"-f", "-F", "--follow"}.isdisjoint(words))
        or not {"/dev/urandom", "/dev/random", "/dev/zero"}.isdisjoint(words)
    )


def _keep_reporting(command: shell.Command, line: str) -> Iterator[Insertion]:
    """`PYTHONPATH=src pytest` would drop the folder that reports each test."""
    starts = [each.value.start for each in command.assignments if each.name == "PYTHONPATH"]
    if command.words and command.words[0].value in ("export", "env"):
        given = (word for word in command.words if word.text.startswith("PYTHONPATH="))
        starts += [word.start + len("PYTHONPATH=") for word in given]
    for at in starts:
        if line.endswith("PYTHONPATH=", 0, at):
            empty = line[at : at + 1] in ("", " ", ";", "\n")
            yield at, '"$DONEGATE_PYTHONPATH"' + ("" if empty else ":")
