"""`donegate prune`."""

from __future__ import annotations

import argparse
import os
import time

from donegate import config
from donegate.cli import BROKEN_EXIT, output
from donegate.errors import UsageError
from donegate.tree import location, snapshot

_LIMITS = {"days": "keep this many days", "megabytes": "keep this much for each checkout"}


def configure(parser: argparse.ArgumentParser) -> None:
    for name, meaning in _LIMITS.items():
        parser.add_argument(
            f"--{name}", type=float, metavar="N", help=f"{meaning}, whatever [retention] says"
        )


def run(args: argparse.Namespace) -> int:
    from donegate.ledger import database
    from donegate.ledger.retention import Pruning
    from donegate.report import wording

    overrides = {name: value for name in _LIMITS if (value := getattr(args, name)) is not None}
    if not all(value >= 0 for value in overrides.values()):
        raise UsageError("--days and --megabytes take a number of 0 or more")
    root = location.find_root(os.getcwd())
    shared = config.load(root).retention if root else config.Retention()
    pruning = Pruning(shared, snapshot.forget, now=time.time(), overrides=overrides)
    with output.progress("Pruning"):
        pruning.run()
        if pruning.freed["long texts"]:
            database.use(lambda db: db.executescript("VACUUM"))
    freed = +pruning.freed
    if args.json:
        output.json({"freed": freed.total(), "kinds": dict(freed), "problems": pruning.problems})
    elif freed:
        kinds = ", ".join(f"{kind} {wording.size(size)}" for kind, size in freed.most_common())
        output.text(f"Freed {wording.size(freed.total())} ({kinds}). Every count is kept.")
    else:
        output.text("Nothing is due for pruning.")
    for problem in pruning.problems:
        output.error(f"donegate prune: {problem}")
    return BROKEN_EXIT if pruning.problems else 0
