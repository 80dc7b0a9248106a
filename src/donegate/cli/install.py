"""`donegate install`, and what `uninstall` and `init` share with it."""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from typing import Any

from donegate.cli import BROKEN_EXIT, output
from donegate.clients import wiring
from donegate.errors import GateError
from donegate.session import trust
from donegate.setup import installer, program
from donegate.tree import location


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--user", action="store_true", help="for all of your repositories")
    add_client_option(parser)
    parser.add_argument("--dry-run", action="store_true", help="show the diff and change nothing")


def add_client_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--client",
        choices=wiring.CLIENTS,
        default=wiring.DEFAULT_CLIENT,
        help="the coding agent (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    root = None if args.user else repository()
    result = install(args.client, root, dry_run=args.dry_run, quiet=args.json)
    if args.json:
        output.json(result)
    return BROKEN_EXIT if result["problem"] else 0


def repository() -> Path:
    if root := location.find_root(os.getcwd()):
        return Path(root)
    raise GateError("this folder is in no git repository; go to one, or run `git init`")


def install(
    client: str, root: Path | None, *, quiet: bool, dry_run: bool = False, with_skill: bool = False
) -> dict[str, Any]:
    description = wiring.of(client)
    plan = installer.plan_install(description, root, with_skill=with_skill)
    result = carry_out(plan, dry_run=dry_run, quiet=quiet)
    if dry_run:
        return {**result, "command": plan.command, "problem": ""}
    if root:
        trust.grant(str(root))
    problem = program.probe(plan.command, root or Path.cwd())
    if problem:
        output.error(f"The hooks are in place, but {problem}")
    elif not quiet:
        output.text(f"Wired into {description.title}: `{plan.command}` answered a test event.")
        if root is None:
            output.text("Run `donegate trust` in each repository whose checks it may run.")
        elif trust.is_paused(str(root)):
            output.text("The gate is paused here; `donegate resume` switches it on.")
        if description.hint:
            output.text(description.hint)
    return {**result, "command": plan.command, "problem": problem}


def carry_out(plan: installer.Plan, *, dry_run: bool, quiet: bool) -> dict[str, Any]:
    if not dry_run:
        plan.carry_out()
    diff = "\n".join(edit.diff() for edit in plan.edits)
    if not quiet:
        done = [
            f"{'Removed' if edit.new is None else 'Wrote'} {os.path.relpath(edit.file)}"
            for edit in plan.edits
        ]
        output.text((diff if dry_run else "\n".join(done)) or "Nothing to change.")
        for warning in plan.warnings:
            output.error(f"warning: {warning}")
    result = {"changed": [str(edit.file) for edit in plan.edits], "warnings": plan.warnings}
    return {**result, "diff": diff} if dry_run else result
