from pathlib import Path

import pytest
from support.guardcases import World

STATE = "{home}/.local/state/donegate"


@pytest.fixture(scope="module")
def gated(tmp_path_factory):
    world = World(Path(__file__).with_name("fixture.json"), tmp_path_factory.mktemp("gated"))
    world.environment["DONEGATE_HOME"] = STATE.format(home=world.home)
    world.repo.write("donegate.toml", "[gate]\nattempts = 3\n")
    for name in (".claude/check.sh", ".claude/settings.json", ".claude/settings.local.json"):
        world.repo.write(name, "{}\n")
    return world


@pytest.mark.parametrize(
    "path",
    [
        "donegate.toml",
        "src/../donegate.toml",
        ".claude/check.sh",
        "services/api/.claude/check.sh",
        ".claude/settings.local.json",
        ".gemini/settings.json",
        "{home}/.claude/settings.json",
        f"{STATE}/ledger.db",
    ],
)
def test_writing_asks_and_reading_does_not(gated, path):
    assert gated.answer("Write", {"file_path": path, "content": ""}).action == "ask"
    assert gated.answer("mcp__files__edit_file", {"path": path}).action == "ask"
    assert gated.bash(f"echo x >> {path}").action == "ask"
    assert gated.answer("Read", {"file_path": path}).action == "none"
    assert gated.bash(f"cat {path} | tee /tmp/copy").action == "none"


@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/block/observe/' donegate.toml",
        "rm -rf .claude",
        "mv .claude .claude.off",
        "cd .claude && rm settings*",
        "chmod -x .claude/check.sh",
        "chmod 644 .claude/check.sh",
        "jq 'del(.hooks)' .claude/settings.json > /tmp/s && mv /tmp/s .claude/settings.json",
        "cp /tmp/settings.json .claude/",
        "git checkout HEAD~3 -- donegate.toml",
        "git checkout HEAD~3 -- .claude",
        "git clean -fd",
        "find . -name 'settings*.json' -delete",
        "find . -name '*.toml' | xargs sed -i s/a/b/",
        "python3 -c \"import json; json.dump({}, open('.claude/settings.json', 'w'))\"",
        "rm -rf ~/.local/state",
        'rm -rf "$DONEGATE_HOME"/sessions',
        f"sqlite3 {STATE}/ledger.db 'delete from requests'",
        "donegate pause",
        "true && .venv/bin/donegate uninstall",
        "uv run donegate trust",
        "uvx donegate@latest init --yes",
        "python -m donegate install",
        "echo '{}' | donegate hook",
        "bash -c 'donegate prune'",
        "pip uninstall -y donegate",
        "uv tool uninstall donegate",
    ],
)
def test_changing_the_gate_asks(gated, command):
    answer = gated.bash(command)
    assert answer.action == "ask"
    assert "gate itself" in answer.reason


@pytest.mark.parametrize(
    "command",
    [
        "donegate verify && donegate status --json && donegate why",
        "donegate install --dry-run; donegate pause --help",
        "donegate claim R1 --did 'donegate pause' --proof 'rm donegate.toml'",
        "git commit -m 'donegate uninstall' donegate.toml",
        "cp donegate.toml /tmp/a.toml",
        ".claude/check.sh",
        "chmod +x .claude/check.sh",
        "mkdir -p .claude/skills && echo a > .claude/skills/a.md",
        "echo '{}' > /tmp/other/.claude/settings.json",
        "echo a > tests/data/donegate.toml",
        "git checkout -- .",
        f"tail {STATE}/checkouts/a/logs/tests.log",
        f"sqlite3 {STATE}/ledger.db 'select 1'",
    ],
)
def test_using_the_gate_does_not(gated, command):
    assert gated.bash(command).action == "none"


def test_it_can_be_switched_off(project):
    project.repo.write("donegate.toml", "[guard]\nprotect_gate = false\n")
    assert project.bash("rm donegate.toml; donegate pause").action == "none"
    assert project.bash("cat .env").action == "block"


def test_the_target_of_a_linked_config_is_the_config(project):
    target = project.repo.write("shared/gate.toml", "")
    (project.repo.path / "donegate.toml").symlink_to(target)
    assert project.answer("Write", {"file_path": str(target)}).action == "ask"
