"""`donegate uninstall`."""

from __future__ import annotations

import argparse

from donegate.cli import install, output
from donegate.clients import wiring
from donegate.setup import installer


def configure(parser: argparse.ArgumentParser) -> None:
    install.configure(parser)


def run(args: argparse.Namespace) -> int:
    root = None if args.user else install.repository()
    plan = installer.plan_uninstall(wiring.of(args.client), root)
    result = install.carry_out(plan, dry_run=args.dry_run, quiet=args.json)
    if args.json:
        output.json(result)
    return 0
