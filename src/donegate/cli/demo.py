"""`donegate demo`."""

from __future__ import annotations

import argparse
import textwrap

from donegate.cli import output

_HEADINGS = {
    "person": "You ask:",
    "agent": "The agent (scripted):",
    "refusal": "donegate runs the tests itself, and sends the agent back:",
    "outcome": "donegate lets the turn end, and tells you:",
}


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options of its own."""


def run(args: argparse.Namespace) -> int:
    from donegate.setup import demo

    lines = []
    for line in demo.play():
        lines.append(line)
        if not args.json:
            output.text(f"{_HEADINGS[line.speaker]}\n{textwrap.indent(line.text, '    ')}\n")
    if args.json:
        output.json([vars(line) for line in lines])
    was_refused = any(line.speaker == "refusal" for line in lines)
    return 0 if was_refused and lines[-1].text.startswith("verified") else 1
