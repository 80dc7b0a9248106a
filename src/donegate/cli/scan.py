"""`donegate scan`: look for text over text in screenshots."""

from __future__ import annotations

import argparse
from typing import Any

from donegate import visual
from donegate.cli import output
from donegate.errors import GateError
from donegate.visual import results


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="IMAGE", help="a PNG, JPEG or WebP screenshot")
    add_crops_option(parser)


def add_crops_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--crops", metavar="DIR", help="save crops here, not in the state folder")


def show(entry: dict[str, Any], args: argparse.Namespace) -> dict[str, Any]:
    if args.json:
        output.json(entry)
    else:
        output.text(results.in_words(entry))
    if "error" in entry:
        output.error(f"donegate {args.command}: {entry['error']}")
    return entry


def run(args: argparse.Namespace) -> int:
    visual.require("numpy", "onnxruntime", "PIL")
    return results.exit_code([show(_scan(file, args.crops), args) for file in args.files])


def _scan(file: str, crops_folder: str | None) -> dict[str, Any]:
    from donegate.visual import bare, images

    try:
        with output.progress(f"scanning {file}"):
            scan = bare.scan(images.load(file))
    except GateError as error:
        return results.record(file, str(error), crops_folder)
    return results.record(file, scan, crops_folder, screenshot=file)
