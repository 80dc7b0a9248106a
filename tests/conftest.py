"""Every test gets a scratch HOME and an environment built from nothing."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support.repo import NODE_MODULES, PROJECT, Repo
from support.world import World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_KEPT = ("REALCLIENT_BIN", "PYTEST_", "DONEGATE_TEST_", "SYSTEMROOT")
_TOOLS = [Path(sys.executable).parent, NODE_MODULES / ".bin", PROJECT / ".tools/bin"]
_ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name.startswith(_KEPT)},
    "PATH": os.pathsep.join([*map(str, _TOOLS), os.environ["PATH"]]),
    "LANG": "C.UTF-8",
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
    "GOCACHE": str(PROJECT / ".tools/go-cache"),  # compiling the standard library once is enough
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ALLOW_PROTOCOL": "file",
}


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@localhost\n")
    for name in list(os.environ):
        if not name.startswith(_KEPT):
            monkeypatch.delenv(name)
    for name, value in {**_ENVIRONMENT, "HOME": str(folder)}.items():
        if not name.startswith(_KEPT):
            monkeypatch.setenv(name, value)
    return folder


@pytest.fixture
def shop(tmp_path):
    """A project under the real client."""
    return World(tmp_path)


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my répo")
