"""`donegate impact`."""

from __future__ import annotations

import argparse
import os
from typing import TYPE_CHECKING

from donegate.cli import output
from donegate.errors import UsageError
from donegate.tree import location

if TYPE_CHECKING:
    from donegate.impact.listing import Row
    from donegate.tree.snapshot import Snapshot


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--base",
        metavar="REV",
        help="compare with the point where this revision and HEAD part "
        "(default: the running request's base, else the upstream, else HEAD)",
    )
    parser.add_argument(
        "--limit", type=int, default=50, metavar="N", help="places to list; 0 for all (default: 50)"
    )


def run(args: argparse.Namespace) -> int:
    from donegate.impact import listing
    from donegate.tree import content, snapshot

    if args.limit < 0:
        raise UsageError("--limit takes a count, or 0 for all places")
    root = location.find_root(os.getcwd())
    if root is None:
        raise UsageError("this folder is in no git repository")
    with output.progress("Searching"):
        diff = content.Diff(root, _base(root, args.base), snapshot.take(root))
        rows, total = listing.rows(diff, args.limit or None)
    if args.json:
        output.json(rows)
        if total > len(rows):
            output.error(_more(total - len(rows)))
    elif rows:
        output.text(_for_people(rows, total))
    elif diff.changes:
        output.text(
            "Nothing outside the diff names what it removed, renamed or gave another signature. "
            "A change of behaviour alone does not show here."
        )
    else:
        output.text("Nothing has changed since the base. `--base REV` names another one.")
    return 0


def _base(root: str, rev: str | None) -> Snapshot:
    from donegate.session import history
    from donegate.tree import git, snapshot

    if rev is None:
        return history.current_base(root)
    commit = git.resolve(root, f"{rev}^{{commit}}")
    if commit is None:
        raise UsageError(f"{rev} is no revision here; a shallow clone may have to fetch it first")
    return snapshot.of_commit(root, git.merge_base(root, commit, "HEAD") or commit)


def _for_people(rows: list[Row], total: int) -> str:
    files: dict[str, list[Row]] = {}
    for row in rows:
        files.setdefault(row["path"], []).append(row)
    lines = []
    for places in files.values():
        why = ""
        for row in places:
            if row["why"] != why:
                why = row["why"]
                lines.append(f"{row['level']}: {why}")
            lines.append(f"  {row['path']}:{row['line']}  {row['text']}")
        lines += [f"  tests: {', '.join(places[0]['tests']) or 'none found'}", ""]
    if total > len(rows):
        lines.append(_more(total - len(rows)))
    return "\n".join(lines).rstrip()


def _more(count: int) -> str:
    return f"{count} more of lower rank: `--limit 0` lists them all."
