"""Running the checks that are due, once however many agents ask at the same time."""

from __future__ import annotations

import os

from donegate import state
from donegate.checks import single
from donegate.checks.runner import pass_key
from donegate.runs import passes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.checks.drift import Watch
    from donegate.checks.runner import Job, Policy
    from donegate.tree.content import Diff


def run_jobs(jobs: Sequence[Job], diff: Diff, watch: Watch, policy: Policy) -> None:
    runs = [single.CheckRun(job, diff, policy) for job in jobs]
    drop_bytecode(diff)
    gave_way = True
    while gave_way and not watch.drift:
        try:
            gave_way = _execute(runs, policy)
            if ran := [run for run in runs if run.turn.is_ours and run.job.run]:
                _record(ran, diff, watch)
        finally:
            for run in runs:
                run.turn.end()


def _execute(runs: list[single.CheckRun], policy: Policy) -> bool:
    """Are some still due, since another process has their turn?"""
    if len(runs) > 1:
        from donegate.checks.parallel import Schedule

        return Schedule(runs, policy.fail_fast).run()
    if runs[0].turn.take(keep_waiting=lambda: True):
        runs[0].execute(is_cancelled=lambda: False)
    return False


def _record(runs: list[single.CheckRun], diff: Diff, watch: Watch) -> None:
    flags_come_next = diff.changes and all(run.job.result.passed for run in runs)
    watch.rescan(meanwhile=diff.read_ahead if flags_come_next else None)
    keys = passes.Keys(diff.root, watch.now)
    for run in runs:
        job = run.job
        if not any(passes.is_input(job.check, change) for change in watch.drift):
            job.key = keys.of(job.check, job.surroundings)
            run.record(pass_key(job.key, job.result.affected), watch.now)


def drop_bytecode(diff: Diff) -> None:
    """After a same-size edit within one second, Python would run the stale bytecode."""
    stems: dict[str, set[str]] = {}
    for change in diff.changes:
        folder, name = os.path.split(change.path)
        if name.endswith(".py"):
            stems.setdefault(folder, set()).add(name.partition(".")[0])
    for folder, names in stems.items():
        cache = os.path.join(diff.root, folder, "__pycache__")
        if os.access(cache, os.W_OK) and os.path.isdir(cache):
            for name in os.listdir(cache):
                if name.partition(".")[0] in names:
                    state.remove(os.path.join(cache, name))
