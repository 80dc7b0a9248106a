"""`donegate trust`, and what `pause` and `resume` share with it."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from donegate.cli import install, output
from donegate.session import trust


def configure(parser: argparse.ArgumentParser) -> None:
    """No options."""


def run(args: argparse.Namespace) -> int:
    return switch(args, trust.grant, "The gate may now run the commands configured in {root}.")


def switch(args: argparse.Namespace, change: Callable[[str], None], message: str) -> int:
    root = str(install.repository())
    change(root)
    if args.json:
        output.json(
            {"root": root, "trusted": trust.is_granted(root), "paused": trust.is_paused(root)}
        )
    else:
        output.text(message.format(root=root))
    return 0
