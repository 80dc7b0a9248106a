"""`donegate judge`: print the receipt for a written judgment on a flag."""

from __future__ import annotations

import argparse

from donegate.cli import output
from donegate.errors import UsageError
from donegate.proofs import receipts


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("flags", nargs="+", metavar="F", help="such as F1")
    parser.add_argument("judgment", help="why it is right as it is; the person reads this")


def run(args: argparse.Namespace) -> int:
    ids = [each.upper() for each in args.flags]
    for each in ids:
        if not (each.startswith("F") and each[1:].isdigit()):
            raise UsageError(f"{each} is no flag id: write donegate judge F1 'your reason'")
    if not args.judgment.strip():
        raise UsageError("the judgment is empty: say why the change is right as it is")
    output.receipt(receipts.line("judge", on=ids, judgment=args.judgment), args.json)
    return 0
