"""`donegate claim`: validate a claim and print its receipt. It runs nothing."""

from __future__ import annotations

import argparse
import os

from donegate.cli import output
from donegate.errors import UsageError
from donegate.proofs import receipts

TEXT_LIMIT = 4000  # characters; a client cuts a longer receipt out of the tool's output


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("requirements", nargs="*", metavar="R", help="such as R1 R2")
    parser.add_argument("--add", metavar="TEXT", help="a requirement of your own")
    parser.add_argument("--did", metavar="TEXT", default="", help="what you did")
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--proof", metavar="COMMAND", help="a command that you ran and that can fail")
    kind.add_argument("--blocked", metavar="WHY", help="you are stuck, or wait for an answer")
    kind.add_argument("--dismiss", metavar="WHY", help="no requirement, or no command can show it")
    parser.add_argument(
        "--expect", metavar="WORDS", action="append", default=[], help="what the output must hold"
    )
    parser.add_argument(
        "--screenshot", metavar="FILE", action="append", default=[], help="an image of the result"
    )


def run(args: argparse.Namespace) -> int:
    ids = [each.upper() for word in args.requirements for each in word.split(",") if each]
    _validate(args, ids)
    claim = {
        "did": args.did,
        "proof": args.proof or "",
        "expect": args.expect,
        "screenshots": [os.path.abspath(file) for file in args.screenshot],
        "blocked": args.blocked or "",
        "dismissed": args.dismiss or "",
        "folder": os.getcwd(),
    }
    given = {key: value for key, value in claim.items() if value}
    output.receipt(receipts.line("claim", on=ids, add=args.add or "", claim=given), args.json)
    return 0


def _validate(args: argparse.Namespace, ids: list[str]) -> None:
    if not ids and not args.add:
        raise UsageError("name a requirement, such as R1, or give your own with --add")
    for each in ids:
        if not (each.startswith("R") and each[1:].isdigit()):
            raise UsageError(f"{each} is no requirement id: they are R1, R2, ...")
    for option in ("add", "proof", "blocked", "dismiss", "expect"):
        value = getattr(args, option)
        for text in value if isinstance(value, list) else [] if value is None else [value]:
            if not text.strip() or len(text) > TEXT_LIMIT:
                raise UsageError(f"--{option} takes 1 to {TEXT_LIMIT:,} characters")
    if args.proof is None:
        if args.expect or args.screenshot:
            raise UsageError("--expect and --screenshot go with --proof")
    elif not args.did.strip():
        raise UsageError("say what you did with --did")
