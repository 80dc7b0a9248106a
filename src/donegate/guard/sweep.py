"""What a command meets when it goes through a whole folder."""

from __future__ import annotations

import os
import time

from donegate import suspects
from donegate.globs import name_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from donegate.guard.policy import Policy


def secrets_in(folder: str, policy: Policy, hidden: bool = True, links: bool = False) -> list[str]:
    """The secret files below `folder`, as paths from it."""
    guard, key = policy.config.guard, (os.path.normpath(folder), hidden, links)
    if not guard.enabled or not os.path.isdir(folder):
        return []
    if key not in policy.listings:
        started = time.process_time()
        search = suspects.Search(folder, policy.root, guard, policy.entries_left, hidden)
        policy.entries_left -= search.entries
        files = {name: os.path.join(folder, name) for name in search.found}
        opened = (name for name, file in files.items() if links or not os.path.islink(file))
        found = [name for name in opened if policy.is_secret(files[name])]
        policy.listings[key] = sorted(found, key=lambda name: (name.count("/"), name))
        policy.deadline += time.process_time() - started
    return policy.listings[key]


def guarded_in(folder: str, policy: Policy) -> list[str]:
    """The secret files and the gate's own, as paths from `folder`."""
    own = policy.own_files.held_by(folder) if os.path.isdir(folder) else []
    return [*secrets_in(folder, policy), *own]


def takes_along(folder: str, names: Sequence[str], verb: str, policy: Policy) -> None:
    """Secrets that a command was not aimed at are the person's call."""
    if names:
        from donegate.guard import wording

        policy.object(
            "ask", wording.taken_along(policy.shown(os.path.join(folder, names[0])), verb)
        )


def matches(patterns: Iterable[str], path: str) -> bool:
    """Does a pattern match the path or any run of its parts? Most `--exclude` options work so."""
    parts = path.split("/")[-40:]
    runs = ["/".join(parts[a:b]) for a in range(len(parts)) for b in range(a + 1, len(parts) + 1)]
    return any(
        name_matches(each.removeprefix("./").removeprefix("**/").strip("/"), run)
        for each in patterns
        for run in runs
    )


def git_lists(folder: str, *arguments: str, names: Sequence[str] = ()) -> list[str]:
    """What a git command prints with `-z`. Outside a repository that is nothing."""
    from donegate.errors import GateError
    from donegate.tree import git

    try:
        listing = git.run(folder, *arguments, stdin=os.fsencode("\0".join(names)))
    except (GateError, OSError):
        return []
    return [name for name in os.fsdecode(listing).split("\0") if name]


def ignored(folder: str, names: Sequence[str]) -> list[str]:
    arguments = ("check-ignore", "--no-index", "-z", "--stdin")
    return git_lists(folder, *arguments, names=names) if names else []


def tracked(folder: str, names: Sequence[str]) -> list[str]:
    literal = [f":(literal){name}" for name in names[:500]]
    return git_lists(folder, "ls-files", "-z", "--", *literal) if names else []
