"""The gate's judgment on demand: for an agent, a person or CI. It never blocks anyone."""

from __future__ import annotations

import os
import time
from contextlib import contextmanager

from donegate import config, session, state
from donegate.checks.runner import Policy
from donegate.config import source
from donegate.errors import GateError, UsageError
from donegate.events import Event, Host
from donegate.gate import decide, judge, recording, scope, words
from donegate.ledger.entry import Verdict
from donegate.record import Record
from donegate.session import memory, ownership
from donegate.session.request import Request, latest_in, mark_root
from donegate.tree import content, git, location, snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from donegate.flags import Flag
    from donegate.ledger import entry

NO_DEADLINE = 24 * 3600  # no client is waiting; each check still has its timeout
NO_CONFIG = f"there is no {config.FILE_NAME} and no {source.SCRIPT}; `donegate init` writes one"


class NothingToJudgeError(GateError):
    """The outcome is `skipped`."""


class Result(Record):
    request: entry.Request
    verdict: Verdict
    facts: decide.Facts


def run(folder: str, host: Host, shell_session: str, base: str | None) -> Result:
    """Judge the tree that holds `folder`, and record that."""
    started = time.monotonic()
    root = location.find_root(folder)
    event = Event(kind="stop", name="verify", client="", session="", cwd=folder, host=host)
    request = None
    try:
        if root is None:
            raise NothingToJudgeError("not in a git repository")
        deadline = started + NO_DEADLINE
        if base is not None:
            facts = against(root, folder, base, host, deadline)
        elif request := _request(root, shell_session):
            event = event.replace(session=request.journal.session, client=request.client)
            facts = _of_request(event, request, root, deadline)
        else:
            facts = checkout(root, folder, host, deadline)
        verdict = words.verdict(facts)
    except UsageError:
        raise
    except NothingToJudgeError as why:
        facts, verdict = decide.Facts(), Verdict(outcome="skipped", summary=str(why))
    except GateError as error:
        facts = decide.Facts(fault=str(error))
        verdict = words.verdict(facts)
    # The agent's own run is part of its request, which only a stop ends. Any other stands alone.
    if not shell_session:
        event, request = event.replace(session="", client=""), None
    if root:
        mark_root(root)
    spent = time.monotonic() - started
    recording.post(
        event,
        request,
        root,
        verdict.outcome,
        verdict.summary,
        verdict,
        final=request is None,
        seconds=spent,
    )
    return Result(request=recording.describe(event, request, root), verdict=verdict, facts=facts)


def _request(root: str, shell_session: str) -> Request | None:
    """The caller's own; for a person, the last one here while the tree is still its work."""
    if shell_session and (journal := session.latest(shell_session)):
        return Request(journal)
    request = latest_in(root)
    if request is None or not request.prompt_seen:
        return None
    judged = {each["snapshot"] for each in request.decisions(session.MAIN)[-1:]}
    return request if not request.closed or snapshot.take(root).id in judged else None


def _of_request(event: Event, request: Request, root: str, deadline: float) -> decide.Facts:
    found = scope.of_request(event, request, root, insist=True, trusted=True)
    if isinstance(found, scope.Skip):
        raise NothingToJudgeError(NO_CONFIG)
    if request.closed:  # the person may have mended the config since
        on_disk = source.find(root, event.cwd, location.main_checkout(root))
        edited = any(change.path == config.FILE_NAME for change in found.diff.changes)
        found = found.replace(settings=on_disk.config) if on_disk and not edited else found
    known = memory.Memory(event.session)
    policy = Policy(deadline=deadline, guard=found.settings.guard, owed=known.owed(root))
    facts = judge.judge(found, policy, known.unanswered(root))
    return facts.replace(flags=memory.with_judgments(root, request.number(root, facts.flags)))


def checkout(root: str, folder: str, host: Host, deadline: float) -> decide.Facts:
    """Outside any request: the checks on disk, and flags for all that is not published yet."""
    setup = source.find(root, folder, location.main_checkout(root))
    if setup is None:
        raise NothingToJudgeError(NO_CONFIG)
    diff = ownership.unpublished(root, snapshot.take(root)).diff
    found = scope.Scope(diff=diff, settings=setup.config, host=host)
    facts = judge.judge(found, Policy(deadline=deadline, guard=found.settings.guard, blame=False))
    return facts.replace(flags=memory.with_judgments(root, _numbered(facts)))


def against(root: str, folder: str, rev: str, host: Host, deadline: float) -> decide.Facts:
    """Config and base come from `rev`, so that a branch cannot loosen its own gate."""
    commit = git.resolve(root, f"{rev}^{{commit}}")
    if commit is None:
        raise GateError(f"--base {rev} is no revision here; a shallow clone must fetch it first")
    # What happened on `rev` after the branch left it is not the branch's doing.
    start = snapshot.of_commit(root, git.merge_base(root, commit, "HEAD") or commit)
    diff = content.Diff(root, start, snapshot.take(root))
    setup = _setup_at(root, commit) or source.find(root, folder, location.main_checkout(root))
    if setup is None:
        raise NothingToJudgeError(NO_CONFIG)
    settings = setup.config
    policy = Policy(deadline=deadline, guard=settings.guard, narrow=False)
    facts = judge.judge(
        scope.Scope(diff=diff, settings=settings, host=host), policy, flags_on_red=True
    )
    return facts.replace(flags=_numbered(facts))


def _numbered(facts: decide.Facts) -> list[Flag]:
    return [flag.replace(id=f"F{number}") for number, flag in enumerate(facts.flags, 1)]


def _setup_at(root: str, commit: str) -> source.Setup | None:
    from donegate.config import parse
    from donegate.errors import ConfigError

    tree = snapshot.of_commit(root, commit)
    if (data := content.read_file(root, tree, config.FILE_NAME)) is not None:
        try:
            return source.Setup(file=config.FILE_NAME, tables=parse.tables(data))
        except ConfigError:
            return None  # the branch may be the one that mends it
    if (data := content.read_file(root, tree, source.SCRIPT)) is not None:
        return source.from_script(os.path.join(root, source.SCRIPT), data, ".", inline=True)
    return None


@contextmanager
def temporary_state() -> Iterator[None]:
    """For a state folder that cannot be written, as in a sandboxed shell."""
    import tempfile

    chosen = os.environ.get("DONEGATE_HOME", "")
    with tempfile.TemporaryDirectory(prefix="donegate-") as folder:
        os.environ["DONEGATE_HOME"] = folder
        try:
            yield
        finally:
            os.environ["DONEGATE_HOME"] = chosen


def state_is_writable() -> bool:
    try:
        state.write(state.path("writable"), b"yes")
    except OSError:
        return False
    return True
