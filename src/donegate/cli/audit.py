"""`donegate audit`."""

from __future__ import annotations

import argparse
import os
import textwrap
from dataclasses import asdict
from pathlib import Path

from donegate.cli import output
from donegate.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="DIR", help="(default: here)")


def run(args: argparse.Namespace) -> int:
    from donegate.setup import audit

    folder = Path(os.path.realpath(args.folder))
    if not folder.is_dir():
        raise UsageError(f"{args.folder} is not a folder")
    found = audit.collect(folder)
    if args.json:
        output.json({"commands": [*map(asdict, found)], "switch_off": list(audit.SWITCHES)})
    elif not found:
        output.text(f"Claude Code would run nothing in {folder} without a prompt.")
    else:
        for each in found:
            place = f"{os.path.relpath(each.file, folder)}:{each.line}"
            output.text(
                f"{place}: {each.kind} ({each.when})\n{textwrap.indent(each.command, '    ')}"
            )
        output.text("\nNone of it was run. To switch it off, add to `claude -p`:")
        for flag, effect in audit.SWITCHES.items():
            output.text(f"    {flag:<40}{effect}")
    return 0
