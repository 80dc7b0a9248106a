"""Follows a command line without running it: its folder, its variables, and where secrets flow.

Reading a secret file is no fault. It becomes one where the contents reach the agent, a file
that is not guarded, or the network.
"""

from __future__ import annotations

import os

from donegate.guard import programs
from donegate.guard.call import SECRET, Call, Stream, joined
from donegate.shell import TooComplexError, parse
from donegate.shell.model import MAX_DEPTH, program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.guard.policy import Policy
    from donegate.shell import Command, Redirect, Script, Word

_LONGEST_VALUE = 2**16
_AS_BLANKS = dict.fromkeys(b"\"'`();&|<>=", " ")
_SHELL_VARIABLES = ("USER", "SHELL", "PIPESTATUS", "RANDOM", "SECONDS", "TMPDIR", "VIRTUAL_ENV")


def follow(command: str, folder: str, policy: Policy) -> None:
    line = command.replace("\0", "").encode(errors="replace").decode()  # as a shell can get it
    output = Shell(policy, folder).run_text(line, Stream())
    if output.secret:
        policy.exposed(output.secret, "show", output.advice)


class Shell:
    def __init__(self, policy: Policy, folder: str) -> None:
        self.policy, self.folder = policy, folder
        self.variables: dict[str, str] = {}
        self.functions: dict[str, Script] = {}
        self.loaded = ""  # a secret file that was read into the environment
        self.traced = self.noclobber = False
        self.depth = 0
        # Shared with every subshell:
        self.last_secret = [""]  # the file that SECRET last stood for
        self.files: dict[str, Stream] = {}  # process substitutions
        self.swept: set[str] = set()  # names that a wildcard or a search came upon

    def subshell(self) -> Shell:
        shell = Shell(self.policy, self.folder)
        vars(shell).update(vars(self), variables=dict(self.variables))
        return shell

    def variable(self, name: str) -> str | None:
        if name in self.variables:
            return self.variables[name]
        if name == "PWD":
            return self.folder
        if self.loaded and name.isupper():
            from donegate import protected

            is_own = name in os.environ or name in _SHELL_VARIABLES
            if not is_own or f"{name}=" in protected.read_text(self.loaded):
                return SECRET
        return os.environ.get(name)

    def assign(self, name: str, value: str) -> None:
        self.variables[name] = value[:_LONGEST_VALUE]

    def load(self, secret: str) -> None:
        if secret:
            self.loaded = self.last_secret[0] = secret
            if self.traced:
                self.policy.exposed(secret, "show", "Leave out `set -x`, which prints each value.")

    def read(self, name: str) -> Stream:
        self.policy.spend()
        if name in self.files:
            return self.files[name]
        path = os.path.join(self.folder, name)
        return Stream(secret=path if self.policy.reads(path) else "")

    def expand(self, word: Word, wildcards: bool = True) -> list[str]:
        if word.expands or (word.globs and wildcards) or word.text.startswith("~"):
            from donegate.guard.expansion import expand

            return expand(word, self, wildcards)
        return [word.value]

    def run_text(self, text: str, stdin: Stream) -> Stream:
        script = parse(text)
        if script.limit:
            raise TooComplexError(script.limit)
        if script.broken:  # the model is a guess, and may lack the very command that matters
            for word in text[:_LONGEST_VALUE].translate(_AS_BLANKS).split():
                path = os.path.join(self.folder, word)
                if self.policy.has_secret_name(word) and os.path.isfile(path):
                    self.policy.doubts(f"a syntax error, and names {self.policy.shown(path)}")
        return self.run(script, stdin)

    def run(self, script: Script, stdin: Stream) -> Stream:
        self._descend()
        outputs: list[Stream] = []
        succeeds: bool | None = None
        exits = False
        for pipeline in script.pipelines:
            if exits or (pipeline.operator, succeeds) in (("&&", False), ("||", True)):
                continue
            stream, alone = stdin, len(pipeline.commands) == 1
            for at, command in enumerate(pipeline.commands):
                stream = stream.replace(piped=True, succeeds=None, exits=False) if at else stream
                stream = (self if alone else self.subshell()).run_command(command, stream)
            outputs.append(stream)
            surely_ran = pipeline.operator == ";" or succeeds is not None
            exits = surely_ran and alone and stream.exits
            succeeds = None if stream.succeeds is None else stream.succeeds != pipeline.negated
            # Whatever `a` does, `a && false` fails and `a || true` succeeds.
            if not alone or not (surely_ran or succeeds == (pipeline.operator == "||")):
                succeeds = None
        self.depth -= 1
        return joined(outputs).replace(succeeds=succeeds, exits=exits)

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > 2 * MAX_DEPTH:  # a level is a script and a call
            raise TooComplexError(f"more than {MAX_DEPTH} levels of nesting")

    def run_command(self, command: Command, stdin: Stream) -> Stream:
        self.policy.spend()
        targets = [
            self.expand(each.target, each.operator[:2] != "<<") for each in command.redirects
        ]
        redirects = [
            (each, names[0]) for each, names in zip(command.redirects, targets, strict=True)
        ]
        for redirect, target in redirects:
            if redirect.operator in ("<", "<>"):
                stdin = self.files[f"/dev/fd/{redirect.descriptor}"] = self.read(target)
            elif redirect.operator == "<&":
                stdin = self.read(f"/dev/fd/{target}")
            elif redirect.operator.startswith("<<"):
                secret = self.last_secret[0] if SECRET in target else ""
                stdin = Stream(secret=secret, lines=target.splitlines)
            if "<" in redirect.operator:
                stdin = stdin.replace(piped=True)
        folder = self.folder
        if command.kind != "simple":
            from donegate.guard.compound import run_compound

            output = run_compound(command, self, stdin)
        else:
            output = self._run_simple(command, stdin)
        return self._redirected(output, redirects, folder) if redirects else output

    def _run_simple(self, command: Command, stdin: Stream) -> Stream:
        earlier = {each.name: self.variables.get(each.name) for each in command.assignments}
        argv = self._argv(command.words)
        for assignment in command.assignments:
            value = self.expand(assignment.value, wildcards=False)[0]
            if assignment.value.text.startswith("("):  # an array
                words = parse(f": {value[1:-1]}").pipelines[:1]
                value = "\n".join(self.arguments(words[0].commands[0].words[1:]) if words else ())
            self.assign(assignment.name, value)
        if not command.words:
            return Stream() if command.assignments else stdin  # $(<file)
        output = self.call(argv, stdin)
        for name, before in earlier.items():  # `A=1 program` holds for that program only
            self.variables.pop(name, None)
            self.variables.update({} if before is None else {name: before})
        return output

    def _argv(self, words: Sequence[Word]) -> list[str]:
        """Wildcards are worked out only for a program that will look at them."""
        followed = any(
            first.expands or programs.is_followed(program_name(first.value), self)
            for first in words[:1]
        )
        return self.arguments(words, followed)

    def arguments(self, words: Sequence[Word], wildcards: bool = True) -> list[str]:
        return [each for word in words for each in self.expand(word, wildcards)]

    def call(self, argv: Sequence[str], stdin: Stream) -> Stream:
        self.policy.spend()
        self._descend()
        if not argv:
            output = Stream()
        elif argv[0] in self.functions:
            shell = self.with_parameters(argv)
            shell.functions = {k: body for k, body in self.functions.items() if k != argv[0]}
            output = shell.run(self.functions[argv[0]], stdin).replace(exits=False)
        else:
            output = programs.run(Call(self, program_name(argv[0]), list(argv[1:]), stdin))
        self.depth -= 1
        self.variables["_"] = "".join(argv[-1:])
        return output

    def with_parameters(self, argv: Sequence[str]) -> Shell:
        shell = self.subshell()
        shell.set_parameters(argv)
        return shell

    def set_parameters(self, argv: Sequence[str]) -> None:
        self.variables.update({str(number): value for number, value in enumerate(argv[:10])})
        for name in "@*":
            self.assign(name, "\n".join(argv[1:]))

    def _redirected(
        self, output: Stream, redirects: list[tuple[Redirect, str]], folder: str
    ) -> Stream:
        call = Call(self, "", [], Stream())
        for redirect, target in redirects:
            takes_output = ">" in redirect.operator and redirect.descriptor in ("", "1")
            sent = output if takes_output else Stream()
            if redirect.writes or target == "/dev/null":
                keeps = ">>" in redirect.operator or (self.noclobber and redirect.operator == ">")
                call.write(os.path.join(folder, target), sent, append=keeps)
            else:
                call.expose(sent, "show")
            if takes_output:
                output = Stream(succeeds=output.succeeds)
        return output
