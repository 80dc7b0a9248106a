"""The commands. Each is a module here with `configure(parser)` and `run(args) -> exit code`."""

from __future__ import annotations

import argparse
import importlib
import os
import sys

from donegate.cli import output
from donegate.errors import GateError, UsageError

COMMANDS = {
    "init": "propose checks, write the config, install the hooks and prove the wiring",
    "demo": "watch a false 'done' being refused and a true one accepted",
    "verify": "judge the working tree now",
    "status": "show the last judged request",
    "why": "show the last decisions, each with its reason",
    "claim": "state how a requirement is proved (for the agent)",
    "judge": "answer a flag in writing (for the agent)",
    "impact": "list what outside the diff depends on what it changed",
    "page": "drive a page in a browser and scan it for text over text",
    "scan": "scan screenshots for text over text",
    "keys": "list the names in a dotenv file, without the values",
    "report": "show what the gate caught and what it cost",
    "sync": "push the ledger to a team's PostgreSQL database",
    "prune": "delete old logs, crops and snapshots now",
    "doctor": "find out why a hook does not work",
    "audit": "list what a repository would run with no prompt",
    "install": "add the hooks to a client's settings",
    "uninstall": "take the hooks out again",
    "trust": "let a user-wide install run this repository's commands",
    "pause": "switch the gate off in this repository",
    "resume": "switch it on again",
    "schema": "print the JSON Schema of donegate.toml",
    "completion": "print a shell completion script",
    "hook": "answer one client event, read from standard input",
}
USAGE_EXIT, BROKEN_EXIT, INTERRUPT_EXIT = 2, 4, 130


def build_parser(only: str | None = None) -> argparse.ArgumentParser:
    """The whole parser or, to start faster, one that knows the options of `only`."""
    parser = argparse.ArgumentParser(
        prog="donegate", description="Rerun the proof before a coding agent may say done."
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        if only in COMMANDS and only != name:
            continue
        command = commands.add_parser(name, help=summary, description=summary)
        if only in (None, name):
            module = importlib.import_module(f"donegate.cli.{name}")
            module.configure(command)
            command.add_argument("--json", action="store_true", help="print JSON")
            command.set_defaults(run=module.run)
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser(argv[0] if argv else "")
    args = parser.parse_args(argv)
    if args.version:
        from importlib.metadata import version

        print(f"donegate {version('donegate')}")
        return 0
    if args.command is None:
        parser.print_help(sys.stderr)
        return USAGE_EXIT
    try:
        code: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (GateError, OSError) as error:
        output.error(f"donegate {args.command}: {error}")
        return USAGE_EXIT if isinstance(error, UsageError) else BROKEN_EXIT
    except KeyboardInterrupt:
        return INTERRUPT_EXIT
    except Exception:
        import traceback

        output.error(f"donegate {args.command} crashed:\n{traceback.format_exc()}")
        return BROKEN_EXIT
    return code
