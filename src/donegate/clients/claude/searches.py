"""In the agent's shell, `rg` and `grep` are functions that run the client's own program."""

from __future__ import annotations

import os
import shlex

from donegate import process, shell

# Unlike the system's, this grep leaves out ignored and binary files, and git's own.
_GREP = "-G --ignore-files --hidden -I --exclude-dir=.git"


def prelude(command: str) -> str:
    """Only those whose absence would change the result."""
    commands = shell.parse(command).simple_commands()
    wanted = []
    if any(each.program == "rg" for each in commands) and not process.which("rg"):
        wanted.append(("rg", "rg", ""))
    if any(c.program == "grep" and shell.has_option(c.argv, "rR", ("--rec",)) for c in commands):
        wanted.append(("grep", "ugrep", _GREP))
    program = _program() if wanted else ""
    return "".join(
        f'{name}() {{ (exec -a {mode} {shlex.quote(program)} {options} "$@"); }}; '
        for name, mode, options in (wanted if program else ())
    )


def _program() -> str:
    """A hook is told the client's process only. One that Node runs has no such tools."""
    import psutil

    try:
        path = os.environ.get("CLAUDE_CODE_EXECPATH")
        path = path or psutil.Process(int(os.environ["CLAUDE_PID"])).exe()
    except (KeyError, ValueError, psutil.Error):
        return ""
    is_native = "claude" in path.lower() and not os.path.basename(path).startswith("node")
    return path if is_native else ""
