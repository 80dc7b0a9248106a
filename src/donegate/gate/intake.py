"""Recording claims and judgments from their receipts, and saying at once what will not count."""

from __future__ import annotations

from donegate import config, session
from donegate.config import source
from donegate.gate import claims
from donegate.masking import Masker
from donegate.proofs import receipts, rights
from donegate.session import base, memory, prompts
from donegate.session.request import Claim, Request, mark_latest
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from donegate.events import Event

LOST = (
    "donegate: a claim or judgment was NOT recorded, because its receipt did not reach the gate. "
    "Run that command again by itself, with no pipe, redirection or `&`."
)
UNNAMED = (
    "donegate: a receipt counts only from a plain `donegate claim` or `donegate judge` in your "
    "own command line, so this one was NOT recorded."
)


def record(event: Event, root: str | None) -> str:
    """What the agent must be told, or ""."""
    tool = event.tool
    assert tool is not None
    if not (issued := receipts.issued(tool.command)):
        return UNNAMED if any(each.get("verb") for each in receipts.found(tool.output)) else ""
    found = [each for each in receipts.found(tool.output) if each.get("verb") in issued]
    explained = any(f"donegate {verb}: " in tool.output for verb in issued)  # a usage error
    notes = [LOST] if len(found) < len(issued) and not explained else []
    with session.lock(event.session, "claims"):
        request = Request(session.current(event.session))
        if tool.id and any(entry["id"] == tool.id for entry in request.of_kind("receipts")):
            return ""  # the hook is wired twice
        request.add("receipts", id=tool.id)
        intake = _Intake(event, request, root)
        for receipt in found:
            notes += intake.claim(receipt) if receipt["verb"] == "claim" else intake.judge(receipt)
    return intake.mask("\n".join(notes))


class _Intake:
    def __init__(self, event: Event, request: Request, root: str | None) -> None:
        self.event, self.request = event, request
        self.root = root or request.home or event.cwd
        taken = base.load(request.journal, self.root, session.MAIN)
        main = location.main_checkout(root) if root else self.root
        setup = (taken and taken.setup) or source.readable(self.root, event.cwd, main)
        self.settings = setup.config if setup else config.Config()
        self.mask = Masker(root, self.settings.guard).mask

    def claim(self, receipt: dict[str, Any]) -> list[str]:
        given = Claim(**receipt["claim"])
        texts = {key: self.mask(getattr(given, key)) for key in ("did", "blocked", "dismissed")}
        in_worktree = self.root != location.main_checkout(self.root)
        apart = bool(self.event.agent) and in_worktree and self.request.is_apart(self.root)
        claim = given.replace(**texts, agent=self.event.agent, apart=apart)
        if any(self.mask(text) != text for text in (claim.proof, *claim.expect)):
            return [
                "donegate: the claim was NOT recorded: it holds a secret's value. Leave that out."
            ]
        known = self.request.requirements
        on = [each for each in receipt["on"] if each in known]
        notes = [
            f"donegate: there is no {each}. This request has {', '.join(known)}; "
            "use --add for a requirement of your own."
            for each in receipt["on"]
            if each not in known
        ]
        added = prompts.shorten(self.mask(receipt["add"]))
        new = [added] if added and added not in known.values() else []
        if added:
            on.append(
                next((id_ for id_, text in known.items() if text == added), f"R{len(known) + 1}")
            )
        if not on:
            return notes
        self.request.add("claim", on=on, claim=claim.as_dict(), requirements=new)
        mark_latest(self.root, self.request.journal)
        notes += [f"donegate: recorded as {on[-1]}."] if new else []
        try:
            if claim.proof:
                history = rights.History(self.event.session, self.root, self.settings.check)
                claims.vet(claim, history, self.root, self.settings)
        except rights.RefusedError as refusal:
            notes.append(f"donegate: the claim on {', '.join(on)} will not count: {refusal}.")
        return notes

    def judge(self, receipt: dict[str, Any]) -> list[str]:
        notes = []
        for flag_id in receipt["on"]:
            if raised := self.request.flag(flag_id):
                judgment = self.mask(receipt["judgment"])
                memory.keep_judgment(raised["root"], raised["fingerprint"], judgment)
            else:
                notes.append(f"donegate: there is no flag {flag_id}. `donegate verify` lists them.")
        return notes
