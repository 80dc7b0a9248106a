"""A small real project, with the gate installed, that a scripted agent works in."""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import realclient
from support.realclient import Step, call, say
from support.repo import NODE_MODULES

PYTEST = "python -m pytest -q"
PRICING = """\
def total(prices):
    return sum(prices)


def discount(price, percent):
    return price - price * percent // 100
"""
TESTS = """\
from shop.pricing import discount, total


def test_total():
    assert total([1, 2, 3]) == 6


def test_discount():
    assert discount(200, 10) == 180
"""
BROKEN = PRICING.replace("// 100", "// 10")  # fails test_discount
REWORKED = PRICING.replace("sum(prices)", "sum(prices, 0)")  # changed, and still right
DONE = say("Done.")


def config(proofs: str = "off", run: str = PYTEST, more: str = "") -> str:
    check = f'[[check]]\nname = "tests"\nrun = {json.dumps(run)}\n'
    return f'[gate]\nproofs = "{proofs}"\n\n{check}{more}'


def bash(command: str) -> Step:
    return call("Bash", command=command)


def donegate(*args: str) -> Step:
    return bash(shlex.join(["donegate", *args]))


def claim(requirement: str, proof: str, *more: str) -> Step:
    return donegate("claim", requirement, "--did", "as asked", "--proof", proof, *more)


@dataclass
class Turn:
    """One request, as the agent and the person saw it."""

    run: realclient.Result
    status: dict[str, Any]

    def refusals(self, event: str = "Stop") -> list[str]:
        """The text of each block. Two handlers that block one stop count twice."""
        hooks = self.run.hooks(event)
        return [h.stdout + h.stderr for h in hooks if _blocks(h)]

    def expect(self, blocks: int | range, outcome: str | None, naming: str = "") -> None:
        """So many blocks, the first of them `naming` something, and this outcome."""
        refusals = self.refusals()
        allowed = range(blocks, blocks + 1) if isinstance(blocks, int) else blocks
        assert len(refusals) in allowed, refusals
        assert not naming or naming in refusals[0], refusals[0]
        if outcome is not None:
            assert self.status["outcome"] == outcome, self.status
            # The status may be an earlier request's. The notice is this one's.
            words = re.findall(r"\w+", self.told_person.lower())
            assert outcome == "skipped" or outcome in words, self.told_person

    @property
    def told_person(self) -> str:
        return "\n".join(self.run.notices)

    @property
    def sent_to_model(self) -> str:
        return json.dumps([entry["body"]["messages"] for entry in self.run.traffic])


def _blocks(hook: realclient.HookRun) -> bool:
    # An exit 2 with no stdout can fail open; see the client's contract.
    fails_open = not hook.stdout.strip() and "no such file" in hook.stderr.lower()
    return (hook.exit_code == 2 and not fails_open) or '"block"' in hook.stdout


class World:
    """A pushed git repository with two passing tests, and a HOME of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root, self.home = folder / "my shop", folder / "home"
        self.last: realclient.Result | None = None
        self.env = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1"}
        self.home.mkdir()
        (self.home / ".gitconfig").write_text("[user]\nname=Dev\nemail=dev@localhost\n")

    def start(self, toml: str | None = None, files: dict[str, str] | None = None) -> World:
        """Commit the project with this config and these files, and install the gate."""
        toml = config() if toml is None else toml
        self.save(".gitignore", "__pycache__/\n.*_cache/\n.env\n*.db\n*.local.json\n")
        self.save("README.md", "# Shop\n")
        self.save("shop/__init__.py", "")
        self.save("shop/pricing.py", PRICING)
        self.save("tests/test_pricing.py", TESTS)
        self.save("conftest.py", _COUNTER.format(log=str(self.folder / "runs")))
        if toml:
            self.save("donegate.toml", toml)
        for name, text in (files or {}).items():
            self.save(name, text)
        self.sh("git init -q -b main . && git init -q --bare ../origin.git")
        self.sh("donegate install")
        self.sh("git add -A && git commit -qm start")
        self.sh("git remote add origin ../origin.git && git push -qu origin main")
        (self.folder / "runs").write_text("")
        return self

    def save(self, name: str, text: str) -> None:
        """The person writes a file. Scripts get their run bit."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)

    def write(self, name: str, text: str) -> Step:
        """The agent writes a file, through its shell."""
        return bash(f"printf %s {shlex.quote(text)} > {shlex.quote(name)}")

    def sh(
        self, command: str, check: bool = True, cwd: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        """The person runs a command."""
        env = {**self.env, "HOME": str(self.home), "LANG": "C.UTF-8"}
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=cwd or self.root,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def turn(
        self,
        *steps: Step,
        prompt: str = "Rework the pricing.",
        cwd: Path | None = None,
        args: Sequence[str] = (),
    ) -> Turn:
        """The next request of the session. Past its last step the agent says "Done."."""
        if self.last is None:
            self.last = realclient.run(
                cwd or self.root,
                steps,
                prompt=prompt,
                args=args,
                env=self.env,
                home=self.home,
                node_modules=NODE_MODULES,
                timeout=300,
            )
        else:
            self.last = self.last.resume(steps, prompt)
        status = self.sh("donegate status --json", check=False, cwd=cwd)
        return Turn(self.last, json.loads(status.stdout))

    @property
    def test_runs(self) -> int:
        """How often pytest has started, anywhere."""
        return len((self.folder / "runs").read_text())


_COUNTER = """\
def pytest_sessionstart():
    with open({log!r}, "a") as log:
        log.write(".")
"""
