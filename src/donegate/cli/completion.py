"""`donegate completion`."""

from __future__ import annotations

import argparse

from donegate import cli
from donegate.cli import output


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "tcsh"])


def run(args: argparse.Namespace) -> int:
    import shtab

    script = shtab.complete(cli.build_parser(), shell=args.shell)
    if args.json:
        output.json({"shell": args.shell, "script": script})
    else:
        print(script)
    return 0
