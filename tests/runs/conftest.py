import os
import time

import pytest

from donegate.checks import blame
from donegate.config import Check
from donegate.runs import execute
from donegate.tree import snapshot
from donegate.tree.content import Diff


@pytest.fixture(autouse=True)
def scratch_parent(tmp_path_factory, monkeypatch):
    """Where scratch checkouts go. None may be left behind."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest")  # its import takes a while
    yield folder
    assert not os.listdir(folder)


@pytest.fixture
def run(repo):
    def run(command, files=None, **more):
        for name, text in (files or {}).items():
            repo.write(name, text)
        return execute.run(command, root=repo.root, **{"timeout": 120, **more})

    return run


@pytest.fixture
def change(repo):
    """Commit the files, apply the edits (None removes a file), and give the difference."""

    def change(files, edits):
        repo.commit(files)
        base = snapshot.take(repo.root)
        for name, text in edits.items():
            (repo.path / name).unlink() if text is None else repo.write(name, text)
        return Diff(repo.root, base, snapshot.take(repo.root))

    return change


@pytest.fixture
def deadline():
    return time.monotonic() + 300


@pytest.fixture
def compare(run, change, deadline):
    def compare(command, files, edits, **settings):
        diff = change(files, edits)
        failed = run(command, **settings)
        assert not failed.passed, failed.output
        return blame.compare(diff, Check(name="it", run=command, **settings), failed, deadline)

    return compare
