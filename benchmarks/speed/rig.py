"""What all parts of the speed benchmark share: installs, repositories and interleaved timing."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import time
import uuid
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BASELINE = Path(__file__).resolve().parent / "baseline"
CHECK_RUNNERS = {
    "prek": "prek run --all-files",
    "pre-commit": "pre-commit run --all-files",
    "lefthook": "lefthook run gate --all-files",
}


class Rig:
    """donegate as users get it: a wheel in an environment of its own, and a scratch HOME."""

    def __init__(self, folder, peers):
        self.folder = folder
        self.install("donegate", str(PROJECT), "--reinstall-package", "donegate")
        if peers:
            self.install("peers", *CHECK_RUNNERS)
            npm = ["npm", "install", "--silent", "--prefix", folder / "npm", "cc-safety-net@2.4.5"]
            subprocess.run(npm, check=True)
        self.peers = CHECK_RUNNERS if peers else {}
        home = folder / f"home-{uuid.uuid4().hex[:8]}"
        home.mkdir()
        (home / ".gitconfig").write_text(
            "[user]\nname = Dev\nemail = dev@localhost\n[gc]\nauto = 0\n"
        )
        tools = [folder / name for name in ("donegate/bin", "peers/bin", "npm/node_modules/.bin")]
        path = os.pathsep.join([*map(str, tools), os.environ["PATH"]])
        self.env = {"PATH": path, "HOME": str(home), "LANG": "C.UTF-8"}

    def install(self, name, *packages):
        uv, target = [sys.executable, "-m", "uv", "--quiet"], self.folder / name
        subprocess.run([*uv, "venv", "--allow-existing", "-p", sys.executable, target], check=True)
        options = ["--compile-bytecode", "-p", target]
        subprocess.run([*uv, "pip", "install", *options, *packages], check=True)

    def run(self, command, cwd, stdin="", ok=(0,)):
        """Seconds and output. Through `sh -c`, as a client starts a hook."""
        started = time.perf_counter()
        done = subprocess.run(
            command, shell=True, cwd=cwd, env=self.env, input=stdin, capture_output=True, text=True
        )
        seconds = time.perf_counter() - started
        assert done.returncode in ok, (command, done.returncode, done.stdout, done.stderr)
        return seconds, done.stdout

    def wire(self, root, checks):
        """The same check commands for the baseline and for each peer."""
        script = root / ".claude/check.sh"
        script.parent.mkdir(exist_ok=True)
        script.write_text("\n".join(["#!/bin/bash", "set -e", *checks, ""]))
        script.chmod(0o755)
        how = {"language": "system", "pass_filenames": False, "always_run": True}
        hooks = [
            {"id": f"c{n}", "name": f"c{n}", "entry": _as_entry(run), **how}
            for n, run in enumerate(checks)
        ]
        (root / ".pre-commit-config.yaml").write_text(
            json.dumps({"repos": [{"repo": "local", "hooks": hooks}]})
        )
        commands = {f"c{n}": {"run": run} for n, run in enumerate(checks)}
        (root / "lefthook.yml").write_text(
            json.dumps({"gate": {"parallel": True, "commands": commands}})
        )

    def synthetic(self, files):
        """A published repository of small source files, a hundred to a folder."""
        root = self.folder / f"repo-{files}"
        if not root.exists():
            for number in range(files):
                file = root / f"pkg{number // 10_000}/mod{number // 100}/file{number}.py"
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(f"def function_{number}():\n    return {number}\n")
            (root / "donegate.toml").write_text('[[check]]\nname = "trivial"\nrun = "true"\n')
            self.wire(root, ["true"])
            time.sleep(1.1)  # or git takes every file for racily clean
            self.run("git init -qb main && git add -A && git commit -qm start && git gc -q", root)
        self.run("git checkout -q . && donegate trust", root)
        return root


def _as_entry(command):
    """These peers start a program, not a shell line."""
    return shlex.join(["env", *shlex.split(command)]) if "=" in command.split()[0] else command


class Session:
    def __init__(self, root):
        self.root, self.id, self.turn = root, str(uuid.uuid4()), ""

    def event(self, name, **fields):
        if name == "UserPromptSubmit":
            self.turn = str(uuid.uuid4())
        common = {"session_id": self.id, "cwd": str(self.root), "prompt_id": self.turn}
        return json.dumps({**common, "hook_event_name": name, **fields})

    def call(self, tool, given, **fields):
        """The payloads before and after one tool call."""
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": uuid.uuid4().hex, **fields}
        return self.event("PreToolUse", **call), self.event("PostToolUse", **call, tool_response={})

    def stop(self, name="Stop", again=False, **fields):
        return self.event(name, stop_hook_active=again, last_assistant_message="Done.", **fields)


def interleave(contenders, rounds):
    """Each contender returns the seconds that count. The first round only warms up."""
    times = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, contender in contenders.items():
            times[name].append(contender())
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def show(label, seconds):
    ours = seconds["donegate"]
    ratios = (
        f"{ours / theirs:.2f} of {name}" for name, theirs in seconds.items() if name != "donegate"
    )
    print(f"{label:<56}{ours * 1000:>9,.1f} ms   {', '.join(ratios)}", flush=True)
