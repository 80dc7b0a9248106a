"""It is the old code that runs, and the user's files stay as they are."""

import os
import shlex
import subprocess
import sys
import sysconfig

import pytest
from support.waiting import wait_for

from donegate.config import Check
from donegate.runs import oldcode
from donegate.runs.scratch.checkout import LARGE_INDEX
from donegate.tree import snapshot

GOOD, BAD = "def price():\n    return 1\n", "def price():\n    return 2\n"
TEST = "from shop import price\n\ndef test_price():\n    assert price() == 1\n"
SOURCE = "src/shop/__init__.py"
PROJECT = {
    SOURCE: GOOD,
    "tests/test_shop.py": TEST,
    ".gitignore": "*\n!*/\n!*.py\n!*.toml\n.venv/\nbuild/\n",
}
PYTEST = ".venv/bin/python -m pytest -q"
BACKENDS = {
    "path": ("hatchling.build", ""),
    "import hook": ("hatchling.build", "[tool.hatch.build]\ndev-mode-exact = true\n"),
    "finder": ("setuptools.build_meta", '[tool.setuptools.package-dir]\nshop = "src/shop"\n'),
}


@pytest.fixture
def on_base(repo, change, deadline):
    def on_base(command, files, edits):
        diff = change(files, edits)
        before = fingerprint(repo)
        old = oldcode.run_check(repo.root, diff.base, Check(name="it", run=command), deadline)
        assert fingerprint(repo) == before
        return old

    return on_base


def fingerprint(repo):
    return {path: path.lstat().st_mtime_ns for path in repo.path.rglob("*")}


def make_virtualenv(repo):
    """It borrows pytest and the build backends from ours."""
    repo.sh(f"{shlex.quote(sys.executable)} -m venv --without-pip .venv")
    (site,) = repo.path.glob(".venv/lib/*/site-packages")
    (site / "ours.pth").write_text(sysconfig.get_path("purelib"))
    return site


def install(repo, backend, *options):
    module, settings = BACKENDS[backend]
    manifest = f'[build-system]\nrequires = []\nbuild-backend = "{module}"\n'
    manifest += '[project]\nname = "shop"\nversion = "1"\n'
    repo.commit(PROJECT | {"pyproject.toml": manifest + settings})
    make_virtualenv(repo)
    repo.sh(f"uv pip install -q --offline --no-build-isolation --no-deps {' '.join(options)} .")


@pytest.mark.parametrize(
    ("backend", "options", "command"),
    [
        ("path", "-e", "uv run --offline python -m pytest -q"),
        ("import hook", "-e", PYTEST),
        ("finder", "-e", "sh -c '. .venv/bin/activate; PYTHONPATH=. python -m pytest'"),
        ("finder", "-C editable_mode=strict -e", PYTEST),
    ],
)
def test_an_editable_install_leads_to_the_old_code(repo, on_base, backend, options, command):
    install(repo, backend, options)
    old = on_base(command, {}, {SOURCE: BAD})
    assert (old.trusted, old.passed) == (True, True), old


def test_an_installed_copy_is_not_trusted(repo, on_base):
    install(repo, "path")
    old = on_base(PYTEST, {}, {SOURCE: BAD})
    assert not old.trusted
    assert "an installed copy of shop/__init__.py" in old.why_not


def test_what_a_run_installs_does_not_reach_the_users_environment(repo, on_base):
    install(repo, "path", "-e")
    again = "uv pip install -q --offline --no-build-isolation --no-deps -e ."
    files = {"ci.py": f"import subprocess\nsubprocess.run({again!r}, shell=True, check=True)\n"}
    old = on_base(f"python ci.py && {PYTEST}", files, {SOURCE: BAD})
    assert (old.trusted, old.passed) == (True, True), old
    assert "installed packages" in on_base(f"{again} && {PYTEST}", {}, {}).why_not


@pytest.mark.parametrize("way", ["variable", "command", "source", "script", "ignored script"])
def test_absolute_paths_lead_to_the_old_code(repo, on_base, monkeypatch, way):
    files, command = dict(PROJECT), "pytest -q"
    line = f'cd "{repo.root}" && touch made && PYTHONPATH=src pytest -q'
    if way == "variable":
        monkeypatch.setenv("PYTHONPATH", f"{repo.root}/src")
    elif way == "command":
        command = line
    elif way == "source":
        files["conftest.py"] = f"import sys\nsys.path.insert(0, {repo.root + '/src'!r})\n"
    elif way == "script":
        files |= {"ci.sh": line, ".gitignore": ""}
        command = "sh ci.sh"
    else:
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", repo.root)
        files[".claude/check.sh"] = line.replace(repo.root, "$CLAUDE_PROJECT_DIR")
        command = shlex.join(["bash", f"{repo.root}/.claude/check.sh"])
    old = on_base(command, files, {SOURCE: BAD})
    assert (old.trusted, old.passed) == (True, True), old


def test_a_worktree_runs_a_copy_of_the_main_checkouts_script(repo, deadline):
    repo.commit(PROJECT)
    script = repo.write(".claude/check.sh", '#!/bin/sh\ncd "$(dirname "$0")/.." && touch made\n')
    repo.sh("git worktree add -q ../side")
    side = str(repo.path.parent / "side")
    check = Check(name="it", run=shlex.quote(str(script)))
    assert oldcode.run_check(side, snapshot.take(side), check, deadline).passed
    assert not (repo.path / "made").exists()


def test_reading_a_changed_file_of_the_users_checkout_is_noticed(repo, on_base):
    test = f"def test_it():\n    assert '1' in open({repo.root + '/' + SOURCE!r}).read()\n"
    old = on_base("pytest", PROJECT | {"tests/test_shop.py": test}, {SOURCE: BAD})
    assert (old.trusted, SOURCE in old.why_not) == (False, True)


@pytest.mark.parametrize("way", ["script outside", "Python", "Go"])
def test_other_ways_back_into_the_users_checkout_are_noticed(repo, on_base, tmp_path, way):
    (tmp_path / "outside.sh").write_text(f'cd "{repo.root}"; true\n')
    command, files = {
        "script outside": (f"sh {tmp_path}/outside.sh", {}),
        "Python": ("python a.py", {"a.py": f"import os\nos.chdir({repo.root!r})\n"}),
        "Go": ("true", {"a_test.go": f'const data = "{repo.root}/data"\n'}),
    }[way]
    old = on_base(command, files, {SOURCE: BAD})
    assert not old.trusted
    assert "absolute path" in old.why_not or "real checkout" in old.why_not


def test_a_build_folder_that_the_command_names_is_not_shared(on_base, tmp_path):
    old = on_base(f"export CARGO_TARGET_DIR={tmp_path}/target; cargo test", PROJECT, {})
    assert "would be shared" in old.why_not


def test_a_runner_that_cannot_be_watched_is_not_trusted(on_base):
    old = on_base('env -i PATH="$PATH" python -m pytest', PROJECT, {SOURCE: BAD})
    assert old.why_not == "there is no telling which code pytest loaded"


def test_a_server_that_runs_the_current_code_is_noticed(repo, on_base):
    serve = [sys.executable, "-u", "-m", "http.server", "-b", "127.0.0.1", "0"]
    with subprocess.Popen(serve, cwd=repo.path, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().split()[5]
            ask = f"import socket\nsocket.create_connection(('127.0.0.1', {port}))\n"
            old = on_base("python ask.py", PROJECT | {"ask.py": ask}, {SOURCE: BAD})
        finally:
            server.kill()
    assert f"port {port}" in old.why_not


def test_ignored_files_come_along_unless_newer_code_may_have_made_them(on_base):
    ignored = {"shop/_version.py": "", ".env": "A=1\n", "dist/app.js": "", "api_pb2.py": ""}
    ignored |= {"api.db": "", "settings_local.py": ""}
    files = {".gitignore": "\n".join(ignored), "api.proto": "", **ignored}
    command = "test -f shop/_version.py -a -f .env -a ! -e dist/app.js -a ! -e api_pb2.py"
    old = on_base(command, files, {"api.proto": "changed", "settings.py": ""})
    assert old.passed
    assert sorted(old.left_out) == ["api_pb2.py", "dist"]


def test_a_workspace_link_leads_to_the_old_code(repo, on_base):
    test = "require('node:test')('it', () => require('assert').equal(require('@shop/core'), 1));\n"
    (repo.path / "node_modules/@shop").mkdir(parents=True)
    os.symlink("../../packages/core", repo.path / "node_modules/@shop/core")
    files = {".gitignore": "node_modules\n", "packages/core/index.js": "module.exports = 1;\n"}
    edits = {"packages/core/index.js": "module.exports = 2;\n"}
    old = on_base("node --test", files | {"a.test.js": test}, edits)
    assert (old.trusted, old.passed) == (True, True), old

    repo.write("node_modules/plugin/index.js", "module.exports = require('@shop/core');\n")
    old = on_base("node --test", files | {"a.test.js": test.replace("@shop/core", "plugin")}, edits)
    assert "packages/core/index.js" in old.why_not


def test_a_run_is_made_once_for_one_environment(repo, change, deadline, tmp_path, monkeypatch):
    base = change(PROJECT, {SOURCE: BAD}).base
    check = Check(name="it", run=f"echo >> {tmp_path}/runs; false")
    for _ in range(2):
        assert oldcode.run_check(repo.root, base, check, deadline).code == 1
    monkeypatch.setenv("FEATURE", "on")
    oldcode.run_check(repo.root, base, check, deadline)
    assert (tmp_path / "runs").read_text() == "\n\n"


def test_a_run_that_was_ended_is_neither_trusted_nor_kept(repo, change, deadline):
    base = change(PROJECT, {SOURCE: BAD}).base
    check = Check(name="it", run="sleep 30", timeout=0.1)
    assert "timed out" in oldcode.run_check(repo.root, base, check, deadline).why_not
    assert oldcode.recorded(repo.root, base, check) is None


def test_a_large_checkout_is_whole_and_is_removed_without_what_it_links_to(
    repo, on_base, scratch_parent
):
    many = {f"{'deep/' * 40}{number}.txt": f"{number}\n" for number in range(2500)}
    repo.write("node_modules/left-pad/index.js", "// kept\n")
    whole = 'test "$(find deep -type f -exec cat {} + | sort -u | wc -l)" = 2500'
    old = on_base(
        f"{whole} && test -L node_modules/left-pad && test $(wc -c < .git/index) -gt {LARGE_INDEX}",
        {**many, "package.json": "{}", ".gitignore": "node_modules/\n"},
        {next(iter(many)): None},
    )
    assert old.passed, old
    wait_for(lambda: not os.listdir(scratch_parent))
    assert (repo.path / "node_modules/left-pad/index.js").read_text() == "// kept\n"
