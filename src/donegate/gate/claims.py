"""Holding each claim against a rerun of its proof."""

from __future__ import annotations

import os

from donegate import guard, shell, state
from donegate.errors import GateError
from donegate.events import Event, Tool
from donegate.ledger.entry import RequirementResult
from donegate.masking import Masker
from donegate.proofs import receipts, rights, strength

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.checks.runner import Job
    from donegate.config import Config
    from donegate.flags import Flag
    from donegate.gate.scope import Scope
    from donegate.proofs.rerun import Prover
    from donegate.runs.execute import Run
    from donegate.session.request import Claim

ALL_CHECKS = "*"
OUTPUT_KEPT = 15  # lines of a proof that ran to its end


def vet(claim: Claim, history: rights.History, root: str, settings: Config) -> rights.Rerun:
    """What to run for a claim. Raises rights.RefusedError where nothing may be."""
    commands = shell.parse(claim.proof).simple_commands()
    if any(receipts.verb_of(command) in ("verify", "status") for command in commands):
        if len(commands) > 1 or claim.expect or not any(check.enabled for check in settings.check):
            raise rights.RefusedError("the gate cannot be its own proof: claim the test command")
        return rights.Rerun(command=claim.proof, folder=root, check=ALL_CHECKS)
    strength.require(claim.proof, claim.expect)
    folder = claim.folder or root
    try:
        rerun = history.rerun_of(claim.proof, folder, keep_filters=bool(claim.expect))
    except rights.RefusedError:
        if (rewritten := _as_rewritten(claim.proof, folder, root, settings)) is None:
            raise
        strength.require(rewritten, claim.expect)
        rerun = history.rerun_of(rewritten, folder, keep_filters=bool(claim.expect))
    if not rerun.check and (refusal := guard.refusal(rerun.command, rerun.folder, root, settings)):
        raise rights.RefusedError(refusal.rstrip("."))
    return rerun


def _as_rewritten(proof: str, folder: str, root: str, settings: Config) -> str | None:
    """The agent claims what it typed, and a `[[rule]]` may have run something else for it."""
    tool = Tool(kind="shell", name="Bash", input={}, command=proof)
    event = Event(kind="before_tool", name="", client="", session="", cwd=folder, tool=tool)
    return guard.before_tool(event, root, settings).command


class Examination:
    """The proofs of one judgment, on one snapshot."""

    def __init__(self, scope: Scope, jobs: Sequence[Job], deadline: float) -> None:
        self.scope, self.deadline = scope, deadline
        self.jobs = {job.check.name: job for job in jobs}
        self.history = rights.History(scope.session, scope.root, scope.settings.check)
        self.mask = Masker(scope.root, scope.settings.guard).mask
        self.flags: list[Flag] = []
        self.ran_any = False
        self._used_app: set[str] = set()
        self._reruns: dict[str, rights.Rerun] = {}

    def run(self, claimed: Sequence[RequirementResult]) -> list[RequirementResult]:
        from donegate.checks.schedule import drop_bytecode
        from donegate.gate import screenshots
        from donegate.proofs.rerun import Prover

        scope = self.scope
        drop_bytecode(scope.diff)
        with screenshots.Album(scope, self.deadline) as album:
            prelude = scope.host.prelude
            with Prover(scope.diff, scope.settings, self.deadline, album.env, prelude) as prover:
                results = [self._examine(each, prover) for each in claimed]
                self.ran_any = bool(prover.runs)
                self._used_app = prover.server.served
            results = [album.confirm(each, scope.claims[each.id]) for each in results]
            self.flags = [flag.replace(message=self.mask(flag.message)) for flag in album.flags()]
        return results

    def _examine(self, result: RequirementResult, prover: Prover) -> RequirementResult:
        claim = self.scope.claims[result.id]
        try:
            rerun = vet(claim, self.history, self.scope.root, self.scope.settings)
        except rights.RefusedError as refusal:
            return result.replace(state="refused", note=self.mask(str(refusal)))
        if held_back := self._held_back(rerun):
            return result.replace(state="not_rerun", note=held_back)
        self._reruns[result.id] = rerun
        if rerun.check == ALL_CHECKS:
            passed = all(job.result.passed for job in self.jobs.values())
            return result.replace(
                state="proved" if passed else "failed", note="" if passed else "a check is red"
            )
        job, runs_before = self.jobs.get(rerun.check), len(prover.runs)
        try:
            # One run serves a check and a proof that are the same. A recorded pass does not.
            fresh = job and not job.result.cached and not job.result.affected and job.run
            if fresh and not prover.server.is_taken():  # nobody watched whom the check talked to
                run = fresh
            else:
                run = prover.run(rerun, self._confinement(rerun))
        except GateError as error:
            note, _, said = self.mask(str(error)).partition("\n")
            return result.replace(state="failed", note=note, output=said)
        own_run = len(prover.runs) > runs_before
        result = self._read(result.replace(ran=own_run, seconds=run.seconds if own_run else 0), run)
        if result.state == "failed" and self._is_limited(rerun):
            result.note += " (rerun under the client's sandbox)"
        return result

    def _held_back(self, rerun: rights.Rerun) -> str:
        states = {name: job.result.state for name, job in self.jobs.items()}
        if not {"failed", "broken"}.isdisjoint(states.values()):
            return "not rerun while a check is red"
        if any(
            now == "pending" and rerun.check in (name, ALL_CHECKS) for name, now in states.items()
        ):
            return "its check is still running"
        if (
            self._is_limited(rerun)
            and self.scope.host.confine(rerun.command, rerun.folder, ()) is None
        ):
            return "not rerun: the gate cannot give it the limits of the agent's sandbox"
        return ""

    def _is_limited(self, rerun: rights.Rerun) -> bool:
        return not rerun.check and self.scope.host.sandboxed()

    def _confinement(self, rerun: rights.Rerun) -> Sequence[str]:
        if not self._is_limited(rerun):
            return ()
        reports = state.make_folder(state.path("running"))
        return self.scope.host.confine(rerun.command, rerun.folder, [reports]) or ()

    def _read(self, result: RequirementResult, run: Run) -> RequirementResult:
        from donegate.proofs.rerun import negated_absence, unmet

        if not run.passed:
            why = run.problem or f"exit code {run.code}"
            why = f"{run.missing_tool} is not on the hook's PATH" if run.missing_tool else why
            return result.replace(state="failed", note=why, output=run.excerpt, log=run.log)
        lines = self.mask(run.output[-20_000:]).splitlines()[-OUTPUT_KEPT:]
        shown = "\n".join(line[:300] for line in lines)
        if missing := negated_absence(result.proof, run.output):
            note = f"{missing} is not on the hook's PATH"
            return result.replace(state="failed", note=note, output=shown)
        if (wanted := unmet(result.expect, run.output)) is not None:
            note = f"its output does not hold `{wanted}` as whole words"
            return result.replace(state="failed", note=note, output=shown)
        return result.replace(state="proved", output=shown)

    def with_passed_before(self, results: Sequence[RequirementResult]) -> list[RequirementResult]:
        """Did each proof pass without the change too? That is right for a refactoring: no block."""
        from donegate.proofs import before
        from donegate.proofs.rerun import unmet

        diff = self.scope.diff
        file, both = (
            state.checkout_path(diff.root, "before.json"),
            state.digest(diff.base.id, diff.now.id),
        )
        answers = state.load(file).get(both, {})
        for result in results:
            rerun = self._reruns.get(result.id)
            if result.state != "proved" or not rerun or rerun.check == ALL_CHECKS:
                continue
            cwd = os.path.relpath(rerun.folder, diff.root)
            if (
                rerun.command in self._used_app
                or cwd.startswith(os.pardir)
                or self._is_limited(rerun)
                or self.scope.host.prelude(rerun.command)
            ):
                continue
            key = state.digest(rerun.command, cwd, list(result.expect))
            if key not in answers:

                def holds(output: str, expect: Sequence[str] = result.expect) -> bool:
                    return unmet(expect, output) is None

                job = None if result.expect else self.jobs.get(rerun.check)
                answers[key] = before.passed_before(
                    diff, rerun.command, cwd, holds, self.deadline, job.check if job else None
                )
            result.passed_before = answers[key]
        state.save(file, {both: answers})
        return list(results)
