"""`donegate sync`, and what `report` shares with it."""

from __future__ import annotations

import argparse
import os

from donegate.cli import output
from donegate.errors import UsageError
from donegate.tree import location


def configure(parser: argparse.ArgumentParser) -> None:
    add_url_option(parser)
    parser.add_argument("--all", action="store_true", help="every repository, not only this one")
    parser.add_argument(
        "--with-text",
        action="store_true",
        help="also push prompts, commands and outputs, those of earlier requests too",
    )
    parser.add_argument(
        "--again", action="store_true", help="push every request anew, replacing what is there"
    )


def add_url_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", help="the team's PostgreSQL (default: $DONEGATE_TEAM_URL)")
    # argparse would repeat a misplaced URL, password and all, in its error.
    parser.add_argument("stray", nargs="*", help=argparse.SUPPRESS)


def refuse_stray_words(args: argparse.Namespace) -> None:
    if args.stray:
        raise UsageError("this command takes options only; a database's URL goes after --url")


def chosen_repository(args: argparse.Namespace) -> str | None:
    root = None if args.all else location.find_root(os.getcwd())
    return root and location.main_checkout(root)


def run(args: argparse.Namespace) -> int:
    from donegate.ledger import sync
    from donegate.report import naming, wording

    refuse_stray_words(args)
    repository = chosen_repository(args)
    if repository is None and not args.all:
        # The ledger also knows this person's other projects, which are not the team's business.
        raise UsageError("this folder is in no git repository; go to one, or push all with --all")
    push = sync.Push(naming.team_name, args.with_text, args.again)
    with output.progress("Pushing the ledger"):
        push.run(args.url, repository)
    if args.json:
        output.json({"pushed": len(push.requests), "with_text": args.with_text})
    elif push.requests:
        how = "with" if args.with_text else "without"
        requests = wording.count(len(push.requests), "request")
        output.text(f"Pushed {requests}, {how} prompts and outputs.")
    else:
        output.text("The team database is up to date.")
    return 0
