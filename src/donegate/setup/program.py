"""How a client starts donegate, and a test that it can."""

from __future__ import annotations

import json
import os
import sys
import sysconfig
import tempfile
from pathlib import Path

from donegate import process
from donegate.errors import GateError

NAME = "donegate"
_READY = {"donegate": "ready"}


def on_this_machine() -> str:
    """The bare name where PATH has it, and otherwise the whole path, quoted for a shell."""
    if process.which(NAME):
        return NAME
    folders = [os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")]
    if found := process.which(NAME, os.pathsep.join(folders)):
        return "'" + Path(found).as_posix().replace("'", "'\\''") + "'"
    raise GateError(
        "the donegate program is not on PATH; install it with `uv tool install` or pipx"
    )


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
