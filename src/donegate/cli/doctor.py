"""`donegate doctor`."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path

from donegate.cli import install, output
from donegate.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="only read these Claude Code settings"
    )
    install.add_client_option(parser)


def run(args: argparse.Namespace) -> int:
    from donegate.clients.claude import lint
    from donegate.setup import doctor

    diagnosis = doctor.Diagnosis() if args.files else doctor.examine(Path.cwd(), args.client)
    for file in args.files:
        if not file.is_file():
            raise UsageError(f"{file} is not a file")
        diagnosis.findings += lint.check_alone(file)
    findings = [each for each in diagnosis.findings if each.certain]
    notes = [each for each in diagnosis.findings if not each.certain]
    if args.json:
        lists = {"findings": [*map(asdict, findings)], "notes": [*map(asdict, notes)]}
        output.json({**lists, "facts": diagnosis.facts})
    else:
        lines = [f"{name + ':':<12}{seen}" for name, seen in diagnosis.facts.items()]
        lines += [*(f"note: {note}" for note in notes), *map(str, findings)]
        count = f"{len(findings) or 'No'} finding{'s' * (len(findings) != 1)}."
        output.text("\n".join([*lines, count]))
    return 1 if findings else 0
