"""`donegate verify`."""

from __future__ import annotations

import argparse
import os
from contextlib import nullcontext

from donegate import clients
from donegate.cli import output, status
from donegate.events import Host
from donegate.ledger.entry import EXIT_CODES


class _AgentsShell(Host):
    """A proof that is run from here has the agent's limits already, but not its shell functions."""

    def prelude(self, command: str) -> str:
        return clients.host_for(os.getcwd()).prelude(command)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--base", metavar="REV", help="for CI: take the config and the base from this revision"
    )
    parser.add_argument("--markdown", action="store_true", help="print a Markdown summary")


def run(args: argparse.Namespace) -> int:
    from donegate.gate import limits, refusal, verify

    limits.end_children_with_the_hook()
    session = clients.shell_session()
    host = _AgentsShell() if session else clients.host_for(os.getcwd())
    host.hook_files = clients.HOOK_FILES
    writable = nullcontext() if verify.state_is_writable() else verify.temporary_state()
    with writable, output.progress("Running the checks"):
        result = verify.run(os.getcwd(), host, session, args.base)
    status.show(result.request, result.verdict, args)
    if not (args.json or args.markdown) and (details := refusal.details(result.facts)):
        output.text(details)
    if os.environ.get("GITHUB_ACTIONS") == "true" and not session:
        from donegate.report import github

        github.publish(result.request, result.verdict, output.error if args.json else output.text)
    return EXIT_CODES[result.verdict.outcome]
