import json
import shlex
import shutil
import sys
from pathlib import Path, PureWindowsPath

import pytest
from support import realclient
from support.repo import PROJECT

from donegate.session import trust
from donegate.setup import program

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
MINE = {
    "env": {"NAME": "é"},
    "permissions": {"allow": ["Bash(ls)"], "deny": ["Read(.env)"], "ask": []},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo donegate hook"}]}]},
}
LAYOUTS = {
    "one line": json.dumps(MINE),
    "tabs": json.dumps(MINE, indent="\t", ensure_ascii=False) + "\n",
    "windows": "\ufeff" + json.dumps(MINE, indent=4).replace("\n", "\r\n"),
    "inline lists": '{\n  "permissions": { "deny": ["Read(a)", "Read(b)"] },\n  "model": "x"\n}\n',
    "empty parts": '{\n  "hooks": {"Stop": []},\n  "permissions": {}\n}\n',
    "empty": "{}\n",
    "no bytes": "",
    "blank": "\ufeff \n",
}
SLOW = '[gate]\ndeadline = 900\n[[check]]\nname = "e2e"\nrun = "make"\nbackground = true\n'


def read(repo, name=SHARED):
    return json.loads((repo.path / name).read_bytes())


def stop_handlers(repo, name=SHARED):
    return [each for group in read(repo, name)["hooks"]["Stop"] for each in group["hooks"]]


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_install_is_idempotent_and_uninstall_restores_every_byte(repo, command, text):
    file = repo.write(SHARED, text)
    command("install")
    installed = file.read_bytes()
    assert stop_handlers(repo)[-1] == {
        "type": "command",
        "command": "donegate hook",
        "timeout": 600,
    }
    assert installed.count(b"\r\n") in (0, installed.count(b"\n"))
    assert command("install", "--json")["changed"] == []
    command("uninstall")
    assert file.read_bytes() == text.encode()


def test_what_is_added_to_a_once_blank_file_outlives_an_uninstall(repo, command):
    repo.write(SHARED, "")
    command("install")
    repo.write(SHARED, json.dumps({**read(repo), "model": "x"}))
    command("uninstall")
    assert read(repo) == {"model": "x"}


def test_a_fresh_install_shows_git_one_file_and_leaves_no_trace(repo, command):
    exclude = (repo.path / ".git/info/exclude").read_text()
    assert "answered a test event" in command("install")
    assert repo.sh("git status --porcelain -uall").stdout == f"?? {SHARED}\n"
    assert trust.is_granted(repo.root)
    command("uninstall")
    assert not (repo.path / ".claude").exists()
    assert (repo.path / ".git/info/exclude").read_text() == exclude


def test_a_teammate_can_uninstall_without_losing_an_equal_rule(
    repo, command, monkeypatch, tmp_path
):
    repo.write(SHARED, json.dumps(MINE))
    command("install")
    monkeypatch.setenv("DONEGATE_HOME", str(tmp_path / "their state"))
    assert command("install", "--json")["changed"] == []
    monkeypatch.setenv("DONEGATE_HOME", str(tmp_path / "a third's state"))
    command("uninstall")
    command("uninstall")
    assert read(repo) == {**MINE}


def test_a_handler_that_joined_our_group_stays(repo, command):
    command("install")
    settings, theirs = read(repo), {"type": "command", "command": "make"}
    settings["hooks"]["Stop"][0]["hooks"].append(theirs)
    repo.write(SHARED, json.dumps(settings))
    command("uninstall")
    assert read(repo) == {"hooks": {"Stop": [{"hooks": [theirs]}]}}


def test_the_wiring_follows_the_config(repo, command):
    repo.write("donegate.toml", SLOW + '[guard]\nprotect = ["vault/*"]\n')
    command("install")
    plain, background = stop_handlers(repo)
    assert (plain["timeout"], background["timeout"], background["asyncRewake"]) == (960, 3600, True)
    assert background["command"] == "donegate hook --background"
    assert "Read(vault/*)" in read(repo)["permissions"]["deny"]
    repo.write("donegate.toml", "[guard]\nenabled = false\n")
    diff = command("install", "--dry-run")
    assert '-      "Read(vault/*)"' in diff and len(stop_handlers(repo)) == 2
    command("install")
    assert len(stop_handlers(repo)) == 1 and "deny" not in read(repo)["permissions"]


def test_a_dry_run_changes_nothing(repo, command):
    assert '+            "command": "donegate hook",' in command("install", "--dry-run")
    assert not (repo.path / ".claude").exists() and not trust.is_granted(repo.root)


def test_a_dry_run_shows_what_would_be_removed(repo, command):
    repo.write("donegate.toml", SLOW)
    command("install")
    repo.write("donegate.toml", "")
    lines = command("install", "--dry-run").splitlines()
    assert any(line.startswith("-") and "--background" in line for line in lines)


def test_a_program_off_path_is_written_quoted_with_forward_slashes(monkeypatch):
    found = r"C:\Users\Zoë O'Neil\Scripts\donegate"
    monkeypatch.setattr(program, "Path", PureWindowsPath)
    monkeypatch.setattr(program.process, "which", lambda name, folders=None: folders and found)
    assert shlex.split(program.on_this_machine()) == ["C:/Users/Zoë O'Neil/Scripts/donegate"]


def test_a_python_on_path_that_is_only_a_stub_is_never_used(repo, tmp_path):
    for name in ("python", "python3"):
        repo.write(f"../stubs/{name}", "#!/bin/sh\necho 'Install it from the Store.'; exit 49\n")
    repo.sh(f"PATH='{tmp_path}/stubs':$PATH donegate install")
    assert "python" not in (repo.path / SHARED).read_text()


def test_a_linked_file_stays_a_link_with_its_mode(repo, command, home, tmp_path):
    target = tmp_path / "dotfiles.json"
    target.write_text('{"model": "x"}')
    target.chmod(0o600)
    (home / ".claude").mkdir()
    (link := home / SHARED).symlink_to(target)
    assert "donegate trust" in command("install", "--user")
    assert "donegate hook" in target.read_text() and not trust.is_granted(repo.root)
    command("uninstall", "--user")
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o600
    assert target.read_text() == '{"model": "x"}'


@pytest.mark.parametrize(
    "text", ['{\n"a": 1,,\n}', '{\n"hooks": []\n}', '{\n"hooks": {"Stop": "x"}}']
)
def test_a_broken_file_stops_every_write(repo, command, text):
    repo.write(LOCAL, text)
    assert "settings.local.json:2: " in command("install", code=4)
    assert not (repo.path / SHARED).exists() and (repo.path / LOCAL).read_text() == text


def test_a_malformed_entry_and_a_broken_config_are_warned_of(repo, command):
    repo.write(SHARED, '{"hooks": {"PreToolUse": [\n{"command": "guard"}]}}')
    repo.write("donegate.toml", "[gate\n")
    said = command("install")
    assert "settings.json:2: bad-shape" in said and "drops every hook" in said
    assert "donegate.toml:1" in said


def test_off_path_only_this_machine_gets_a_path(repo, command, monkeypatch, tmp_path):
    folder = tmp_path / "it's here"
    folder.mkdir()
    shutil.copy(Path(sys.executable).with_name("donegate"), folder)
    monkeypatch.setattr(sys, "argv", [str(folder / "donegate")])
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert "not on PATH" in command("install")
    assert stop_handlers(repo)[0]["command"] == "donegate hook"
    assert stop_handlers(repo, LOCAL)[0]["command"].endswith("s here/donegate' hook")
    command("uninstall")
    assert not (repo.path / ".claude").exists()


def test_a_program_that_cannot_answer_fails_the_install(repo, command, monkeypatch):
    fake = repo.write("bin/donegate", "#!/bin/sh\necho 'bad interpreter' >&2; exit 1\n")
    monkeypatch.setenv("PATH", f"{fake.parent}:/usr/bin:/bin")
    assert "bad interpreter" in command("install", code=4)


@pytest.mark.parametrize(
    ("name", "on_path"),
    [("my env", True), ("Zoë's env", False), ("e" * 250, True)],
    ids=["space", "quote", "long"],
)
def test_a_script_that_pip_left_unable_to_start_is_mended(repo, tmp_path, name, on_path):
    (venv := tmp_path / name).symlink_to(sys.prefix)
    first = f"#!{venv}/bin/python"  # as pip writes it
    script = repo.write(
        "../bin/donegate", (PROJECT / "bin/donegate").read_text().replace("#!python", first)
    )
    repo.write("donegate.toml", '[[check]]\nname = "tests"\nrun = "make"\n')
    assert repo.sh(f"'{script}' --version", check=False).returncode
    python = f"'{sys.executable}' " + ("-m donegate" if on_path else f"'{script}'")
    path = f"{script.parent}:" * on_path + "/usr/bin:/bin"
    assert "which mends it" in repo.sh(f"{python} doctor", check=False, PATH=path).stdout
    assert "answered a test event" in repo.sh(f"{python} install", PATH=path).stdout
    assert "which mends it" not in repo.sh(f"'{script}' doctor", check=False, PATH=path).stdout
    repo.sh(f"'{script}' --version")


def test_a_script_that_can_start_is_left_alone():
    assert program.mending() is None


def test_trust_pause_and_resume(command):
    assert command("pause", "--json")["paused"] is True
    assert command("trust", "--json").items() >= {"trusted": True, "paused": True}.items()
    assert command("resume", "--json")["paused"] is False


@pytest.mark.parametrize(("start", "up"), [(".", ""), ("web", "../")])
def test_a_mention_of_a_secret_sends_nothing(repo, command, sent, start, up):
    secret = [".env", ".env.production", "web/.env", "vault/a[1].txt"]
    public = [".env.example", "web/.env.sample", ".env.test", "web/tool/.env/site.py"]
    repo.commit({"vault/.keep": "", "web/.keep": ""})
    for name in secret + public:
        repo.write(name, f"content of {name}!")
    repo.write("donegate.toml", '[guard]\nprotect = ["/vault/*"]\nallow = [".env.test"]\n')
    command("install")
    seen = sent(repo.path / start, " ".join(f"@{up}{name}" for name in secret + public))
    assert [name for name in secret + public if f"content of {name}!" in seen] == public


def test_the_deny_rules_follow_every_form_of_allow(repo, command, sent):
    allowed = ["top.key", "a/x.pem", "web/a/b/x.pem", "b/c/x.key", "c/x.pem", "d/x.pem"]
    secret = ["web/top.key", "web/b/x.key", "d/x.key"]
    for name in secret + allowed:
        repo.write(name, f"content of {name}!")
    repo.write("donegate.toml", '[guard]\nallow = ["/top.key", "a/", "b/**", "c", "d/*.pem"]\n')
    command("install")
    seen = sent(repo.path, " ".join(f"@{name}" for name in secret + allowed))
    assert [name for name in secret + allowed if f"content of {name}!" in seen] == allowed


def test_a_user_wide_install_covers_a_mention_from_a_subfolder(repo, command, sent):
    repo.commit({"web/a": "", ".env": "hush-hush", ".env.example": "shown-here"})
    command("install", "--user")
    seen = sent(repo.path / "web", "@../.env @../.env.example")
    assert "hush-hush" not in seen and "shown-here" in seen


def test_an_install_in_a_worktree_gates_its_subfolders(repo, command, client, monkeypatch):
    repo.commit({"web/a": ""}).sh("git worktree add -q ../other")
    monkeypatch.chdir(other := repo.path.with_name("other"))
    command("install")
    assert len(realclient.run(other / "web", **client).hooks("Stop")) == 1


def test_a_linked_folder_outlives_an_uninstall(repo, command, tmp_path):
    (tmp_path / "dotfiles").mkdir()
    (repo.path / ".claude").symlink_to(tmp_path / "dotfiles")
    command("install")
    command("uninstall")
    assert list((repo.path / ".claude").iterdir()) == []


@pytest.mark.parametrize("start", [".", "web"])
def test_three_scopes_run_once(repo, command, client, start):
    repo.commit({"web/a": ""})
    command("install")
    command("install", "--user")
    assert len(realclient.run(repo.path / start, **client).hooks("Stop")) == 1


def test_a_missing_program_locks_nothing(repo, command, client):
    command("install")
    client["env"] = {"PATH": "/usr/bin:/bin"}
    run = realclient.run(repo.path, [realclient.call("Bash", command="touch made")], **client)
    assert (repo.path / "made").exists() and run.output == "Done."
