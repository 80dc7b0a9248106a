import time

import pytest
from support.repo import NODE_MODULES

from donegate import weakening
from donegate.config import Check
from donegate.runs import execute, oldcode
from donegate.tree import snapshot
from donegate.tree.content import Diff

HOOK_FILES = (".claude/settings.json", ".codex/config.toml", ".claude/hooks/*")
IGNORED = "__pycache__/\n.*_cache/\nnode_modules\ntarget/\nCargo.lock\n.coverage\nlocal.txt\n"


class Project:
    """Commits a base, applies a change, runs the real checks, and asks for the flags."""

    def __init__(self, repo):
        self.repo = repo
        self.old_runs = 0

    def start(self, files, *commands):
        self.checks = [Check(name=f"check{n}", run=run) for n, run in enumerate(commands, 1)]
        if "package.json" in files:
            (self.repo.path / "node_modules").symlink_to(NODE_MODULES)
        self.repo.commit({".gitignore": IGNORED, **files})
        self.base = snapshot.of_commit(self.repo.root, "HEAD")
        return self

    def flags(self, files, run=True, seconds=120, green=True):
        """`None` removes a file. Without `run`, only the text is there to go by."""
        for name, text in files.items():
            (self.repo.path / name).unlink() if text is None else self.repo.write(name, text)
        root, results = self.repo.root, {}
        diff = Diff(root, self.base, snapshot.take(root))
        for check in self.checks if run else ():
            done = execute.run(check.run, root=root, timeout=120, junit=check.junit)
            assert done.passed == green, done.output
            results[check.name] = done.results
        deadline = time.monotonic() + seconds * run
        return weakening.find_flags(
            diff, self.checks, lambda check: results.get(check.name), HOOK_FILES, deadline
        )

    def expect(self, files, kind=None, *words, run=True, **options):
        """No flag, or one of this kind with these words, that a run has shown."""
        flags = self.flags(files, run, **options)
        assert [flag.kind for flag in flags] == [kind] * bool(kind), flags
        for word in words:
            assert word in flags[0].message, flags[0].message
        if flags and run and not any("Could not compare" in word for word in words):
            assert "Could not compare" not in flags[0].message, flags[0].message
        return flags[0] if flags else None


@pytest.fixture
def project(repo, monkeypatch):
    made, run_command = Project(repo), oldcode.run_command

    def counted(*args):
        made.old_runs += 1
        return run_command(*args)

    monkeypatch.setattr(oldcode, "run_command", counted)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # halves each start
    return made
