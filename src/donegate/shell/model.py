"""What a command line is made of. Spans are character offsets into the parsed text."""

from __future__ import annotations

from donegate.errors import GateError
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Literal

MAX_TOKENS = 20_000
MAX_DEPTH = 40
MAX_SHELLS = 5  # `bash -c` within `bash -c`, each of which is parsed anew
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
# Programs that run the command in their arguments. `wrappers` knows their options.
WRAPPERS = frozenset(
    "env time timeout gtimeout sudo doas nice ionice nohup setsid stdbuf command builtin exec "
    "xargs watch flock caffeinate chronic unbuffer busybox npx bunx pnpx uvx uv poetry pipenv pdm "
    "hatch rye pipx conda mamba micromamba bundle npm pnpm yarn mise direnv dotenv dotenvx env-cmd "
    "cross-env xvfb-run".split()
)


class TooComplexError(GateError):
    """A line is past a limit. The message names it."""


class Part(Record):
    """A piece of a word: `text`, `$variable`, `$(output)`, `<(file)` or another expansion."""

    kind: Literal["text", "variable", "output", "file", "other"]
    text: str  # text: with its quoting removed; any other: its source
    quoted: bool = False
    scripts: Sequence[Script] = ()


class Word(Record):
    value: str  # without quoting; expansions stand as they were written
    text: str  # its source
    parts: Sequence[Part]
    start: int
    end: int
    expands: bool = False  # it holds a variable or a substitution
    globs: bool = False  # it holds an unquoted wildcard or `{a,b}`


class Assignment(Record):
    name: str
    value: Word


class Redirect(Record):
    operator: str  # < > >> >| <> &> &>> <& >& << <<- <<<
    descriptor: str  # the number before it, or ""
    target: Word  # for a here-document, its body
    start: int
    end: int
    document: str = ""  # a here-document's source, with its closing line

    @property
    def writes(self) -> bool:
        """Does it open a file for writing? `2>&1` and `>/dev/null` do not."""
        value = self.target.value
        if self.operator == ">&" and (value.isdigit() or value == "-"):
            return False
        return ">" in self.operator and value not in ("/dev/null", "/dev/stdout", "/dev/stderr")


class Command(Record):
    """A simple command, or a compound one with its `bodies` in source order.

    A `for` has its variable and then its items as `words`, a function its name, a `case` its
    subject. The bodies of `if` are condition, branch, condition, branch, ... and any `else`.
    """

    kind: Literal["simple", "subshell", "group", "if", "for", "while", "case", "function"]
    words: list[Word]
    assignments: list[Assignment]
    redirects: list[Redirect]
    start: int
    end: int
    text: str = ""  # its source, with its here-documents, so it can be run alone
    bodies: Sequence[Script] = ()

    @property
    def real_words(self) -> list[Word]:
        """The words less any wrapper: `env A=1 timeout 5 uv run pytest -q` gives `pytest -q`."""
        if not self.words or program_name(self.words[0].value) not in WRAPPERS:
            return self.words
        from donegate.shell.wrappers import wrapped_at

        return self.words[wrapped_at([word.value for word in self.words]) :]

    @property
    def argv(self) -> list[str]:
        """The values of `real_words`. Empty for a compound command."""
        return [word.value for word in self.real_words] if self.kind == "simple" else []

    @property
    def program(self) -> str:
        """The name of what really runs, without its folder."""
        return program_name(argv[0]) if (argv := self.argv) else ""

    def substitutions(self) -> list[Script]:
        """The scripts inside its words, assignments and redirections."""
        words = [*(each.value for each in self.assignments), *self.words]
        words += (redirect.target for redirect in self.redirects)
        return [
            script
            for word in words
            if word.expands
            for part in word.parts
            for script in part.scripts
        ]

    def inner_script(self) -> Script | None:
        """What `bash -c`, `eval` or `bash <<EOF` runs. Its spans count within its own text."""
        if self.program not in (*SHELLS, "eval"):
            return None
        from donegate.shell import parse
        from donegate.shell.wrappers import shell_source

        given = [
            _as_received(each.target) for each in self.redirects if each.operator.startswith("<<")
        ]
        argv = [_as_received(word) for word in self.real_words]
        source = shell_source(argv, given[-1] if given else None)
        return None if source is None else parse(source)


class Pipeline(Record):
    commands: list[Command]
    operator: str  # the one before it: "&&", "||", or ";" (also for the first and after a newline)
    negated: bool
    background: bool = False
    start: int
    end: int
    text: str  # its source, with its here-documents, so it can be run alone


class Script(Record):
    text: str  # what the spans refer to: for a body or a substitution, the whole line
    pipelines: list[Pipeline]
    broken: bool = False  # there was a syntax error, so the model is a best guess
    limit: str = ""  # the limit that kept it from being read

    def walk(self, depth: int = 0) -> Iterator[Command]:
        """Every command at any depth, compound ones too."""
        for pipeline in self.pipelines:
            for command in pipeline.commands:
                yield command
                inner = command.inner_script() if depth < MAX_SHELLS else None
                for script in (*command.substitutions(), *command.bodies):
                    yield from script.walk(depth)
                if inner:
                    yield from inner.walk(depth + 1)

    def simple_commands(self) -> list[Command]:
        """Every simple command, also those in substitutions, bodies and `bash -c`."""
        return [command for command in self.walk() if command.kind == "simple"]


def _as_received(word: Word) -> str:
    """A substitution has run by the time that an inner shell gets the word."""
    return "".join("$_" if part.scripts else part.text for part in word.parts)


def has_option(arguments: Sequence[str], letters: str, starts: tuple[str, ...]) -> bool:
    """Is there a short option among `letters`, or an argument with one of these `starts`?"""
    return any(
        each.startswith(starts)
        or (each[:1] == "-" and each[:2] != "--" and any(letter in each for letter in letters))
        for each in arguments
    )


def program_name(word: str) -> str:
    return word[word.rfind("/") + 1 :].removesuffix(".exe")
