"""Conditions, loops, groups and functions. Every branch is followed unless it cannot run."""

from __future__ import annotations

import os

from donegate.guard.call import Stream, joined
from donegate.guard.policy import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.guard.flow import Shell
    from donegate.shell import Command, Script

_PLAIN_ROUNDS = 30  # of a loop; after these, only rounds on a guarded file are followed


def run_compound(command: Command, shell: Shell, stdin: Stream) -> Stream:
    bodies = command.bodies
    if command.kind == "function":
        if command.words and bodies:
            shell.functions = {**shell.functions, command.words[0].value: bodies[0]}
        return Stream()
    words = shell.arguments(command.words)
    if command.kind == "if":
        return _branches(bodies, shell, stdin)
    outputs = []
    if command.kind == "for" and words:
        items = words[1:] or (shell.variable("@") or UNKNOWN).split("\n")
        for item in worth_following(items, shell):
            shell.assign(words[0], item)
            outputs += [shell.run(body, stdin) for body in bodies]
    elif command.kind == "while" and bodies:
        for line in worth_following(stdin.lines() or [UNKNOWN], shell):
            outputs.append(shell.run(bodies[0], Stream(secret=stdin.secret, lines=[line].copy)))
            outputs += [shell.run(body, Stream()) for body in bodies[1:]]
    else:
        inner = shell.subshell() if command.kind == "subshell" else shell
        outputs = [inner.run(body, stdin) for body in bodies]
    return joined(outputs).replace(succeeds=None, exits=False)


def worth_following(items: Sequence[str], shell: Shell) -> list[str]:
    def is_guarded(item: str) -> bool:
        shell.policy.spend()
        path = os.path.join(shell.folder, item)
        return shell.policy.is_secret(path) or shell.policy.is_own(path)

    guarded = [*filter(is_guarded, dict.fromkeys(items[_PLAIN_ROUNDS:]))]
    return [*items[:_PLAIN_ROUNDS], *guarded]


def _branches(bodies: Sequence[Script], shell: Shell, stdin: Stream) -> Stream:
    outputs = []
    decided = True
    for at in range(0, len(bodies), 2):
        condition = shell.run(bodies[at], stdin)  # or the last `else`
        outputs.append(condition)
        decided &= condition.succeeds is not None
        if at + 1 < len(bodies) and condition.succeeds is not False:
            outputs.append(shell.run(bodies[at + 1], stdin))
        if condition.succeeds:
            break
    return joined(outputs).replace(
        succeeds=None, exits=decided and outputs[-1].exits if outputs else False
    )
