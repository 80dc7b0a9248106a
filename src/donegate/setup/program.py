"""How a client starts donegate, and a test that it can."""

from __future__ import annotations

import json
import os
import shlex
import sys
import sysconfig
import tempfile
from pathlib import Path

from donegate import process, state
from donegate.errors import GateError
from donegate.setup.edits import Edit

NAME = "donegate"
_READY = {"donegate": "ready"}
_LONGEST_FIRST_LINE = 255  # bytes; Linux reads no more


def on_this_machine() -> str:
    """The bare name where PATH has it, and otherwise the whole path, quoted for a shell."""
    if process.which(NAME):
        return NAME
    if found := _beside_python():
        return "'" + Path(found).as_posix().replace("'", "'\\''") + "'"
    raise GateError(
        "the donegate program is not on PATH; install it with `uv tool install` or pipx"
    )


def _beside_python() -> str | None:
    folders = [os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")]
    return process.which(NAME, os.pathsep.join(folders))


def mending() -> Edit | None:
    """pip puts Python's path after `#!` as it is, and the system cuts it at the first space.

    Only such a script is started through a shell, as uv's are. The others need no second program.
    """
    found = process.which(NAME) or _beside_python()
    old = state.read(found).decode(errors="surrogateescape") if found else ""
    first, _, rest = old.partition("\n")
    python = first.removeprefix("#!")
    cut = len(python.split()) > 1 or len(os.fsencode(first)) > _LONGEST_FIRST_LINE
    if not (found and cut and os.path.isfile(python) and "donegate.__main__" in rest):
        return None
    # To Python, the shell's line is a string.
    launcher = f"#!/bin/sh\n'''exec' {shlex.quote(python)} \"$0\" \"$@\"\n' '''\n"
    return Edit(Path(found), old, launcher + rest)


def probe(command: str, folder: Path) -> str:
    """Send a test event through a hook command. Returns what went wrong, or ""."""
    payload = {"hook_event_name": "DonegateProbe", "session_id": "probe", "cwd": str(folder)}
    with tempfile.TemporaryDirectory() as scratch:
        stdin = Path(scratch, "payload.json")
        stdin.write_text(json.dumps(payload))
        done = process.run(
            process.shell(command),
            cwd=str(folder),
            timeout=30,
            stdin=str(stdin),
            merge_errors=False,
        )
    if done.code is None:
        return f"`{command}` did not answer a test event within 30 s"
    try:
        if done.code == 0 and json.loads(done.output) == _READY:
            return ""
    except ValueError:
        pass
    said = (done.errors.strip() or done.output.strip() or "no output").splitlines()[-1]
    return f"`{command}` failed a test event (exit {done.code}): {said}"
