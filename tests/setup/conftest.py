import json
import os

import pytest
from support import realclient
from support.repo import NODE_MODULES

from donegate import cli
from donegate.clients.claude import host


@pytest.fixture(autouse=True)
def managed(tmp_path, monkeypatch):
    """The machine's own policy is none of a test's business."""
    monkeypatch.setattr(host, "MANAGED_FOLDER", str(tmp_path / "managed"))
    return tmp_path / "managed"


@pytest.fixture
def command(repo, monkeypatch, capsys):
    """Runs `donegate ...` in the repository. Returns its JSON, or else all that it printed."""
    monkeypatch.chdir(repo.path)

    def run(*args, code=0):
        exit_code = cli.main([str(each) for each in args])
        out, err = capsys.readouterr()
        assert exit_code == code, out + err
        return json.loads(out) if "--json" in args else out + err

    return run


@pytest.fixture
def client(home):
    """The options under which the real client finds this donegate."""
    return {"home": home, "node_modules": NODE_MODULES, "env": {"PATH": os.environ["PATH"]}}


@pytest.fixture
def sent(client):
    """All that reaches the model for one prompt."""
    return lambda folder, prompt: json.dumps(
        realclient.run(folder, prompt=prompt, **client).requests
    )
