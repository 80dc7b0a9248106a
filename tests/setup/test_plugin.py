import json
import tomllib

import pytest
from support import realclient
from support.repo import PROJECT

from donegate.clients import wiring
from donegate.config import Config

PLUGIN = PROJECT / "plugin"


@pytest.fixture
def plugged(repo, client):
    repo.commit(
        {"donegate.toml": '[[check]]\nname = "ok"\nrun = "grep -x ok state"\n', "state": "ok"}
    )
    for step in (("marketplace", "add", PROJECT), ("install", "donegate@donegate")):
        done = realclient.cli("plugin", *step, cwd=repo.path, **client)
        assert done.returncode == 0, done.stdout + done.stderr
    return repo


@pytest.mark.parametrize("folder", [PROJECT / ".claude-plugin/marketplace.json", PLUGIN])
def test_the_client_validates_it(repo, client, folder):
    done = realclient.cli("plugin", "validate", folder, cwd=repo.path, **client)
    assert done.returncode == 0 and "✔ Validation passed\n" in done.stdout, done.stdout


def test_it_keeps_in_step_with_the_package():
    skill = (PROJECT / "src/donegate/impact/skill/SKILL.md").read_text()
    assert (PLUGIN / "skills/what-could-break/SKILL.md").read_text() == skill
    version = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["version"]
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == version
    events = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    for (group,) in events.values():
        group["hooks"][0]["command"] = group["hooks"][0]["command"].rpartition("; exec ")[2]
    hooks = wiring.of("claude").hooks(Config())
    assert events == {hook.event: [hook.group("donegate")] for hook in hooks}


def test_it_gates_a_request_once_the_repository_is_trusted(plugged, command, client):
    assert [each["kind"] for each in command("doctor", "--json", code=1)["findings"]] == [
        "untrusted"
    ]
    command("trust")
    steps = [
        realclient.call("Bash", command="echo broken > state"),
        realclient.say("Done."),
        realclient.call("Bash", command="echo ok >> state"),
    ]
    run = realclient.run(plugged.path, steps, **client)
    assert [hook.exit_code for hook in run.hooks("Stop")] == [2, 0]
    assert "donegate:what-could-break" in json.dumps(run.requests[0])
    assert command("status", "--json")["outcome"] == "verified"


def test_without_the_program_it_says_how_to_install_and_blocks_nothing(plugged, client):
    client["env"] = {"PATH": "/usr/bin:/bin"}
    run = realclient.run(plugged.path, [realclient.call("Bash", command="touch made")], **client)
    assert (plugged.path / "made").exists() and {hook.exit_code for hook in run.hooks()} == {0}
    assert "uv tool install" in "".join(run.notices)
