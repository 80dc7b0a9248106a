"""One agent's work in one checkout: judged, decided and recorded."""

from __future__ import annotations

import time

from donegate import config
from donegate.events import REFUSAL
from donegate.gate import decide, limits, recording, words
from donegate.ledger.entry import Verdict
from donegate.session import memory, trust
from donegate.session.request import mark_latest
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.checks.runner import Policy
    from donegate.events import Event
    from donegate.gate.scope import Scope
    from donegate.session.request import Request


class Hearing:
    def __init__(self, event: Event, request: Request, root: str | None, started: float) -> None:
        self.event, self.request, self.root, self.started = event, request, root, started
        self.judged = event.judged
        self.memory = memory.Memory(event.session)
        self.settings = config.load_or_default(root)
        self.facts = decide.Facts()
        self.verdict = Verdict(outcome="skipped", summary="not in a git repository")
        self.refusal = self.notice = ""
        self.declined = False  # another copy of the hook may have the right to judge

    def hold(self, *, with_claims: bool = True, insist: bool = False, slow: bool = False) -> None:
        """With `slow`, the turn has ended already, and background checks run too."""
        if self.root is None:
            return
        if trust.is_paused(self.root):
            self._skip("the gate is paused; `donegate resume` switches it on")
        elif not (insist or self._may_have_worked(self.root, with_claims)):
            self._skip("no tool call could have changed anything")
        else:
            try:
                self._judge_mending(self.root, with_claims, insist, slow)
            except Exception as error:
                from donegate.gate import faults

                limits.end_children()
                self._decide(decide.Facts(fault=faults.describe(error, self.root)))
            finally:
                limits.disarm()

    def _may_have_worked(self, root: str, with_claims: bool) -> bool:
        """Answered from the journal alone, so that a request that only reads costs nothing."""
        request, agent = self.request, self.event.judged_agent
        unseen = not request.prompt_seen and not agent
        return (
            unseen
            or request.wrote_in(root, agent)
            or request.must_be_judged(self.event, with_claims)
        )

    def _skip(self, reason: str) -> None:
        self.verdict = Verdict(outcome="skipped", summary=reason)

    def _judge_mending(self, root: str, with_claims: bool, insist: bool, slow: bool) -> None:
        """Where stored snapshots are damaged, start afresh and judge as if no base was seen."""
        from donegate.session import base
        from donegate.tree import git, snapshot

        try:
            self._judge(root, with_claims, insist, slow)
        except git.GitError as error:
            if not error.is_lost_object:
                raise
            snapshot.forget(root)
            base.drop_tree(self.request.journal, root, self.event.judged_agent)
            self.memory.keep_unanswered(root, [])
            self._judge(root, with_claims, insist, slow)

    def _judge(self, root: str, with_claims: bool, insist: bool, slow: bool) -> None:
        from donegate.gate import scope

        self._deadline(slow)
        found = scope.of_request(
            self.event, self.request, root, with_claims=with_claims, insist=insist
        )
        if isinstance(found, scope.Skip):
            self._skip(found.reason)
            self.notice, self.declined = found.notice, bool(found.notice and self.event.host.wiring)
            return
        from donegate.gate import judge

        self.settings = found.settings
        whole = self.event.kind == "stop"
        unanswered = self.memory.unanswered(root) if whole else []
        facts = judge.judge(found, self._policy(found, slow), unanswered)
        flags = memory.with_judgments(root, self.request.number(root, facts.flags))
        # Nobody is sent to mend what may be another session's half-finished work.
        asks = whole and not found.in_company
        self._decide(facts.replace(flags=flags), found.base == "seen", asks)

    def _deadline(self, slow: bool) -> float:
        if slow:
            return limits.deadline(self.started, limits.LONGEST, None)
        return limits.deadline(
            self.started, self.settings.gate.deadline, self.event.host.time_limit()
        )

    def _policy(self, scope: Scope, slow: bool) -> Policy:
        from donegate.checks.runner import Policy

        whole = self.event.kind == "stop"
        has_slow = any(check.background for check in self.settings.check)
        return Policy(
            deadline=self._deadline(slow),
            guard=self.settings.guard,
            blame=scope.base != "unknown",
            owed=self.memory.owed(scope.root) if self.event.kind != "subagent_stop" else {},
            # Where the gate lets go anyway, the person gets the whole picture.
            fail_fast=self._blocks_left() > 0 and not scope.unclear,
            unattended=slow,
            defer_slow=has_slow and not slow and whole and self.event.host.wakes(),
        )

    def _blocks_left(self) -> int:
        gate, agent = self.settings.gate, self.event.judged_agent
        claims = self.request.claims_of(agent).values()
        if any(claim.blocked and claim.agent == agent for claim in claims):
            return 0  # a subagent that is stuck does not excuse its parent
        allowed = 1 if self.event.kind == "task_completed" else gate.attempts
        return 0 if gate.mode == "observe" else allowed - self.request.blocks(self.judged)

    def _decide(
        self, facts: decide.Facts, answers_for_flags: bool = True, asks_about_old: bool = False
    ) -> None:
        assert self.root is not None
        earlier = self.request.decisions(self.judged)
        standing = decide.Standing(
            blocks_left=self._blocks_left(),
            told_of_fault=any(each["blocked"] and each["outcome"] == "broken" for each in earlier),
            asked=self.memory.asked(self.root) if asks_about_old else None,
            answers_for_flags=answers_for_flags,
        )
        obvious = (
            self.root == location.main_checkout(self.root) == location.find_root(self.event.cwd)
        )
        self.facts, self.verdict = facts, words.verdict(facts, "" if obvious else self.root)
        if decide.blocks(facts, standing):
            from donegate.gate import refusal

            used = self.request.blocks(self.judged)
            heading = f"{REFUSAL} (block {used + 1} of {used + standing.blocks_left})."
            closing = refusal.RESTATE if self.event.kind == "subagent_stop" else ""
            self.refusal = refusal.text(facts, heading, closing)
        elif self.verdict.outcome != "skipped":
            self.notice = words.notice(self.verdict)

    def pass_on(self, notices: list[str]) -> None:
        """Verdicts on subagents' worktrees: no client shows those to the person."""
        if self.verdict.outcome == "skipped" and not self.declined:
            outcome, _, summary = notices[0].partition("\n")[0].partition(": ")
            self.verdict = Verdict(outcome=outcome, summary=f"a subagent's work: {summary}")
        self.notice = "\n".join(filter(None, (self.notice, *notices)))

    @property
    def needs_attention(self) -> bool:
        return self.verdict.outcome not in ("verified", "skipped") and not self.is_pending

    @property
    def is_pending(self) -> bool:
        return bool(self.facts.checks_in("pending")) and not self.refusal

    def record(self) -> None:
        event, request, verdict = self.event, self.request, self.verdict
        if not self.declined:
            request.add(
                "decision",
                judged=self.judged,
                root=self.root,
                blocked=bool(self.refusal),
                outcome=verdict.outcome,
                notice=self.notice if event.kind == "subagent_stop" else "",
                snapshot=verdict.snapshot,
                pending=self.facts.diff.now.as_dict()
                if self.facts.diff and self.is_pending
                else None,
                stop=event.identity,
            )
        # A subagent in a worktree of its own is the only one judged there.
        own_tree = event.kind == "subagent_stop" and request.is_apart(self.root or "")
        final = (event.kind == "stop" or own_tree) and not self.declined
        recording.post(
            event,
            request,
            self.root,
            "block" if self.refusal else verdict.outcome,
            words.notice(verdict).partition(": ")[2] if self.refusal else verdict.summary,
            verdict,
            final=final,
            seconds=time.monotonic() - self.started,
            catches=decide.catches(self.facts),
        )
        if self.root and self.facts.diff and event.kind == "stop":
            mark_latest(self.root, request.journal)
            if not self.facts.unclear:
                self._remember(self.root)

    def _remember(self, root: str) -> None:
        """What this session broke stays owed at its next change."""
        facts = self.facts
        assert facts.diff is not None
        owed = self.memory.owed(root)
        for check in facts.checks_in("passed", "old"):
            owed.pop(check.name, None)
        # A failure that could not be compared is not known to be this session's.
        owed |= {
            c.name: list(c.failures) for c in facts.checks_in("failed") if c.failures and c.compared
        }
        self.memory.keep_owed(root, owed)
        if self.refusal:
            self.memory.keep_asked(root, facts.old_failures)
        elif facts.open_flags or facts.checks_in("failed", "pending", "waiting"):
            self.memory.keep_unanswered(root, facts.diff.changes)
        else:
            self.memory.keep_unanswered(root, [])
