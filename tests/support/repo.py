"""A real git repository in a scratch folder."""

import os
import subprocess
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
NODE_MODULES = PROJECT / "tests/tools/node_modules"


class Repo:
    def __init__(self, root, init="git init -q -b main ."):
        root.mkdir(parents=True, exist_ok=True)
        self.path = root.resolve()
        self.root = str(self.path)
        if init:
            self.sh(init)

    def write(self, name, content):
        """Text or bytes. A script gets its run bit."""
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        file.write_bytes(data)
        if data.startswith(b"#!"):
            file.chmod(0o755)
        return file

    def commit(self, files=None, message="work"):
        for name, content in (files or {}).items():
            self.write(name, content)
        self.sh(f"git add -A && git commit -q --allow-empty -m '{message}'")
        return self

    def sh(self, command, check=True, stdin="", **env):
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.path,
            env={**os.environ, **env},
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done
