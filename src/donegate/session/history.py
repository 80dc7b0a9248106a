"""What git's history says about a change: what came from commits that existed already."""

from __future__ import annotations

from donegate import session, state
from donegate.session import base as bases
from donegate.session.request import latest_in
from donegate.tree import content, git, snapshot
from donegate.tree.content import Change
from donegate.tree.snapshot import Snapshot

LONGEST_WALK = 200  # moves of HEAD in one request; past it nothing more is excused

_IMPORTS = ("pull", "merge", "checkout", "rebase", "reset")
_BY_HAND = ("(continue)", "(amend)", "(edit)", "(fixup)", "(squash)")


def published(root: str) -> Snapshot | None:
    """Where this branch left its upstream, else `origin/main`, else `main`."""
    # One process answers all of it. The upstream comes last, since git exits where there is none.
    names = ("HEAD", "main", "origin/main", "@{upstream}")
    asked = "".join(f"{name}^{{commit}}\n{name}^{{tree}}\n" for name in names).encode()
    lines = (
        git.run(root, "cat-file", "--batch-check=%(objectname)", stdin=asked, ok=(0, 128))
        .decode()
        .splitlines()
    )
    head, *branches = [*zip(lines[::2], lines[1::2], strict=False)] or [("", "")]
    for commit, tree in reversed(branches):
        if commit == head[0]:
            return Snapshot(tree=tree)
        if commit.isalnum() and (fork := git.merge_base(root, commit, "HEAD")):
            return Snapshot(tree=tree) if fork == commit else snapshot.of_commit(root, fork)
    return None


def last_commit(root: str) -> Snapshot:
    return snapshot.of_commit(root, "HEAD") if git.resolve(root, "HEAD") else snapshot.empty(root)


def current_base(root: str) -> Snapshot:
    """The running request's base, else the upstream, else the last commit."""
    request = latest_in(root)
    base = bases.load(request.journal, root, session.MAIN) if request else None
    if request and not request.closed and base and base.tree:
        return base.tree
    return published(root) or last_commit(root)


def brought_in(root: str, base: bases.Base, changes: list[Change]) -> list[Change]:
    """How pulls, rebases and switches since the base moved each of the changed paths."""
    if state.size(bases.reflog_file(root)) <= base.reflog:
        return []
    moves = state.read(bases.reflog_file(root), base.reflog).decode(errors="replace")
    reached = {each.path: each.replace(new=each.old, new_mode=each.old_mode) for each in changes}
    written: set[tuple[str, str]] = set()  # no later switch or merge makes these somebody else's
    for line in moves.splitlines()[:LONGEST_WALK]:
        ids, _, message = line.partition("\t")
        old, new, *_ = (*ids.split(), "", "")
        if not old.strip("0") or not new.strip("0") or old == new:
            continue
        step = content.changes(root, Snapshot(tree=old), Snapshot(tree=new))
        written |= _own_part(root, base, message.partition(":")[0], old, new, step)
        for change in step:
            at = reached.get(change.path)
            if at and at.new == change.old and (change.path, change.new) not in written:
                reached[change.path] = at.replace(new=change.new, new_mode=change.new_mode)
    return [
        each for each in reached.values() if (each.new, each.new_mode) != (each.old, each.old_mode)
    ]


def _own_part(
    root: str, base: bases.Base, action: str, old: str, new: str, step: list[Change]
) -> set[tuple[str, str]]:
    """The paths and contents of one move of HEAD that were written during this request."""
    if action == "commit (merge)":
        step = content.changes(root, Snapshot(tree=f"{new}^2"), Snapshot(tree=new))
    elif action.startswith(_IMPORTS) and not action.endswith(_BY_HAND):
        # Such as a subagent's commit in another worktree: new, and on no remote.
        wanted = ("--no-merges", "--format=%at %H", "--no-commit-header", "--max-count=50")
        commits = git.run(root, "rev-list", *wanted, new, "--not", old, "--remotes").decode()
        step = [
            change
            for authored, commit in map(str.split, commits.splitlines())
            if int(authored) > base.time and git.resolve(root, f"{commit}^")
            for change in content.changes(root, Snapshot(tree=f"{commit}^"), Snapshot(tree=commit))
        ]
    return {(change.path, change.new) for change in step}
