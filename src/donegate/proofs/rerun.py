"""Running a proof again, and holding its output against what the claim expects."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Mapping, Sequence

from donegate import config
from donegate.proofs import app
from donegate.proofs.rights import Rerun
from donegate.runs import execute
from donegate.tree.content import Diff

TIMEOUT = 300

# The figures in curl's progress meter would match an expected number.
_QUIET_CURL = 'curl() { command curl --no-progress-meter "$@"; }; '


def unmet(expect: Sequence[str], output: str) -> str | None:
    """The first expectation that the output does not hold as whole words."""
    return next((wanted for wanted in expect if not _pattern(wanted).search(output)), None)


def negated_absence(proof: str, output: str) -> str:
    """A program that the shell could not find, where `!` has turned that into a pass. Or ""."""
    absent = re.findall(r"^\S*bash: line \d+: (\S+): command not found$", output, re.MULTILINE)
    return next((name for name in absent if "! " in proof and name in proof.split()), "")


def _pattern(wanted: str) -> re.Pattern[str]:
    """`1` is not in `10`, `-1`, `0.1` or `1,000`. Any white space equals any other."""
    words = wanted.split()
    before = r"(?<!\w)" if re.match(r"\w", words[0], re.ASCII) else ""
    after = r"(?!\w)" if re.match(r"\w", words[-1][-1], re.ASCII) else ""
    if words[0][0].isdigit():
        before += r"(?<!\d[.:])(?<!-)" + (r"(?<!\d,)" if re.fullmatch(r"\d{3}", wanted) else "")
    if words[-1][-1].isdigit():
        after += r"(?![.:-]\d|,\d{3}\b)"
    return re.compile(before + r"\s+".join(map(re.escape, words)) + after)


class Prover:
    """Runs each distinct proof once, with the app where it needs one."""

    def __init__(
        self,
        diff: Diff,
        settings: config.Config,
        deadline: float,
        env: Mapping[str, str],
        prelude: Callable[[str], str],
    ) -> None:
        self._prelude = prelude
        self.root, self.settings, self.deadline, self.env = diff.root, settings, deadline, env
        self.server = app.Server(settings.app, diff, deadline)
        self.runs: dict[tuple[str, str], execute.Run] = {}

    def __enter__(self) -> Prover:
        return self

    def __exit__(self, *details: object) -> None:
        self.server.__exit__(*details)

    def run(self, proof: Rerun, prefix: Sequence[str]) -> execute.Run:
        """`prefix` confines it. Raises app.AppError."""
        key = proof.command, proof.folder
        if key not in self.runs:
            self.runs[key] = self.server.prove(
                *key, lambda command: self._execute(command, proof.folder, prefix)
            )
        return self.runs[key]

    def _execute(self, command: str, folder: str, prefix: Sequence[str]) -> execute.Run:
        quiet = _QUIET_CURL if re.search(r"\bcurl ", command) else ""
        return execute.run(
            quiet + self._prelude(command) + command,
            root=self.root,
            cwd=os.path.relpath(folder, self.root),
            timeout=min(TIMEOUT, self.deadline - time.monotonic()),
            guard=self.settings.guard,
            env=self.env,
            prefix=prefix,
        )
