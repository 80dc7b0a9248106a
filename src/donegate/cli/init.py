"""`donegate init`."""

from __future__ import annotations

import argparse
import os
import re
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

from donegate import config
from donegate.cli import BROKEN_EXIT, install, options, output
from donegate.clients import wiring
from donegate.config import source
from donegate.errors import UsageError
from donegate.setup import installer, proposals, trial
from donegate.setup.edits import Edit
from donegate.setup.proposals.project import Proposal
from donegate.tree import location, snapshot

_EXCERPT_LINES = 8

Say = Callable[[str], None]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    parser.add_argument(
        "--timeout",
        type=options.seconds_up_to(86400),
        default=90,
        metavar="SECONDS",
        help="the longest trial of one check (default: %(default)s)",
    )
    install.add_client_option(parser)


def run(args: argparse.Namespace) -> int:
    root = install.repository()
    say = output.error if args.json else output.text
    client = wiring.of(args.client)
    kept = source.find(str(root), os.getcwd(), location.main_checkout(str(root)))
    installer.plan_install(client, root)  # a broken settings file stops us before anything runs
    proposed = [] if kept else proposals.propose(root)
    if kept:
        say(f"Keeping the checks in {os.path.relpath(kept.file)}.")
    if not args.yes and not _agreed(proposed, client.title):
        say("Nothing was changed.")
        return 1
    trials = _try_all(root, proposed, args.timeout, say) if proposed else []
    if not kept:
        Edit(root / config.FILE_NAME, None, trial.config_text(trials)).make()
        say(f"Wrote {os.path.relpath(root / config.FILE_NAME)}")
    result = install.install(args.client, root, quiet=args.json, with_skill=True)
    checks = kept.config.check if kept else [each.check for each in trials]
    for warning in _warnings(root, [check.run for check in checks if check.enabled]):
        say(warning)
    if args.json:
        file = kept.file if kept else str(root / config.FILE_NAME)
        output.json({**result, "config": file, "kept": bool(kept), "checks": [*map(_row, trials)]})
    return BROKEN_EXIT if result["problem"] else 0


def _agreed(proposed: list[Proposal], title: str) -> bool:
    for each in proposed:
        output.error(f"  {each.name}: {each.commands[0]}")
    steps = f"Try these checks, write {config.FILE_NAME} and install" if proposed else "Install"
    print(f"{steps} the hooks for {title}? [Y/n] ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        raise UsageError("no answer came; use --yes where nobody can be asked")
    return answer.strip().lower() in ("", "y", "yes")


def _try_all(root: Path, proposed: list[Proposal], limit: float, say: Say) -> list[trial.Trial]:
    before = snapshot.take(str(root))
    trials = [_try(root, proposal, limit, say) for proposal in proposed]
    if made := trial.note_outputs(str(root), before):
        shown = dict.fromkeys(re.sub(r"/[^/]+$", "/", path) for path in made)
        say(f"Add what the checks wrote to .gitignore, to spare reruns: {' '.join([*shown][:6])}")
    return trials


def _try(root: Path, proposal: Proposal, limit: float, say: Say) -> trial.Trial:
    with output.progress(f"Trying {proposal.name}"):
        done = trial.attempt(root, proposal, limit)
    verdict = "pass" if done.passed else "fail" if done.check.enabled else "off"
    rest = f"{done.seconds:{11 - len(verdict)}.1f} s  {done.check.name}: {done.check.run}"
    if say is output.text:
        output.result(verdict, rest)
    else:
        say(verdict + rest)
    details = [done.remark, *done.excerpt.splitlines()[:_EXCERPT_LINES]]
    if any(details):
        say(textwrap.indent("\n".join(details), " " * 15))
    return done


def _warnings(root: Path, commands: list[str]) -> list[str]:
    if not commands:
        return [f"No check is switched on, so nothing is verified yet. Edit {config.FILE_NAME}."]
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    if active and any("python3" in each.split() for each in commands):
        return [
            f"The Python checks use the active environment, {active}. Start the agent with it "
            f"active, or make {root / '.venv'} and name that in {config.FILE_NAME}."
        ]
    return []


def _row(done: trial.Trial) -> dict[str, Any]:
    measured = {"passed": done.passed, "seconds": round(done.seconds, 2), "remark": done.remark}
    return {**done.check.as_dict(), **measured}
