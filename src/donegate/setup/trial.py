"""Running each proposed check once, and writing the config from what that showed."""

from __future__ import annotations

import math
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import tomlkit

from donegate.checks.drift import SOURCE_ENDINGS
from donegate.config import Check, Guard
from donegate.runs import execute
from donegate.session import ownership
from donegate.setup.proposals.project import Proposal, upward
from donegate.tree import content, snapshot

SLOW_SECONDS = 20

_HEADER = """\
# The checks that must pass before an agent may say "done". `donegate schema` lists every key.
# A check is skipped while the files in its `paths` are unchanged, so keep all that it reads there.
"""
_EXAMPLE = """
# [[check]]
# name = "tests"
# run = "make test"
"""
_NO_MODULE = re.compile(r"No module named '?(pytest|django)\b|Failed to spawn: `(\w+)")


@dataclass(frozen=True)
class Trial:
    check: Check
    seconds: float
    passed: bool
    remark: str = ""  # why the check is not a plain, enabled one
    excerpt: str = ""


def attempt(root: Path, proposal: Proposal, limit: float) -> Trial:
    """Where none of its commands gets going, the first is the one to mend."""
    start = partial(execute.run, root=str(root), cwd=proposal.folder or ".", timeout=limit)
    venvs = (root / folder / ".venv" for folder in upward(proposal.folder))
    absent = [venv for venv in venvs if not os.path.lexists(venv)]
    runs = []
    for command in proposal.commands:
        run = start(command)
        if run.passed and run.seconds > SLOW_SECONDS and (proposal.pure or "cargo" in command):
            run = start(command)  # the first run filled a cache
        if _got_going(run):
            return _judge(proposal, command, run)
        runs.append((command, run))
        for venv in absent:  # a package manager that failed leaves a hollow one
            shutil.rmtree(venv, ignore_errors=True)
    return _judge(proposal, *next((each for each in runs if not _missing(each[1])), runs[0]))


def note_outputs(root: str, before: snapshot.Snapshot) -> list[str]:
    """The files that the trials made and git does not ignore.

    Taken for inputs, they would make the first stop run each check again for rewriting them.
    """
    changes = content.changes(root, before, snapshot.take(root))
    made = [
        change
        for change in changes
        if not (change.old or change.opaque)
        and os.path.splitext(change.path)[1] not in SOURCE_ENDINGS
        and not re.search(r"[.-]lock\b|go\.sum", change.path)
        and not snapshot.is_withheld(change.path, Guard())
    ]
    ownership.remember_made(root, made)
    snapshot.take(root, new_outputs=[change.path for change in made])
    return [change.path for change in made]


def _got_going(run: execute.Run) -> bool:
    return run.passed or run.code is None or bool(run.results.ran or run.results.findings)


def _missing(run: execute.Run) -> str:
    if run.missing_tool or run.results.runners:
        return run.missing_tool
    if found := _NO_MODULE.search(run.output):
        return found[1] or found[2]
    named = re.search(r"([\w.-]+): (command )?not found", run.output)
    return (named[1] if named else "its program") if run.code == 127 else ""


def _judge(proposal: Proposal, command: str, run: execute.Run) -> Trial:
    off = ""
    if run.code is None:
        off = f"it did not finish in {run.seconds:.0f} s"
    elif run.passed:
        pass
    elif missing := _missing(run):
        off = f"{missing} is not installed"
    elif run.problem.startswith(execute.NO_TEST):
        off = "it ran no test"
    elif not proposal.is_test:
        off = "it fails already, and would leave every request unverified"
    slow = run.seconds > SLOW_SECONDS
    check = Check(
        name=proposal.name,
        run=command,
        cwd=proposal.folder or ".",
        paths=proposal.reads or (),
        timeout=max(Check.timeout, math.ceil(run.seconds * 3)),
        enabled=not off,
        early=proposal.pure and not slow,
        background=slow,
    )
    first = proposal.commands[0]
    remarks = [
        *[f"`{first}` did not get going here"] * (command != first),
        *["fails already: requests end unverified until it passes"] * (not run.passed),
        *["slow, so it runs in the background and does not hold the turn"] * slow,
    ]
    remark = f"switched off: {off}" if off else "; ".join(remarks)
    shown = "" if run.code is None or _missing(run) else run.excerpt
    return Trial(check, run.seconds, run.passed, remark, shown)


def config_text(trials: Sequence[Trial]) -> str:
    """Keys that have their default value are left out."""
    text = _HEADER
    for trial in trials:
        table = tomlkit.table()
        for key, value in trial.check.as_dict().items():
            if value != getattr(Check, key, None):
                table[key] = _list(value) if key == "paths" else value
        if not trial.check.enabled:
            table.add(tomlkit.comment(trial.remark))
        text += f"\n[[check]]\n{table.as_string()}"
    return text if trials else text + _EXAMPLE


def _list(patterns: Sequence[str]) -> object:
    rows = tomlkit.array()
    if len(str(patterns)) <= 90:
        rows.extend(patterns)
        return rows
    for start in range(0, len(patterns), 6):
        rows.add_line(*patterns[start : start + 6], indent="  ")
    rows.add_line(indent="")
    return rows
