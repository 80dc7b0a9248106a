"""What there is to judge: which change, under which config, with which claims."""

from __future__ import annotations

import os

from donegate import config, globs, state
from donegate.config import source
from donegate.errors import ConfigError
from donegate.events import Host
from donegate.flags import Flag
from donegate.record import Record
from donegate.session import base as bases
from donegate.session import ownership, trust
from donegate.tree import content, location, snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from donegate.events import Event
    from donegate.session.request import Claim, Request

UNCHANGED = "this agent changed nothing"


class Scope(Record):
    diff: content.Diff  # from the tree without this agent's changes
    base: str = "seen"  # as in `ownership.Work`
    settings: config.Config
    host: Host = Host()
    session: str = ""
    requirements: Mapping[str, str] = {}
    claims: Mapping[str, Claim] = {}
    asks_for_claims: bool = False  # only of the main agent, and only where it can be told
    is_list: bool = False
    look_for_flags: bool = True
    raised: Sequence[Flag] = ()  # for changes that no snapshot shows
    in_company: bool = False  # as in `ownership.Work`
    unclear: Sequence[str] = ()

    @property
    def root(self) -> str:
        return self.diff.root

    @property
    def needing_claims(self) -> list[str]:
        ignore = self.settings.gate.ignore
        return [c.path for c in self.diff.changes if not globs.path_matches(ignore, c.path)]

    @property
    def owes_claims(self) -> bool:
        gate = self.settings.gate
        if not self.asks_for_claims or gate.proofs == "off":
            return False
        if any(globs.path_matches(gate.proofs_for, change.path) for change in self.diff.changes):
            return True
        return (gate.proofs == "required" or self.is_list) and bool(self.needing_claims)


class Skip(Record):
    reason: str
    notice: str = ""  # for the person; most skips are silent


def is_image(path: str) -> bool:
    return path.lower().endswith((".png", ".jpg", ".jpeg", ".webp"))


def of_request(
    event: Event,
    request: Request,
    root: str,
    *,
    with_claims: bool = True,
    insist: bool = False,
    trusted: bool = False,
) -> Scope | Skip:
    """With `insist`, even an agent that changed nothing is judged. Raises GateError."""
    agent, whole = event.judged_agent, event.kind == "stop"
    taken = bases.load(request.journal, root, agent)
    demanded = insist or request.must_be_judged(event, with_claims)
    try:
        setup = (taken and taken.setup) or source.find(
            root, event.cwd, location.main_checkout(root)
        )
    except ConfigError:
        if demanded or not (taken and taken.tree) or taken.tree.id != snapshot.take(root).id:
            raise
        return Skip(reason=UNCHANGED)
    if setup is None:
        return Skip(reason=f"there is no {config.FILE_NAME} and no {source.SCRIPT}")
    if not trusted and not trust.covers(root, event, setup.file):
        notice = "donegate ran nothing: read this repository's checks, then run `donegate trust`."
        return Skip(reason="the repository is not trusted; run `donegate trust`", notice=notice)
    if agent and not (taken and taken.tree):
        return Skip(reason="the subagent's changes cannot be told apart; the main agent answers")
    claims = request.claims_of(agent) if with_claims else {}
    now = snapshot.take(root, new_outputs=_screenshots(root, claims), meanwhile=_load_the_judge)
    work = ownership.in_request(request, root, taken, now, agent)
    raised = _script_edit(root, setup, work)
    if not (work.is_any or raised or demanded):
        return Skip(reason=UNCHANGED if work.base == "seen" else "the tree is clean and published")
    shown = with_claims and whole and request.prompt_seen
    return Scope(
        diff=work.diff,
        base=work.base,
        settings=_after_pull(root, setup, work).config,
        host=event.host,
        session=event.session,
        requirements={k: text for k, text in request.requirements.items() if shown or k in claims},
        claims=claims,
        asks_for_claims=shown,
        is_list=request.is_list,
        look_for_flags=event.kind != "task_completed",  # a step may be half done on purpose
        raised=raised,
        in_company=work.in_company,
        unclear=work.unclear,
    )


def _load_the_judge() -> None:
    for module in ("gate.judge", "masking", "checks.schedule", "weakening", "impact"):
        __import__(f"donegate.{module}")


def _screenshots(root: str, claims: Mapping[str, Claim]) -> list[str]:
    """They are outputs of proofs, and no part of the work."""
    files = {os.path.realpath(file) for claim in claims.values() for file in claim.screenshots}
    inside = [file for file in files if is_image(file) and file.startswith(root + os.sep)]
    return [os.path.relpath(file, root).replace(os.sep, "/") for file in inside]


def _after_pull(root: str, setup: source.Setup, work: ownership.Work) -> source.Setup:
    """A config that came in with commits, or from another session, is not this agent's doing."""
    if not any(change.path == config.FILE_NAME and change.new for change in work.others):
        return setup
    from donegate.config import parse

    data = content.read_file(root, work.diff.base, config.FILE_NAME) or b""
    return source.Setup(file=os.path.join(root, config.FILE_NAME), tables=parse.tables(data))


def _script_edit(root: str, setup: source.Setup, work: ownership.Work) -> list[Flag]:
    """An ignored script, or the main checkout's, is outside the snapshot."""
    if not setup.script_digest or work.base != "seen":
        return []
    now = state.digest_bytes(state.read(setup.file))
    seen = (os.path.join(root, change.path) for change in (*work.diff.changes, *work.others))
    if now == setup.script_digest or setup.file in seen:
        return []
    message = f"{source.SCRIPT} was changed during this request, so it may check less than it did"
    fingerprint = state.digest(setup.script_digest, now)
    return [Flag(kind="check-edited", message=message, fingerprint=fingerprint, path=source.SCRIPT)]
