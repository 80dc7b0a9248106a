"""`donegate keys FILE`: the names in a dotenv file, without the values."""

from __future__ import annotations

import argparse
import os
import re

from donegate import secretfiles
from donegate.cli import output
from donegate.errors import GateError

MAX_BYTES = 2**20
_NAME = re.compile(r"(?://\S+:)?[A-Za-z_@][\w.:@-]*")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default=".env", help="a dotenv file (default: .env)")


def run(args: argparse.Namespace) -> int:
    filled = {
        name: bool(value)
        for name, value in secretfiles.assignments(_read(args.file))
        if _is_name(name, value)
    }
    if args.json:
        output.json([{"name": name, "empty": not has_value} for name, has_value in filled.items()])
    elif filled:
        output.text("\n".join(name if filled[name] else f"{name} (empty)" for name in filled))
    else:
        output.error(f"{args.file} has no NAME=value lines.")
    return 0


def _is_name(name: str, value: str) -> bool:
    """A bare line of base64 ends in `=` too."""
    is_base64 = not value.strip("=") and not (name.isupper() or name.islower()) and len(name) > 15
    return bool(_NAME.fullmatch(name)) and not is_base64 and value != "="


def _read(file: str) -> str:
    if not os.path.isfile(file):
        raise GateError(
            f"{file} is not a file" if os.path.exists(file) else f"{file} does not exist"
        )
    if os.path.getsize(file) > MAX_BYTES:
        raise GateError(f"{file} is larger than 1 MB, which no dotenv file is")
    try:
        with open(file, encoding="utf-8-sig") as stream:
            return stream.read()
    except UnicodeDecodeError as error:
        raise GateError(f"{file} is not UTF-8 text; save it as UTF-8") from error
