"""Which of a check's failures are new, and which were there at the base."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from collections.abc import Sequence

from donegate import config, masking
from donegate.record import Record
from donegate.runs import doubts, excerpt, execute, oldcode, onward, passes, steady, steps
from donegate.runs.oldcode import OldRun
from donegate.runs.results import Case, Results
from donegate.tree.content import Diff

QUICK_LOOK_AFTER = 5  # seconds: a slower suite is first tried on its failing files alone
MAX_NEW_LINES = 10

# A line that reports a failure, and is neither a count of them nor a line of quoted source.
_FAILURE_LINE = re.compile(
    r"(?i)(?!.*(?:\d+ (?:error|problem|fail)|[|│])).*\b(?:error|fatal|fail(?:ed)?)\b"
)
# What a test says when the scratch checkout lacks something, whatever the code is like.
_SURROUNDINGS = re.compile(
    r"(?i)No module|ImportError|NotFound|not found|No such file|ENOENT|Cannot find|Could not find"
    r"|Failed to (?:load|resolve)|Permission|does not exist|not a git|refused|KeyError"
)


class Blame(Record):
    """`new` and `old` hold ids; for a check with no single results, its name or its new lines."""

    new: Sequence[str] = ()
    old: Sequence[str] = ()
    compared: bool = False
    why_not: str = ""
    may_hide: str = ""  # all that was seen is old, but for this reason there may be more
    excerpt: str = ""  # of the new failures alone, where there are old ones too

    @property
    def excused(self) -> bool:
        """The check was red at the base, and with each failure that it shows now."""
        return self.compared and not self.new


def compare(
    diff: Diff, check: config.Check, run: execute.Run, deadline: float, look_behind: bool = True
) -> Blame:
    """`run` is the check's failed run on `diff.now`."""
    everything = run.results.failures or [check.name]
    if not any(passes.is_input(check, change) for change in diff.changes):
        return Blame(old=everything, compared=True)
    has_passed = passes.has_passed(diff.root, diff.base, check)
    old = None if has_passed else oldcode.recorded(diff.root, diff.base, check)
    if has_passed or (old and old.trusted and old.passed):
        return Blame(new=everything, compared=True)
    if run.code is None or run.missing_tool:
        return Blame(why_not=f"it {run.problem}" if run.code is None else "it could not start")
    blame = None if old else _quick_look(diff, check, run, deadline)
    if blame is None:
        old = oldcode.run_check(diff.root, diff.base, check, deadline)
        blame = _against(diff, check, run, old)
    if not blame.excused:
        return blame
    plan = steps.of(check.run, os.path.join(diff.root, check.cwd))
    plan = [step for step in plan if not step.fallback]
    if why := doubts.changed_dependencies(diff) or _unread_failure(diff, plan, run, old):
        return blame.replace(compared=False, why_not=why)
    if why := doubts.hiding(plan, run.results):
        behind = _look_behind(diff, check, plan, run, deadline) if look_behind else None
        return behind or blame.replace(may_hide=why)
    return blame


def _unread_failure(
    diff: Diff, plan: list[steps.Step], run: execute.Run, old: OldRun | None
) -> str:
    """Old failures that were read one by one must not cover for a new one that was not."""
    if not old or not old.lines or (run.results.tests and all(map(doubts.is_read, plan[:-1]))):
        return ""
    added = tuple(change.path for change in diff.changes if not change.old)
    lines = filter(_FAILURE_LINE.match, _new_lines(diff.root, run, old))
    return next((f"this line is new: {line}" for line in lines if not line.startswith(added)), "")


def _look_behind(
    diff: Diff, check: config.Check, plan: list[steps.Step], run: execute.Run, deadline: float
) -> Blame | None:
    """Compare again, going on past the old failure. None where that shows nothing more."""
    if not run.results.incomplete and not all(map(doubts.is_read, plan)):
        return None
    whole = check.replace(run=onward.command(check.run, os.path.join(diff.root, check.cwd)))
    again = execute.run(
        whole.run,
        root=diff.root,
        cwd=check.cwd,
        timeout=min(check.timeout, deadline - time.monotonic()),
        junit=check.junit,
        guard=config.load_or_default(diff.root).guard,
    )
    if again.code is None or not again.results.failures:
        return None
    may_hide = doubts.hiding(plan, again.results)
    if again.results.failures == run.results.failures:
        return Blame(old=run.results.failures, compared=True, may_hide=may_hide)
    blame = _against(diff, whole, again, oldcode.run_check(diff.root, diff.base, whole, deadline))
    return blame.replace(may_hide="" if blame.new else may_hide) if blame.compared else None


def _quick_look(diff: Diff, check: config.Check, run: execute.Run, deadline: float) -> Blame | None:
    """A test may behave otherwise without its neighbours, so only a clear answer counts."""
    failed = run.results.failed
    files = {case.path for case in failed}
    if run.seconds < QUICK_LOOK_AFTER or list(run.results.runners) != ["pytest"]:
        return None
    if not files or 2 * len(files) > len({case.path for case in run.results.tests}):
        return None
    old = oldcode.run_check(diff.root, diff.base, check, deadline, only=files)
    if not old.trusted:
        return Blame(why_not=old.why_not)
    earlier = {case.id: steady.text(case.message) for case in old.results.failed}
    if all(earlier.get(case.id) == steady.text(case.message) for case in failed):
        return Blame(old=run.results.failures, compared=True)
    blame = _against(diff, check, run, old)
    alone = (
        oldcode.run_check(diff.root, diff.now, check, deadline, only=files) if blame.new else old
    )
    return blame if blame.new and set(blame.new) <= set(alone.results.failures) else None


def _against(diff: Diff, check: config.Check, run: execute.Run, old: OldRun) -> Blame:
    failed = run.results.failed
    if not old.trusted:
        return Blame(why_not=old.why_not)
    if old.passed:
        return Blame(new=run.results.failures or [check.name], compared=True)
    if not failed:
        return _by_output(diff.root, check, run, old)
    earlier = _by_current_id(diff, old.results)
    known = {case.id for case in run.results.findings if case.id in earlier}
    known |= {case.id for case in failed if _is_same(case, earlier.get(case.id), old)}
    same = [case.id for case in failed if case.id in known]
    new = [case.id for case in failed if case.id not in known]
    reached = {case.id for case in old.results.tests}
    cut_short = old.results.incomplete or not (old.results.tests or old.results.findings)
    if new and cut_short and reached.isdisjoint(new):
        why = old.results.incomplete or "it failed in another way"
        return Blame(old=same, why_not=f"the run on the old code did not get that far: {why}")
    if not new or not same:
        return Blame(new=new, old=same, compared=True)
    shown = excerpt.first_failure(_masked(diff.root, run), run.results.only(new), whole=False)
    return Blame(new=new, old=same, compared=True, excerpt=shown)


def _by_current_id(diff: Diff, results: Results) -> dict[str, Case]:
    """The old failures, also under the name that their file has after a move."""
    added = [change for change in diff.changes if not change.old]
    by_content = {change.new: change.path for change in added}
    by_name = {os.path.basename(change.path): change.path for change in added}
    moved = {
        change.path: by_content.get(change.old) or by_name.get(os.path.basename(change.path))
        for change in diff.changes
        if not change.new
    }
    return {
        case.id.replace(case.path, moved.get(case.path) or case.path, 1): case
        for case in results.failed
    }


def _is_same(now: Case, before: Case | None, old: OldRun) -> bool:
    """A test that fails here for want of a file must not excuse what the change did to it."""
    if before is None:
        return False
    if steady.text(now.message) == steady.text(before.message):
        return True
    if old.left_out or _SURROUNDINGS.search(before.message):
        return False
    return _kind(now.message) == _kind(before.message)


def _kind(message: str) -> str:
    """The type of the exception, where it is more than a failed assertion."""
    found = re.match(r"([\w.]+(?:Error|Exception))\b", message)
    return found[1] if found and found[1] != "AssertionError" else ""


def _by_output(root: str, check: config.Check, run: execute.Run, old: OldRun) -> Blame:
    if run.cut or (run.excerpt and not run.output):
        return Blame(why_not="not all of its output was kept")
    if run.problem and run.problem == old.problem:
        return Blame(old=[check.name], compared=True)
    new = _new_lines(root, run, old)
    if not new and run.code == old.code and (run.output.strip() or not old.lines):
        return Blame(old=[check.name], compared=True)
    return Blame(new=new[:MAX_NEW_LINES] or [check.name], compared=True)


def _new_lines(root: str, run: execute.Run, old: OldRun) -> list[str]:
    unseen, new = Counter(old.lines), []
    for digest, line in steady.lines(_masked(root, run), root):
        unseen[digest] -= 1
        if unseen[digest] < 0:
            new.append(line.strip()[: excerpt.MAX_WIDTH])
    return new


def _masked(root: str, run: execute.Run) -> str:
    return masking.Masker(root, config.load_or_default(root).guard).mask(excerpt.plain(run.output))
