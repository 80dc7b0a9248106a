"""`donegate hook`, for `--help` and completion. A real call never reaches the argument parser."""

from __future__ import annotations

import argparse
import sys

from donegate import hook


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--client", metavar="NAME", help="who sends the payload; `install` sets it")
    parser.add_argument("--background", action="store_true", help="run the slow checks of a stop")


def run(args: argparse.Namespace) -> int:
    return hook.main(sys.argv[2:])
