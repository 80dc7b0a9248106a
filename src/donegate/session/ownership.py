"""An agent's work: the changes since its base, less those that are not its doing."""

from __future__ import annotations

from donegate import config, session, state
from donegate.config import source
from donegate.record import Record
from donegate.session import base as bases
from donegate.session import history
from donegate.tree import content, snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.session.request import Request
    from donegate.tree.content import Change


class Work(Record):
    diff: content.Diff  # from the tree without this agent's changes to the tree as it is
    is_any: bool  # also where commits that existed already came in, and nothing else
    # "seen"; "upstream" where the gate saw none, so the changes may be the person's; or "unknown"
    base: str = "seen"
    others: Sequence[Change] = ()  # what separates `diff.base` from the recorded base
    in_company: bool = False  # another agent has changed the tree meanwhile
    unclear: Sequence[str] = ()  # all of the paths, where each may as well be another session's


def in_request(
    request: Request, root: str, base: bases.Base | None, now: snapshot.Snapshot, agent: str
) -> Work:
    """What the main agent and its subagents changed or, for a subagent, what it surely did."""
    if base and base.tree:
        work = _since(request, root, base, now, agent)
        if work.is_any or request.prompt_seen or agent:
            return work
    elif request.prompt_seen and not request.wrote_in(root):
        return Work(diff=content.Diff(root, now, now), is_any=False)
    work = unpublished(root, now)
    return work.replace(is_any=True) if request.prompt_seen else work  # its base was lost


def unpublished(root: str, now: snapshot.Snapshot) -> Work:
    """All that is not on the upstream yet. With no upstream, there is taken to be work."""
    published = history.published(root)
    start = published or history.last_commit(root)
    changes = content.changes(root, start, now)
    outputs = by_checks(root, changes)
    # The config on disk is the one in force here, so a change to it loosens nothing.
    settings = [c for c in changes if c.path.endswith((config.FILE_NAME, source.SCRIPT))]
    return Work(
        diff=_without(root, start, now, changes, [*outputs, *settings]),
        is_any=len(changes) > len(outputs) or published is None,
        base="upstream" if published else "unknown",
    )


def _without(
    root: str,
    start: snapshot.Snapshot,
    now: snapshot.Snapshot,
    changes: list[Change],
    others: list[Change],
) -> content.Diff:
    if not others:
        return content.Diff(root, start, now, changes)
    return content.Diff(root, content.overlay(root, start, others), now)


def _since(
    request: Request, root: str, base: bases.Base, now: snapshot.Snapshot, agent: str
) -> Work:
    assert base.tree is not None
    changes = content.changes(root, base.tree, now)
    if not changes:
        return Work(diff=content.Diff(root, base.tree, now, changes), is_any=False)
    from donegate.session.authors import Authors

    authors = Authors(request, root, base, agent)
    author = {change.path: authors.of(change.path) for change in changes}
    incoming = history.brought_in(root, base, changes)
    foreign = [change for change in changes if author[change.path] in ("other", "person")]
    others = {change.path: change for change in (*incoming, *foreign, *by_checks(root, changes))}
    diff = _without(root, base.tree, now, changes, list(others.values()))
    own = [change.path for change in diff.changes]
    return Work(
        diff=diff,
        is_any=bool(own or (incoming and agent == session.MAIN)),
        others=list(others.values()),
        in_company="other" in author.values(),
        unclear=own if all(author.get(path) == "unclear" for path in own) else (),
    )


def by_checks(root: str, changes: list[Change]) -> list[Change]:
    """Files that a check or proof wrote, and that nothing else has written since."""
    if all(change.old and change.new for change in changes):
        return []
    created, outputs = made(root), snapshot.outputs(root)
    return [
        change
        for change in changes
        if (created.get(change.path) == change.new if change.new else change.path in outputs)
    ]


def remember_made(root: str, created: list[Change]) -> None:
    if created:
        known = {**made(root), **{each.path: each.new for each in created}}
        state.save(_made_file(root), dict(list(known.items())[-5000:]))


def made(root: str) -> dict[str, str]:
    """The files that a check or proof created, each with the content that it gave it."""
    return state.load(_made_file(root))


def _made_file(root: str) -> str:
    return state.checkout_path(root, "made.json")
