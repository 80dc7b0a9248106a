"""Narrows a check to the tests that a change can reach, by the runner's own means."""

from __future__ import annotations

import os
import re

from donegate import config, shell
from donegate.checks.affected import related, testmon
from donegate.runs import execute, passes, steps
from donegate.tree.content import Diff

MAX_FILES = 200


def narrow(diff: Diff, check: config.Check) -> str | None:
    """The narrowed command, or None to run everything. The check passed on `diff.base`."""
    changes = [change for change in diff.changes if passes.is_input(check, change)]
    folder = os.path.normpath(os.path.join(diff.root, check.cwd))
    line = _runner_line(check.run, folder)
    if not line or not 0 < len(changes) <= MAX_FILES or re.search("--cov|^coverage", line):
        return None
    if any(change.opaque or not change.new for change in changes):
        return None
    command = shell.parse(line).pipelines[0].commands[0]
    tool = steps.tool_of(command.argv)
    if tool == "pytest":
        return testmon.narrow(diff, check, changes, line, command)
    if tool in ("vitest", "jest"):
        return related.narrow(diff.root, [change.path for change in changes], line, command, tool)
    return None


def is_inconclusive(run: execute.Run) -> bool:
    """A narrowed run that selected no test, or could not start, shows nothing: run everything."""
    return run.code is not None and not run.results.ran


def _runner_line(run: str, folder: str) -> str:
    """The line, if it is one command; for `npm test`, that of its script."""
    script, plan = shell.parse(run), steps.of(run, folder)
    if script.broken or len(script.pipelines) != 1 or len(plan) != 1:
        return ""
    first = script.pipelines[0].commands[0]
    if first.argv == plan[0].argv:
        return run
    if re.fullmatch(r"(npm|pnpm|yarn) (run )?[\w:-]+", run):
        lines = steps.package_script(first.argv[1:], folder) or ()
        if "".join(lines).strip() == plan[0].text:
            return f'PATH="$PWD/node_modules/.bin:$PATH" {plan[0].text}'
    return ""
