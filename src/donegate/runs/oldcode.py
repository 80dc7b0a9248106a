"""Runs a command on another snapshot than the working tree."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from donegate import config, masking, shell, state
from donegate.errors import GateError
from donegate.record import Record
from donegate.runs import execute, passes, steady, steps
from donegate.runs.excerpt import plain
from donegate.runs.results import Results
from donegate.runs.scratch import checkout, evidence
from donegate.tree import location
from donegate.tree.snapshot import Snapshot

MAX_KEPT = 40  # runs, for each checkout


class OldRun(Record):
    results: Results = Results()
    passed: bool = False
    trusted: bool = False  # the run ended, and it was the snapshot's code that ran
    why_not: str = ""
    code: int | None = None
    problem: str = ""
    lines: Mapping[str, int] = {}  # `steady.tally` of the output of a failed run
    left_out: Sequence[str] = ()  # ignored files that the scratch checkout lacked
    partial: bool = False  # only some test files ran
    outside_state: bool = False  # it used a server or database that the snapshot does not hold
    output: str = ""  # not masked, and only from `run_command`


def run_check(
    root: str,
    snapshot: Snapshot,
    check: config.Check,
    deadline: float,
    only: Collection[str] = (),
) -> OldRun:
    """From a recorded pass or an earlier run where there is one.

    `only` names test files. pytest then runs no others; any other runner runs them all.
    """
    if (known := recorded(root, snapshot, check)) is not None:
        return known
    file = _file(root, snapshot, check, only)
    if saved := state.load(file):
        return _load(saved)
    old = run_command(root, snapshot, check, deadline, only).replace(output="")
    if old.code is not None:
        try:
            state.save(file, old)
            kept = [entry.path for entry in os.scandir(os.path.dirname(file))]
            for stale in sorted(kept, key=os.path.getmtime)[:-MAX_KEPT]:
                state.remove(stale)
        except OSError:
            pass
    return old


def recorded(root: str, snapshot: Snapshot, check: config.Check) -> OldRun | None:
    """What is known of the whole check on that snapshot without running anything."""
    results = passes.recorded_results(root, snapshot, check)
    if results is not None:
        return OldRun(results=results, passed=True, trusted=True, code=0)
    saved = state.load(_file(root, snapshot, check, ()))
    return _load(saved) if saved else None


def run_command(
    root: str,
    snapshot: Snapshot,
    check: config.Check,
    deadline: float,
    only: Collection[str] = (),
) -> OldRun:
    """Always runs, and keeps the output."""
    if time.monotonic() >= deadline:
        return OldRun(why_not="no time was left")
    if objection := evidence.objection(check.run, os.path.join(root, check.cwd), root):
        return OldRun(why_not=objection)
    try:
        with checkout.make(root, snapshot) as scratch:
            return _run_in(scratch, check, deadline, only)
    except (GateError, OSError) as error:
        return OldRun(why_not=f"the old code could not be set up: {error}")


def _run_in(
    scratch: checkout.Checkout, check: config.Check, deadline: float, only: Collection[str]
) -> OldRun:
    cwd = os.path.relpath(os.path.join(scratch.root, check.cwd), scratch.root)
    if cwd.split(os.sep)[0] == os.pardir:
        return OldRun(why_not="it runs outside the repository")
    for script in _main_checkouts_scripts(check.run, scratch.root):
        scratch.adopt(script)
    env = scratch.environment(check.run, cwd)
    if only:
        env["DONEGATE_ONLY"] = "\n".join(os.path.join(scratch.folder, path) for path in only)
    command = scratch.moves.apply(check.run)
    folder = os.path.join(scratch.folder, cwd)
    objection = evidence.objection(command, folder, scratch.folder)  # its scripts may be older
    if objection := objection or evidence.way_back(scratch, command, folder):
        return OldRun(why_not=objection)
    guard = config.load_or_default(scratch.root).guard
    mask = masking.Masker(scratch.root, guard).mask
    run = execute.run(
        command,
        root=scratch.folder,
        cwd=cwd,
        timeout=min(check.timeout, deadline - time.monotonic()),
        junit=scratch.moves.apply(check.junit),
        guard=guard,
        env=env,
        owner=scratch.root,
    )
    notes = evidence.Notes(scratch)
    if run.code is None:
        why_not = f"on the old code it {run.problem}"
    elif run.missing_tool:
        why_not = f"{run.missing_tool} was not found in the scratch checkout"
    else:
        why_not = notes.doubt(run, steps.of(command, folder))
    return OldRun(
        results=run.results,
        passed=run.passed,
        trusted=not why_not,
        why_not=why_not,
        code=run.code,
        problem=run.problem,
        lines={}
        if run.passed or run.cut
        else steady.tally(mask(plain(run.output)), scratch.folder),
        left_out=scratch.lacking(),
        partial=bool(only) and "pytest" in run.results.runners,
        outside_state=notes.read_outside_state(),
        output=run.output,
    )


def _main_checkouts_scripts(command: str, root: str) -> list[str]:
    main = location.main_checkout(root)
    words = [word.value for each in shell.parse(command).walk() for word in each.words]
    outside = [word for word in words if not word.startswith(root + os.sep)]
    inside_main = [word for word in outside if word.startswith(main + os.sep)]
    return [word for word in inside_main if word.endswith(".sh") and os.path.isfile(word)]


def _file(root: str, snapshot: Snapshot, check: config.Check, only: Collection[str]) -> str:
    key = (passes.Keys(root, snapshot).of(check), sorted(only))
    return state.checkout_path(root, "old-runs", f"{state.digest(*key)}.json")


def _load(saved: dict[str, Any]) -> OldRun:
    return OldRun(**{**saved, "results": Results.load(saved["results"])})
