"""One request as its journal tells it."""

from __future__ import annotations

import os
import time

from donegate import session, state
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from donegate.events import Event
    from donegate.flags import Flag

UNSEEN_PROMPT = "(the request)"


class Claim(Record):
    """Exactly one of `proof`, `blocked` and `dismissed` is set."""

    did: str = ""
    proof: str = ""
    expect: Sequence[str] = ()
    screenshots: Sequence[str] = ()  # absolute
    blocked: str = ""
    dismissed: str = ""
    folder: str = ""  # where it was made
    agent: str = ""
    apart: bool = False  # a subagent made it in a worktree of its own, and it holds only there


class Request:
    def __init__(self, journal: session.Journal) -> None:
        self.journal = journal
        self.entries = state.entries(journal.file)

    def add(self, kind: str, **details: Any) -> None:
        self.journal.add(kind, **details)
        self.entries.append({"kind": kind, "time": time.time(), **details})

    def of_kind(self, kind: str) -> list[dict[str, Any]]:
        return [entry for entry in self.entries if entry["kind"] == kind]

    @property
    def started(self) -> float:
        return float(self.entries[0]["time"]) if self.entries else time.time()

    @property
    def prompt_seen(self) -> bool:
        return bool(self.of_kind("prompt"))

    @property
    def prompt(self) -> str:
        return "\n\n".join(entry["text"] for entry in self.of_kind("prompt"))

    @property
    def is_list(self) -> bool:
        return any(entry["is_list"] for entry in self.of_kind("prompt"))

    @property
    def home(self) -> str:
        """The checkout that the prompt was typed in."""
        return next((entry["root"] for entry in self.of_kind("prompt")), "")

    @property
    def client(self) -> str:
        return next((entry["client"] for entry in self.of_kind("prompt")), "")

    @property
    def requirements(self) -> dict[str, str]:
        asked = [entry["requirements"] for entry in self.entries if "requirements" in entry]
        texts = [text for group in asked for text in group]
        texts = texts if self.prompt_seen else [UNSEEN_PROMPT, *texts]
        return {f"R{number}": text for number, text in enumerate(texts, 1)}

    @property
    def claims(self) -> dict[str, Claim]:
        return self.claims_of(session.MAIN)

    def roots(self, agent: str) -> list[str]:
        """The checkouts in which this agent made a tool call that can write."""
        wrote = (entry["root"] for entry in self.of_kind("wrote") if entry["agent"] == agent)
        return list(dict.fromkeys(wrote))

    def wrote_in(self, root: str, agent: str = session.MAIN) -> bool:
        """The main agent answers for its subagents too."""
        wrote = self.of_kind("wrote")
        return any(e["root"] == root and agent in (session.MAIN, e["agent"]) for e in wrote)

    def claims_of(self, agent: str) -> dict[str, Claim]:
        """The latest claim on each requirement. The main agent's include its subagents'."""
        made = ((entry["on"], Claim(**entry["claim"])) for entry in self.of_kind("claim"))
        return {
            id_: claim
            for ids, claim in made
            if claim.agent == agent or (agent == session.MAIN and not claim.apart)
            for id_ in ids
        }

    def is_apart(self, root: str) -> bool:
        """Is it a checkout that only subagents have worked in?"""
        return root not in (self.home, *self.roots(session.MAIN))

    def left_unverified(self) -> list[str]:
        """The verdicts on subagents' own worktrees that are still there, and not in order."""
        last = {entry["root"]: entry for entry in self.of_kind("decision")}
        return [
            entry["notice"]
            for root, entry in last.items()
            if entry["notice"] and entry["outcome"] != "verified"
            if self.is_apart(root) and os.path.isdir(root)
        ]

    def must_be_judged(self, event: Event, with_claims: bool) -> bool:
        """Even with no change: an agent that was blocked, and a main agent that made a claim."""
        claimed = with_claims and not event.judged_agent and bool(self.claims)
        return claimed or self.blocks(event.judged) > 0

    def decisions(self, judged: str) -> list[dict[str, Any]]:
        """Those on the main agent, one subagent or one task."""
        return [entry for entry in self.of_kind("decision") if entry["judged"] == judged]

    def blocks(self, judged: str) -> int:
        return sum(entry["blocked"] for entry in self.decisions(judged))

    @property
    def closed(self) -> bool:
        """Was the main agent's last stop let through, with no writing since?"""
        for entry in reversed(self.entries):
            if entry["kind"] == "wrote":
                return False
            if entry["kind"] == "decision" and entry["judged"] == session.MAIN:
                return not entry["blocked"]
        return False

    def close(self) -> None:
        for entry in self.of_kind("wrote"):
            state.remove(self.journal.writing_marker(entry["root"], entry["agent"]))
        if not self.prompt_seen:  # no prompt will come to begin the next request
            session.end_current(self.journal.session)

    def number(self, root: str, flags: Sequence[Flag]) -> list[Flag]:
        """Give each flag its id, which then holds for the rest of the request."""
        ids = {entry["fingerprint"]: entry["id"] for entry in self.of_kind("flag")}
        for flag in flags:
            if flag.fingerprint not in ids:
                ids[flag.fingerprint] = f"F{len(ids) + 1}"
                self.add("flag", root=root, fingerprint=flag.fingerprint, id=ids[flag.fingerprint])
        return [flag.replace(id=ids[flag.fingerprint]) for flag in flags]

    def flag(self, flag_id: str) -> dict[str, str] | None:
        """Its `root` and `fingerprint`."""
        return next((entry for entry in self.of_kind("flag") if entry["id"] == flag_id), None)


def mark_latest(root: str, journal: session.Journal) -> None:
    """So that commands run outside the session find the request that worked here last."""
    file = state.checkout_path(root, "latest.json")
    pointer = {"session": journal.session, "request": journal.id}
    if state.load(file) != pointer:
        state.save(file, pointer)
        mark_root(root)


def mark_root(root: str) -> None:
    """So that retention can tell whose state a folder holds."""
    state.write(state.checkout_path(root, "root"), root.encode(errors="surrogateescape"))


def latest_in(root: str) -> Request | None:
    pointer = state.load(state.checkout_path(root, "latest.json"))
    return Request(session.Journal(**pointer)) if pointer else None
