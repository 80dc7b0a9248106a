"""A form of a check that goes on after a failure, to see what that failure hides."""

from __future__ import annotations

import os
import shlex

from donegate import shell, state
from donegate.runs import doubts, steps
from donegate.runs.steps import MANAGERS, Step

# Stands on PATH before a tool, runs it, and reports success.
_FORGIVING = """\
#!/bin/sh
PATH=$(printf %s "$PATH" | tr : '\\n' | grep -vxF "${0%/*}" | paste -sd : -)
[ "${0##*/} $1" = "cargo test" ] && shift && set -- test --no-fail-fast "$@"
"${0##*/}" "$@"
exit 0
"""


def command(line: str, folder: str) -> str:
    """Later steps are let run only where each is a known test runner or linter."""
    onward = f"export DONEGATE_KEEP_GOING=1\n{line}"  # read by the code in `inject/`
    plan = [step for step in steps.of(line, folder) if not step.fallback]
    if not all(map(doubts.is_read, plan)) or any(
        map(_leaves_a_mark, steps.with_chores(line, folder))
    ):
        return onward
    commands = [each for step in plan for each in shell.parse(step.text).simple_commands()]
    commands += [each for each in shell.parse(line).simple_commands() if each.program in MANAGERS]
    names = sorted({each.words[0].value for each in commands if each.words})
    stand_ins = state.path("onward", state.digest(_FORGIVING, names))
    for name in names:
        file = os.path.join(stand_ins, name)
        if name.replace("-", "").replace(".", "").isalnum() and not os.access(file, os.X_OK):
            state.write(file, _FORGIVING.encode())
            os.chmod(file, 0o700)
    return f'export PATH={shlex.quote(stand_ins)}:"$PATH"\n{onward}\nexit 1'


def _leaves_a_mark(step: Step) -> bool:
    """After `pytest && touch passed.stamp`, make would never run the tests again."""
    redirects = [each for part in shell.parse(step.text).walk() for each in part.redirects]
    return step.tool in ("touch", "rm") or any(each.writes for each in redirects)
