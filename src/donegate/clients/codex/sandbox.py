"""Running a proof under the limits of the agent's turn, through `codex sandbox`."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from donegate import process, shell
from donegate.clients import table, text, transcripts, translation
from donegate.clients.codex.host import turn_context, user_folder

START_TIMEOUT = 20


class Sandbox:
    def __init__(self, transcript: str) -> None:
        self._transcript = transcript
        context = turn_context(transcript)
        self._profile, self._cwd = table(context, "permission_profile"), text(context, "cwd")
        self._program = _program()

    def around(self, command: str, folder: str, writable: Sequence[str]) -> list[str] | None:
        """The arguments to put before the proof's own."""
        if self._ran_outside(command) or not self._starts:
            return None
        # It always starts in the turn's folder.
        return [*self._arguments(writable), "sh", "-c", 'cd "$0" && exec "$@"', folder]

    @cached_property
    def _starts(self) -> bool:
        """A sandbox that cannot start must not pass for a proof that fails."""
        if not (self._profile and self._program and os.path.isdir(self._cwd)):
            return False
        trial = process.run([*self._arguments(()), "true"], cwd=self._cwd, timeout=START_TIMEOUT)
        return trial.code == 0

    def _arguments(self, writable: Sequence[str]) -> list[str]:
        profile, files = self._profile, table(self._profile, "file_system")
        if "entries" in files:
            ours = [{"path": {"type": "path", "path": at}, "access": "write"} for at in writable]
            profile = {**profile, "file_system": {**files, "entries": [*files["entries"], *ours]}}
        limits = json.dumps({"permissionProfile": profile, "sandboxCwd": Path(self._cwd).as_uri()})
        home = f"CODEX_HOME={user_folder()}"  # a proof's environment has lost it
        return ["env", home, self._program, "sandbox", "--sandbox-state-json", limits, "--"]

    def _ran_outside(self, command: str) -> bool:
        """Such a command needs more than the sandbox gives, and was approved for one run only."""
        for record in transcripts.records(self._transcript, "require_escalated"):
            call = table(record, "payload")
            line = text(translation.arguments(call.get("arguments")), "cmd")
            in_script = json.dumps(command)[1:-1] in text(call, "input")  # tools called from code
            if in_script or _programs(command) & _programs(line):
                return True
        return False


def _programs(line: str) -> set[tuple[str, ...]]:
    """The first command of each pipeline, with its arguments."""
    firsts = (pipeline.commands[0] for pipeline in shell.parse(line).pipelines)
    return {tuple(each.argv) for each in firsts if each.program not in ("", "cd", "echo")}


def _program() -> str:
    """Codex puts a link to its own executable on a hook's PATH, under the name of a tool."""
    linked = os.path.realpath(process.which("apply_patch") or "")
    if os.path.basename(linked) == "codex" and os.path.isfile(linked):
        return linked
    return process.which("codex") or ""
