"""`donegate status`."""

from __future__ import annotations

import argparse
import os

from donegate.cli import output
from donegate.gate import words
from donegate.ledger.entry import EXIT_CODES, Request, Verdict
from donegate.tree import location


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--require", choices=["verified"], help="fail for any other outcome, `skipped` too"
    )
    parser.add_argument(
        "--markdown", action="store_true", help="print a receipt for a pull request"
    )


def run(args: argparse.Namespace) -> int:
    from donegate.ledger import store
    from donegate.session import trust

    place = location.find_root(os.getcwd()) or os.path.realpath(os.getcwd())
    request, verdict = store.last_judged(place) or (
        Request(id="", started=0, checkout=place, repository=place),
        Verdict(outcome="skipped", summary="no request has been judged here"),
    )
    if words.IN_BACKGROUND in verdict.summary:
        from donegate.gate import slow

        if not slow.is_running(request):
            verdict = verdict.replace(
                summary=verdict.summary.replace(words.IN_BACKGROUND, words.CUT_OFF)
            )
    show(request, verdict, args)
    if not (args.json or args.markdown):
        if request.prompt:
            output.text(f"Request: {' '.join(request.prompt.split())[:200]}")
        if trust.is_paused(place):
            output.text("The gate is paused here; `donegate resume` switches it on.")
    code = EXIT_CODES[verdict.outcome]
    return code or int(args.require is not None and verdict.outcome != args.require)


def show(request: Request, verdict: Verdict, args: argparse.Namespace) -> None:
    if args.json:
        output.json({**verdict.as_dict(), "request": request})
    elif args.markdown:
        from donegate.report import markdown

        output.text(markdown.receipt(request, verdict))
    else:
        output.result(verdict.outcome, words.notice(verdict).removeprefix(verdict.outcome))
