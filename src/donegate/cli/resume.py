"""`donegate resume`."""

from __future__ import annotations

import argparse

from donegate.cli.trust import switch
from donegate.session import trust


def configure(parser: argparse.ArgumentParser) -> None:
    """No options."""


def run(args: argparse.Namespace) -> int:
    return switch(args, trust.resume, "The gate is on in {root}.")
