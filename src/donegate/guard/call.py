"""One run of one program, as the guard imagines it, and what flows between such runs."""

from __future__ import annotations

import os

from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from donegate.guard.flow import Shell

SECRET = "\ue001"  # stands in a word for text that came out of a secret file


class Stream(Record):
    """What is known of a program's output, and of how it ends."""

    secret: str = ""  # a secret file whose contents are in it
    lines: Callable[[], list[str]] = list  # those that are known, such as names of guarded files
    matches: list[str] | None = None  # its secret lines, where a search has picked them
    advice: str = ""
    piped: bool = False  # as input: it comes from a pipe or a file
    succeeds: bool | None = None
    exits: bool = False  # nothing after it runs


def joined(streams: Iterable[Stream]) -> Stream:
    every = list(streams)
    if len(every) == 1:
        return every[0]
    first = next((stream for stream in every if stream.secret), Stream())
    return Stream(
        secret=first.secret,
        lines=lambda: [line for stream in every for line in stream.lines()],
        advice=first.advice,
    )


class Options:
    """Arguments as getopt reads them. `valued` lists the options that take a value."""

    def __init__(self, arguments: Sequence[str], valued: str = "") -> None:
        self.given: dict[str, list[str]] = {}
        self.operands: list[str] = []
        takes_value = valued.split()
        words = iter(arguments)
        for word in words:
            if word == "--":
                self.operands += words
            elif word == "-" or not word.startswith("-"):
                self.operands.append(word)
            elif word.startswith("--"):
                name, equals, value = word.partition("=")
                if not equals and name in takes_value:
                    value = next(words, "")
                self.given.setdefault(name, []).append(value)
            else:
                for at, letter in enumerate(word[1:40], 2):
                    if f"-{letter}" in takes_value:
                        self.given.setdefault(f"-{letter}", []).append(word[at:] or next(words, ""))
                        break
                    self.given.setdefault(f"-{letter}", []).append("")

    def has(self, names: str) -> bool:
        return any(name in self.given for name in names.split())

    def values(self, names: str) -> list[str]:
        return [value for name in names.split() for value in self.given.get(name, ())]


class Call:
    def __init__(self, shell: Shell, name: str, arguments: list[str], stdin: Stream) -> None:
        self.shell, self.name, self.arguments, self.stdin = shell, name, arguments, stdin
        self.policy = shell.policy

    def path(self, name: str) -> str:
        return os.path.join(self.shell.folder, name)

    def read(self, names: Sequence[str]) -> Stream:
        """The contents of these files, or of standard input if there are none."""
        streams = [
            self.stdin if name in ("-", "/dev/stdin") else self.shell.read(name) for name in names
        ]
        return joined(streams) if names else self.stdin

    def quoted(self, words: Iterable[str]) -> Stream:
        """The secret that was put into any of these arguments."""
        return Stream(
            secret=self.shell.last_secret[0] if any(SECRET in word for word in words) else ""
        )

    def expose(self, stream: Stream, verb: str) -> None:
        if stream.secret:
            self.policy.exposed(stream.secret, verb, stream.advice)

    def write(self, name: str, stream: Stream, append: bool = False) -> None:
        """Secrets may go to a new file that is guarded in its turn, and to no other."""
        if name in ("/dev/stdout", "/dev/stderr", "/dev/tty"):
            self.expose(stream, "show")
        elif name != "/dev/null":
            path = self.path(name)
            self.policy.changes(path, "alter" if append else "overwrite")
            if not self.policy.is_secret(path):
                self.expose(stream, "copy")
