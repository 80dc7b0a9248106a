"""Did a proof pass without the change? It runs on the old source with the new tests."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from donegate import config, shell
from donegate.errors import GateError
from donegate.runs import oldcode, passes, steps, testfiles
from donegate.tree import content
from donegate.tree.content import Change, Diff

_OUTSIDE_TOOLS = frozenset(
    "curl wget http https xh nc grpcurl sqlite3 duckdb psql mysql mariadb mongosh redis-cli "
    "donegate playwright cypress docker kubectl gh aws gcloud az ssh "
    "git ps pgrep lsof systemctl".split()
)
_OUTSIDE_WORDS = re.compile(r"\b[a-z+]+://|localhost|127\.0\.0\.1|DATABASE_URL")
_PROOF_SCRIPT = re.compile(r"(?:^|[/_-])(?:check|verify|proof|prove|repro|smoke)[^/]*$")


def passed_before(
    diff: Diff,
    command: str,
    cwd: str,
    expect_ok: Callable[[str], bool],
    deadline: float,
    check: config.Check | None = None,
) -> bool | None:
    """None where the proof reads outside state, or the old code cannot be shown to have run.

    The proof has just passed on `diff.now`. `cwd` is its folder, absolute or from the root.
    `check` is the one that the proof equals, whose pass on the base may be on record.
    """
    if _names_outside_state(command, os.path.join(diff.root, cwd)):
        return None
    tests = [change for change in diff.changes if _is_test(change, command)]
    if len(tests) == len(diff.changes):
        return True
    if any(_changes_inline_tests(diff, change) for change in diff.changes if change not in tests):
        return None
    if check and not tests and passes.has_passed(diff.root, diff.base, check):
        return True
    try:
        snapshot = content.overlay(diff.root, diff.base, tests)
    except GateError:
        return None
    proof = config.Check(name="proof", run=command, cwd=cwd)
    old = oldcode.run_command(diff.root, snapshot, proof, deadline)
    if not old.trusted or old.outside_state:
        return None
    return old.passed and expect_ok(old.output)


def _names_outside_state(command: str, folder: str) -> bool:
    programs = {each.program for each in shell.parse(command).walk()}
    programs |= {step.tool for step in steps.of(command, folder)}
    return bool(programs & _OUTSIDE_TOOLS or _OUTSIDE_WORDS.search(command))


def _is_test(change: Change, command: str) -> bool:
    """A script that was written to be this proof counts too."""
    is_named = os.path.basename(change.path) in command
    return testfiles.is_test_side(change.path) or (
        is_named and bool(_PROOF_SCRIPT.search(change.path))
    )


def _changes_inline_tests(diff: Diff, change: Change) -> bool:
    """Rust keeps tests in the source file, so the old source would bring the old tests."""
    if not change.path.endswith(".rs"):
        return False
    before, after = diff.old_text(change.path) or "", diff.new_text(change.path) or ""
    return before.partition("#[cfg(test)]")[2] != after.partition("#[cfg(test)]")[2]
