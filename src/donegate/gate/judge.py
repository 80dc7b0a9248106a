"""Gathering the facts, for a stop and for `verify` alike: checks, then proofs, then flags."""

from __future__ import annotations

import time

from donegate import state
from donegate.checks import drift, runner
from donegate.config import inputs
from donegate.flags import Flag
from donegate.gate.decide import Facts
from donegate.ledger.entry import CheckResult, RequirementResult
from donegate.runs import passes
from donegate.session import ownership
from donegate.tree import content

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.config import Check
    from donegate.gate.scope import Scope
    from donegate.runs.results import Results
    from donegate.session.request import Claim
    from donegate.tree.snapshot import Snapshot

ROUNDS = 4  # of checks and proofs on a tree that they keep changing


def judge(
    scope: Scope,
    policy: runner.Policy,
    unanswered: Sequence[content.Change] = (),
    flags_on_red: bool = False,
) -> Facts:
    """`unanswered` are earlier changes of this session that were let go red, or with flags open."""
    checks = [inputs.made_safe(scope.root, each) for each in scope.settings.check if each.enabled]
    watch = drift.Watch(scope.diff, policy)
    requirements = [_as_claimed(scope, id_, text) for id_, text in scope.requirements.items()]
    claimed = [each for each in requirements if each.proof]
    ran_before: dict[str, runner.Job] = {}
    examination, examined = None, claimed
    widened = _with_earlier(scope.diff, unanswered)
    for _ in range(ROUNDS):
        jobs = runner.run_round(checks, widened, watch, policy)
        ran_before |= {job.check.name: job for job in jobs if job.run}
        again = _may_differ(jobs, watch.drift)
        scope = _moved_on(scope, watch.now)
        if claimed and not again:
            from donegate.gate.claims import Examination

            examination = Examination(scope, jobs, policy.deadline)
            examined = examination.run(claimed)
            if examination.ran_any:
                watch.rescan()
                scope, again = _moved_on(scope, watch.now), bool(watch.drift)
        if widened.now.id != watch.now.id:
            widened = _with_earlier(scope.diff, unanswered)
        if not again or watch.is_overtaken or time.monotonic() >= policy.deadline:
            break
    flags = [*scope.raised, *(examination.flags if examination else ())]
    complete = all(job.result.state in ("passed", "old") for job in jobs)
    if scope.look_for_flags and not again and (complete or flags_on_red):
        flags += _find_flags(scope, widened, jobs, policy.deadline)
    if examination and _wants_passed_before(scope, examined) and not again:
        examined = examination.with_passed_before(examined)
    by_id = {each.id: each for each in examined}
    return Facts(
        checks=[_as_first_run(job, ran_before.get(job.check.name)) for job in jobs],
        requirements=[by_id.get(each.id, each) for each in requirements],
        flags=flags,
        diff=widened,
        unsettled=[change.path for change in watch.drift] if again else (),
        unclear=scope.unclear,
    )


def _may_differ(jobs: Sequence[runner.Job], written: Sequence[content.Change]) -> bool:
    """A red check would say the same again unless an input that it had has changed."""
    red = [job.check for job in jobs if job.result.state in ("failed", "broken")]
    if not red:
        return bool(written)
    return any(change.old and passes.is_input(check, change) for change in written for check in red)


def _as_first_run(job: runner.Job, earlier: runner.Job | None) -> CheckResult:
    """A pass from an earlier round of this judgment was a run, and saved no time."""
    return job.result.replace(cached=False) if earlier and not earlier.result.cached else job.result


def _as_claimed(scope: Scope, id_: str, text: str) -> RequirementResult:
    claim: Claim | None = scope.claims.get(id_)
    if claim is None:
        return RequirementResult(
            id=id_, text=text, state="missing" if scope.owes_claims else "unclaimed"
        )
    said = "blocked" if claim.blocked else "dismissed" if claim.dismissed else "not_rerun"
    return RequirementResult(
        id=id_,
        text=text,
        state=said,
        did=claim.did,
        proof=claim.proof,
        expect=claim.expect,
        note=claim.blocked or claim.dismissed,
    )


def _moved_on(scope: Scope, now: Snapshot) -> Scope:
    diff = scope.diff
    if now.id == diff.now.id:
        return scope
    changes = content.changes(diff.root, diff.base, now)
    base = content.overlay(diff.root, diff.base, ownership.by_checks(diff.root, changes))
    return scope.replace(diff=content.Diff(diff.root, base, now))


def _with_earlier(diff: content.Diff, unanswered: Sequence[content.Change]) -> content.Diff:
    """Widened by those of the earlier changes that nobody has touched since."""
    if not unanswered:
        return diff
    undone = content.overlay(diff.root, diff.base, [change.reversed() for change in unanswered])
    earlier = {change.path: change for change in unanswered}
    since = content.changes(diff.root, undone, diff.base)
    standing = [change.reversed() for change in since if change == earlier.get(change.path)]
    return content.Diff(diff.root, content.overlay(diff.root, diff.base, standing), diff.now)


def _wants_passed_before(scope: Scope, examined: Sequence[RequirementResult]) -> bool:
    return (
        (scope.owes_claims or scope.settings.gate.proofs == "required")
        and bool(scope.diff.changes)
        and any(each.state == "proved" for each in examined)
    )


def _find_flags(
    scope: Scope, diff: content.Diff, jobs: Sequence[runner.Job], deadline: float
) -> list[Flag]:
    """The last answer is kept, since a stop often follows `verify` or `judge` on the same tree."""
    if not diff.changes:
        return []
    gate, file = scope.settings.gate, state.checkout_path(scope.root, "flags.json")
    key = state.digest(
        diff.base.id,
        diff.now.id,
        gate.weakening,
        gate.impact,
        [(j.key, j.result.state) for j in jobs],
    )
    if (saved := state.load(file).get(key)) is not None:
        return [Flag(**each) for each in saved]
    flags: list[Flag] = []
    if gate.weakening:
        from donegate import weakening

        def results_now(check: Check) -> Results | None:
            return next((job.results for job in jobs if job.check.name == check.name), None)

        checks = [job.check for job in jobs]
        flags += weakening.find_flags(diff, checks, results_now, scope.host.hook_files, deadline)
    if gate.impact:
        from donegate import impact

        flags += impact.find_flags(diff, deadline)
    if flags:
        from donegate.masking import Masker

        mask = Masker(scope.root, scope.settings.guard).mask
        flags = [flag.replace(message=mask(flag.message)) for flag in flags]
    if time.monotonic() < deadline:
        state.save(file, {key: flags})
    return flags
