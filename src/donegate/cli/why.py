"""`donegate why`."""

from __future__ import annotations

import argparse
import os
import time

from donegate.cli import output
from donegate.errors import UsageError
from donegate.ledger.entry import Entry
from donegate.tree import location


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-n", "--last", type=int, default=20, metavar="N", help="how many to show (default: 20)"
    )


def run(args: argparse.Namespace) -> int:
    from donegate.ledger import store

    if not 0 < args.last < 2**63:
        raise UsageError("--last takes a count of 1 or more")
    root = location.find_root(os.getcwd()) or os.path.realpath(os.getcwd())
    entries = store.last_decisions(root, args.last)
    if args.json:
        output.json([_fields(entry) for entry in entries])
    elif entries:
        output.text("\n".join(map(_line, entries)))
    else:
        output.text(
            f"No decision is recorded in {root}. "
            "If an agent has stopped here, the hook did not run: `donegate doctor` finds out why."
        )
    return 0


def _fields(entry: Entry) -> dict[str, object]:
    own = ("time", "event", "decision", "reason", "agent", "seconds")
    return {name: getattr(entry, name) for name in own} | {
        "request": entry.request.id,
        "session": entry.request.session,
        "client": entry.request.client,
    }


def _line(entry: Entry) -> str:
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time))
    reason = entry.reason.strip().replace("\n", "\n    ")
    return f"{when}  {entry.event:<13} {entry.decision:<10}  {reason}"
