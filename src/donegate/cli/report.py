"""`donegate report`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from donegate.cli import output, sync
from donegate.errors import UsageError

if TYPE_CHECKING:
    from donegate.report.scope import Scope, Source

T = TypeVar("T")

_STDOUT = "-"
_TERMINAL_LIMIT, _LIMIT, _MOST = 5, 200, 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", metavar="WHEN", help="such as 7d, 12h, yesterday or 2026-03-01")
    parser.add_argument("--until", metavar="WHEN", help="likewise; a day is included whole")
    parser.add_argument("--all", action="store_true", help="every repository, not only this one")
    parser.add_argument("--team", action="store_true", help="read the team's database")
    sync.add_url_option(parser)
    export = parser.add_mutually_exclusive_group()
    export.add_argument("--html", metavar="FILE", help="write one self-contained page")
    export.add_argument(
        "--csv", metavar="FILE", nargs="?", const=_STDOUT, help="write rows (default: print them)"
    )
    parser.add_argument(
        "--table",
        choices=("requests", "catches", "flags", "checks"),
        help="the rows for --csv (default: requests)",
    )
    parser.add_argument(
        "--limit",
        type=int,
        metavar="N",
        help=f"how many of the latest to list (default: {_LIMIT}; {_TERMINAL_LIMIT} as text)",
    )


def run(args: argparse.Namespace) -> int:
    from donegate.report import figures, terminal, wording

    _check_options(args)
    limit = args.limit
    if limit is None:
        limit = _LIMIT if args.json or args.html else _TERMINAL_LIMIT
    file = args.html or args.csv

    def gather(source: Source) -> tuple[dict[str, object], str]:
        found = figures.gather(source, limit) if args.csv != _STDOUT else {}
        if args.html:
            from donegate.report import html

            return found, html.render(source, found, limit)
        if args.csv:
            from donegate.report import spreadsheet

            return found, spreadsheet.render(source, args.table or "requests")
        return found, ""

    with output.progress("Reading the ledger"):
        found, export = _read(args, gather)
    if file == _STDOUT:
        output.text(export.removesuffix("\n"))
        return 0
    if file:
        _save(file, export, "utf-8-sig" if args.csv else "utf-8")  # Excel needs the mark
    if args.json:
        output.json(found)
    else:
        output.text(f"{wording.sentence(found)}\nWrote {file}" if file else terminal.render(found))
    return 0


def _check_options(args: argparse.Namespace) -> None:
    sync.refuse_stray_words(args)
    if args.table and not args.csv:
        raise UsageError("--table chooses the rows for --csv; add --csv")
    if args.json and _STDOUT in (args.csv, args.html):
        raise UsageError("--json and the export would both be printed; give the export a file")
    if args.limit is not None and not 0 <= args.limit <= _MOST:
        raise UsageError(f"--limit takes 0 to {_MOST}; --csv exports every row")


def _read(args: argparse.Namespace, work: Callable[[Source], T]) -> T:
    from donegate.report.scope import Source

    from_team = args.team or args.url is not None
    scope = _scope(args, from_team)
    if from_team:
        from donegate.ledger import team

        with team.connect(args.url) as server, server.reading():
            return work(Source(server.query, scope))
    from donegate.ledger import database

    return database.use(
        lambda db: work(Source(lambda sql, values: db.execute(sql, values).fetchall(), scope))
    )


def _scope(args: argparse.Namespace, from_team: bool) -> Scope:
    from donegate.report import naming, scope

    since = None if args.since is None else scope.moment(args.since)
    until = None if args.until is None else scope.moment(args.until, end=True)
    if since is not None and until is not None and since >= until:
        raise UsageError("--since must lie before --until")
    repository = sync.chosen_repository(args)
    if repository and from_team:
        repository = naming.team_name(repository)
    return scope.Scope(repository, since, until)


def _save(file: str, text: str, encoding: str) -> None:
    """Only its owner may read a new file: it holds prompts."""
    with open(file, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
        stream.write(text.encode(encoding, "backslashreplace"))
