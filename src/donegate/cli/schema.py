"""`donegate schema`."""

from __future__ import annotations

import argparse
import json

from donegate.config import schema


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options of its own."""


def run(args: argparse.Namespace) -> int:
    print(json.dumps(schema.json_schema(), indent=2))
    return 0
