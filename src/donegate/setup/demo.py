"""A scripted agent in a scratch repository, stopped by the real hook."""

from __future__ import annotations

import json
import shlex
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from donegate import process
from donegate.clients.claude import samples
from donegate.errors import GateError

_DONEGATE = (sys.executable, "-P", "-m", "donegate")
_PRICING = "def discount(price, percent):\n    return price - price * percent // 100\n"
_TESTS = """\
import unittest

from pricing import discount


class PricingTest(unittest.TestCase):
    def test_discount(self):
        self.assertEqual(discount(200, 10), 180)
"""
_PROMPT = "Make discount() round to the nearest cent."
_ATTEMPTS = (
    ("return price - round(price * percent / 10)", "Done. All tests pass."),
    ("return price - round(price * percent / 100)", "I had divided by 10. Fixed."),
)


@dataclass(frozen=True)
class Line:
    speaker: str  # "person", "agent", "refusal" or "outcome"
    text: str


def play() -> Iterator[Line]:
    """Leaves nothing behind: the repository and the state are both temporary."""
    with tempfile.TemporaryDirectory(prefix="donegate-demo-") as folder:
        stage = _Stage(Path(folder).resolve())
        stage.send(samples.prompt(_PROMPT))
        yield Line("person", _PROMPT)
        for number, (code, message) in enumerate(_ATTEMPTS):
            file = stage.root / "pricing.py"
            before, after = samples.write(str(file), call=str(number))
            stage.send(before)
            file.write_text(f"{_PRICING.splitlines()[0]}\n    {code}\n", encoding="utf-8")
            stage.send(after)
            yield Line("agent", f"(edits pricing.py: {code})\n{message}")
            refusal, notice = samples.read_stop(stage.send(samples.stop(message, number > 0)))
            yield Line("refusal", refusal) if refusal else Line("outcome", notice)


class _Stage:
    def __init__(self, folder: Path) -> None:
        self.folder, self.root = folder, folder / "shop"
        self.root.mkdir()
        self.env = {**process.environment(), "DONEGATE_HOME": str(folder / "state")}
        check = json.dumps(shlex.join([sys.executable, "-m", "unittest"]), ensure_ascii=False)
        files = {
            "donegate.toml": f'[[check]]\nname = "tests"\nrun = {check}\n',
            "pricing.py": _PRICING,
            "test_pricing.py": _TESTS,
        }
        for name, text in files.items():
            (self.root / name).write_text(text, encoding="utf-8")
        self._run(["git", "init", "--quiet"], "")
        self._run([*_DONEGATE, "trust"], "")

    def send(self, payload: dict[str, object]) -> str:
        return self._run([*_DONEGATE, "hook"], json.dumps({**payload, "cwd": str(self.root)}))

    def _run(self, argv: list[str], given: str) -> str:
        stdin = self.folder / "input"
        stdin.write_text(given, encoding="utf-8")
        done = process.run(
            argv,
            cwd=str(self.root),
            timeout=120,
            env=self.env,
            stdin=str(stdin),
            merge_errors=False,
        )
        if done.code not in (0, 2):
            raise GateError(f"{shlex.join(argv)} failed: {done.errors.strip()}")
        return done.output
