import json

import pytest

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
CONFIG = '[[check]]\nname = "tests"\nrun = "make test"\n'


@pytest.fixture
def kinds(repo, command):
    repo.write("donegate.toml", CONFIG)
    return lambda: {each["kind"] for each in command("doctor", "--json", code=1)["findings"]}


def change(repo, edit):
    for name in (SHARED, LOCAL):
        settings = json.loads((repo.path / name).read_text())
        edit(settings)
        repo.write(name, json.dumps(settings))


def test_a_fresh_install_is_healthy(command, kinds):
    assert kinds() == {"not-installed"}
    command("install")
    facts = command("doctor", "--json")["facts"]
    assert facts["wired in"] == "project, local" and facts["checks"] == "tests"
    assert facts["client"].startswith("Claude Code 2.") and "answered" in facts["test event"]


@pytest.mark.parametrize(
    ("kind", "edit"),
    [
        ("hooks-disabled", lambda s: s.update(disableAllHooks=True)),
        ("bad-setting", lambda s: s.update(model=3)),
        ("missing-hook", lambda s: s["hooks"].pop("Stop")),
        ("short-timeout", lambda s: s["hooks"]["Stop"][0]["hooks"][0].update(timeout=30)),
        ("narrowed-hook", lambda s: s["hooks"]["PreToolUse"][0].update(matcher="Read")),
    ],
)
def test_changed_settings_are_noticed(repo, command, kinds, kind, edit):
    command("install")
    change(repo, edit)
    assert kinds() == {kind}


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("paused", "donegate pause"),
        ("subfolder-ungated", f"rm {LOCAL}"),
        ("no-checks", "rm donegate.toml"),
        ("bad-config", "echo 'rnu = 1' >> donegate.toml"),
        ("dead-paths", """echo 'paths = ["*.py", "a/", "!b/**", "srcc/**"]' >> donegate.toml"""),
        ("missing-hook", "echo 'background = true' >> donegate.toml"),
    ],
)
def test_a_changed_repository_is_noticed(repo, command, kinds, kind, line):
    command("install")
    repo.sh(line)
    assert kinds() == {kind}


def test_prose_that_code_has_come_to_read_is_noted(repo, command):
    repo.commit({"donegate.toml": CONFIG + 'paths = ["*", "!/*.md"]\n', "README.md": ""})
    command("install")
    assert command("doctor", "--json")["notes"] == []
    repo.write("test_a.py", 'open("README.md")')
    assert "narrow-paths: The code may read README.md" in command("doctor")


def test_deny_rules_that_ignore_the_config_are_noticed(repo, command, kinds):
    command("install")
    repo.write("donegate.toml", CONFIG + '[guard]\nallow = [".env.test"]\n')
    assert kinds() == {"stale-rules"}
    command("install")
    assert command("doctor", "--json")["notes"] == []
    command("install", "--user")
    assert [each["kind"] for each in command("doctor", "--json")["notes"]] == ["stale-rules"]


def test_a_user_wide_install_needs_trust(command, kinds):
    command("install", "--user")
    assert kinds() == {"untrusted"}
    command("trust")
    assert "No findings." in command("doctor")


def test_a_policy_that_allows_no_hooks_is_noticed(command, kinds, managed):
    command("install")
    managed.mkdir()
    (managed / "managed-settings.json").write_text('{"allowManagedHooksOnly": true}')
    assert kinds() == {"hooks-disabled"}


def test_an_entry_that_cannot_start_and_an_old_client_are_noticed(
    repo, command, kinds, monkeypatch
):
    command("install")
    repo.write("versions/2.0.1", "#!/bin/sh\n")
    repo.sh("ln -s versions/2.0.1 claude")
    monkeypatch.setenv("PATH", f"{repo.root}:/usr/bin:/bin")
    assert kinds() == {"cannot-start", "old-client"}


def test_a_program_that_came_with_the_repository_is_not_started(repo, command, kinds):
    command("install")
    repo.write("tools/donegate", "#!/bin/sh\ntouch ran\n")
    repo.sh("sed -i.old 's#donegate hook#tools/&#' .claude/*.json && git add -f .claude")
    assert kinds() == {"relative-path"} and not (repo.path / "ran").exists()
