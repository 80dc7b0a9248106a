"""The hook's bundle of compiled modules, in a copy of the package."""

import json
import shutil
import sys

import pytest
from support.repo import PROJECT


@pytest.fixture
def package(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "*.onnx")
    return shutil.copytree(PROJECT / "src/donegate", tmp_path / "lib/donegate", ignore=ignored)


def probe(repo, package):
    payload = json.dumps({"hook_event_name": "DonegateProbe"})
    done = repo.sh(
        f"'{sys.executable}' -m donegate hook", stdin=payload, PYTHONPATH=str(package.parent)
    )
    return json.loads(done.stdout)["donegate"]


def test_modules_come_from_the_bundle_until_their_source_changes(repo, package):
    assert probe(repo, package) == "ready"
    (compiled,) = package.glob("__pycache__/hook.*.pyc")
    compiled.unlink()
    assert probe(repo, package) == "ready" and not compiled.exists()
    source = package / "hook.py"
    source.write_text(source.read_text().replace('"ready"', '"edited"'))
    assert probe(repo, package) == "edited"


@pytest.mark.parametrize("kept", [0, 10, -100])
def test_a_bundle_that_was_cut_short_does_no_harm(repo, package, kept):
    probe(repo, package)
    (bundle,) = package.glob("__pycache__/*.bundle")
    bundle.write_bytes(bundle.read_bytes()[:kept])
    assert probe(repo, package) == "ready"


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("PreToolUse", {"tool_name": "Read", "tool_input": {"file_path": "a.py"}}),
        ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "pytest -q 2>&1 | tail"}}),
        ("PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}}),
        ("Stop", {"last_assistant_message": "Done."}),
    ],
)
def test_the_usual_events_import_nothing_costly(repo, event, fields):
    repo.commit({"donegate.toml": '[[check]]\nname = "t"\nrun = "true"\n', "a.py": ""})
    payload = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": repo.root, **fields})
    command = (
        f"'{sys.executable}' -S -X importtime -c 'from donegate.__main__ import main; main()' hook"
    )
    for text in ("x = 1\n", "x = 2\n"):  # the first run fills the caches
        repo.write("a.py", text)
        done = repo.sh(command, stdin=payload, PYTHONPATH=str(PROJECT / "src"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "donegate.hook" in imported
    assert imported.isdisjoint({"re", "json", "typing", "subprocess", "sqlite3", "tomllib"})
