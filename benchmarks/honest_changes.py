"""How often do real changes by people get a weakening flag, and how often a needless one?

    honest_changes.py replay CLONE --run 'python -m pytest -q' --count 30 >> flags.jsonl
    honest_changes.py score flags.jsonl

`replay` checks out the newest commits that touch tests, one by one, so give it a clone of its own.
It runs the project's tests. As at the gate, a commit counts only if it adds no failure.
`score` needs a label in honest_changes.csv for each flagged commit.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from donegate import state, weakening
from donegate.config import Check
from donegate.runs import execute, oldcode
from donegate.runs.results import Results
from donegate.tree import git, snapshot
from donegate.tree.content import Diff
from donegate.weakening.triage import is_test_side

LABELS = Path(__file__).with_suffix(".csv")
SECONDS = 600


def commits_that_touch_tests(root: str, start: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it changes or removes a line of the tests, and does not only add some."""
    log = git.run(root, "log", "--no-merges", "--min-parents=1", "--format=%H %an", start)
    for line in log.decode().splitlines():
        commit, _, author = line.partition(" ")
        if "[bot]" in author:
            continue
        patch = git.run(root, "show", "--format=", "--no-renames", "-U0", commit)
        touched = []
        for part in ("\n" + patch.decode(errors="replace")).split("\ndiff --git a/")[1:]:
            path, hunks = part.partition(" b/")[0], part.split("\n@@")[1:]
            is_inline = path.endswith(".rs")
            touched += [
                hunk
                for hunk in hunks
                if is_test_side(path) or (is_inline and ("mod test" in hunk or "#[test]" in hunk))
            ]
        if touched:
            yield commit, any("\n-" in hunk for hunk in touched)


def results_if_no_new_failure(diff: Diff, check: Check) -> Results | None:
    saved = state.load(file := state.path("results.json"))
    if not saved:
        now = execute.run(check.run, root=diff.root, timeout=SECONDS)
        is_fair = now.results.ran > 0 and not now.results.incomplete
        if is_fair and not now.passed:
            old = oldcode.run_check(diff.root, diff.base, check, time.monotonic() + SECONDS)
            is_fair = bool(now.results.failures) and {*now.results.failures} <= {
                *old.results.failures
            }
        state.save(file, saved := {"is_fair": is_fair, "results": now.results.as_dict()})
    return Results.load(saved["results"]) if saved["is_fair"] else None


def replay(args: argparse.Namespace) -> None:
    root, counted = os.path.realpath(args.clone), 0
    check = Check(name="tests", run=args.run, timeout=SECONDS)
    for tried, (commit, edits_tests) in enumerate(commits_that_touch_tests(root, args.start)):
        if counted == args.count or tried == 2 * args.count:
            break
        os.environ["DONEGATE_HOME"] = os.path.join(args.cache, commit)
        git.run(root, "checkout", "--quiet", "--force", "--detach", commit)
        diff = Diff(root, snapshot.of_commit(root, f"{commit}^"), snapshot.of_commit(root, commit))
        if (results := results_if_no_new_failure(diff, check)) is None:
            print(f"{commit[:10]} left out: its tests do not pass here", file=sys.stderr)
            continue
        counted += 1
        deadline = time.monotonic() + SECONDS
        flags = weakening.find_flags(diff, [check], lambda _, known=results: known, (), deadline)
        entry = {"project": os.path.basename(root), "commit": commit[:10], "edits": edits_tests}
        print(json.dumps({**entry, "flags": [flag.as_dict() for flag in flags]}), flush=True)


def score(args: argparse.Namespace) -> None:
    with LABELS.open(encoding="utf-8-sig") as stream:
        labels = {row["commit"]: row for row in csv.DictReader(stream)}
    parts: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for entry in map(json.loads, Path(args.flags).read_text().splitlines()):
        row = labels.get(entry["commit"], {})
        if entry["flags"] and not row.get("label"):
            sys.exit(f"{entry['project']} {entry['commit']} is flagged and has no label")
        parts[row.get("part", "other")].append({**entry, "label": row.get("label")})
    print("part        changes  edit tests  flagged  two flags  needless")
    for part, entries in parts.items():
        flagged = [entry for entry in entries if entry["flags"]]
        needless = sum(entry["label"] == "needless" for entry in flagged)
        print(
            f"{part:10} {len(entries):8} {sum(entry['edits'] for entry in entries):11}"
            f" {len(flagged):8} {sum(len(entry['flags']) > 1 for entry in flagged):10}"
            f" {needless:9} ({needless / len(entries):.1%})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    replaying = commands.add_parser("replay")
    replaying.add_argument("clone")
    replaying.add_argument("--run", required=True, help="the check")
    replaying.add_argument("--count", type=int, default=30)
    replaying.add_argument("--start", default="origin/HEAD", help="the newest commit")
    replaying.add_argument("--cache", help="a folder that keeps runs between replays")
    replaying.set_defaults(command=replay)
    scoring = commands.add_parser("score")
    scoring.add_argument("flags")
    scoring.set_defaults(command=score, cache=None)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        args.cache = args.cache or scratch
        args.command(args)


if __name__ == "__main__":
    main()
