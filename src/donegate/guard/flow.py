"""Follows a command line without running it: its folder, its variables, and where secrets flow.

Reading a secret file is no fault. It becomes one where the contents reach the agent, a file
that is not guarded, or the network.
"""

from __future__ import annotations

import os
import time

from donegate.guard import programs
from donegate.guard.call import SECRET, Call, Stream, joined
from donegate.shell import TooComplexError, parse
from donegate.shell.model import MAX_DEPTH, program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.guard.policy import Policy
    from donegate.shell import Command, Redirect, Script, Word

MAX_SECONDS = 0.8  # of processor time, with the parsing
_LONGEST_VALUE = 2**16


def follow(command: str, folder: str, policy: Policy) -> None:
    shell = Shell(policy, folder)
    try:
        output = shell.run_text(command, Stream())
    except TooComplexError as error:
        from donegate.guard import wording

        policy.object("ask", wording.unreadable(str(error)))
    else:
        if output.secret:
            policy.exposed(output.secret, "show", output.advice)


class Shell:
    def __init__(self, policy: Policy, folder: str) -> None:
        self.policy, self.folder = policy, folder
        self.variables: dict[str, str] = {}
        self.functions: dict[str, Script] = {}
        self.loaded = ""  # a secret file that was read into the environment
        self.traced = False
        self.depth = 0
        self.deadline = time.process_time() + MAX_SECONDS
        # Shared with every subshell:
        self.last_secret = [""]  # the file that SECRET last stood for
        self.files: dict[str, Stream] = {}  # process substitutions
        self.swept: set[str] = set()  # names that a wildcard or a search came upon

    def subshell(self) -> Shell:
        shell = Shell(self.policy, self.folder)
        vars(shell).update(vars(self), variables=dict(self.variables))
        return shell

    def spend(self) -> None:
        if time.process_time() > self.deadline:
            raise TooComplexError(f"more steps than can be followed in {MAX_SECONDS} s")

    def variable(self, name: str) -> str | None:
        if name in self.variables:
            return self.variables[name]
        if name == "PWD":
            return self.folder
        if self.loaded and name.isupper() and name not in ("HOME", "PATH", "USER", "SHELL"):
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
        self.spend()
        if name in self.files:
            return self.files[name]
        path = os.path.join(self.folder, name)
        return Stream(path if self.policy.reads(path) else "")

    def expand(self, word: Word, wildcards: bool = True) -> list[str]:
        if word.expands or (word.globs and wildcards) or word.text.startswith("~"):
            from donegate.guard.expansion import expand

            return expand(word, self, wildcards)
        return [word.value]

    def run_text(self, text: str, stdin: Stream) -> Stream:
        script = parse(text)
        if script.limit:
            raise TooComplexError(script.limit)
        return self.run(script, stdin)

    def run(self, script: Script, stdin: Stream) -> Stream:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooComplexError(f"more than {MAX_DEPTH} levels of nesting")
        outputs: list[Stream] = []
        succeeds = None
        for pipeline in script.pipelines:
            if (pipeline.operator, succeeds) in (("&&", False), ("||", True)):
                continue
            stream = stdin
            for command in pipeline.commands:
                shell = self.subshell() if len(pipeline.commands) > 1 else self
                stream = shell.run_command(command, stream)
            surely_ran = pipeline.operator == ";" or succeeds is not None
            known = surely_ran and stream.succeeds is not None and len(pipeline.commands) == 1
            succeeds = stream.succeeds != pipeline.negated if known else None
            outputs.append(stream)
        self.depth -= 1
        output = joined(outputs)
        return Stream(
            output.secret,
            lines=output.lines,
            matches=output.matches,
            advice=output.advice,
            succeeds=succeeds,
        )

    def run_command(self, command: Command, stdin: Stream) -> Stream:
        self.spend()
        targets = [
            self.expand(each.target, each.operator[:2] != "<<") for each in command.redirects
        ]
        redirects = [
            (each, names[0]) for each, names in zip(command.redirects, targets, strict=True)
        ]
        for redirect, target in redirects:
            if redirect.operator in ("<", "<>"):
                stdin = self.read(target)
            elif redirect.operator.startswith("<<"):
                secret = self.last_secret[0] if SECRET in target else ""
                stdin = Stream(secret, lines=target.splitlines)
        folder = self.folder
        if command.kind != "simple":
            from donegate.guard.compound import run_compound

            output = run_compound(command, self, stdin)
        else:
            output = self._run_simple(command, stdin)
        return self._redirected(output, redirects, folder) if redirects else output

    def _run_simple(self, command: Command, stdin: Stream) -> Stream:
        shell = self.subshell() if command.words and command.assignments else self
        for assignment in command.assignments:
            value = self.expand(assignment.value, wildcards=False)[0]
            if assignment.value.text.startswith("("):  # an array
                words = parse(f": {value[1:-1]}").pipelines[:1]
                value = "\n".join(self.arguments(words[0].commands[0].words[1:]) if words else ())
            shell.assign(assignment.name, value)
        if not command.words:
            return Stream() if command.assignments else stdin  # $(<file)
        first = command.words[0]
        followed = first.expands or programs.is_followed(program_name(first.value), self)
        return shell.call(self.arguments(command.words, followed), stdin)

    def arguments(self, words: Sequence[Word], wildcards: bool = True) -> list[str]:
        return [each for word in words for each in self.expand(word, wildcards)]

    def call(self, argv: Sequence[str], stdin: Stream) -> Stream:
        self.spend()
        if not argv:
            return Stream()
        if argv[0] in self.functions:
            shell = self.with_parameters(argv)
            shell.functions = {k: body for k, body in self.functions.items() if k != argv[0]}
            return shell.run(self.functions[argv[0]], stdin)
        return programs.run(Call(self, program_name(argv[0]), list(argv[1:]), stdin))

    def with_parameters(self, argv: Sequence[str]) -> Shell:
        shell = self.subshell()
        shell.variables.update({str(number): value for number, value in enumerate(argv[:10])})
        shell.variables.update(dict.fromkeys("@*", "\n".join(argv[1:])))
        return shell

    def _redirected(
        self, output: Stream, redirects: list[tuple[Redirect, str]], folder: str
    ) -> Stream:
        call = Call(self, "", [], Stream())
        for redirect, target in redirects:
            takes_output = ">" in redirect.operator and redirect.descriptor in ("", "1")
            sent = output if takes_output else Stream()
            if redirect.writes or target == "/dev/null":
                call.write(os.path.join(folder, target), sent, append=">>" in redirect.operator)
            else:
                call.expose(sent, "show")
            if takes_output:
                output = Stream(succeeds=output.succeeds)
        return output
