"""What users install: the wheel, and the GitHub action."""

import re
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import pytest
from support.agent import check
from support.repo import PROJECT


def test_the_wheel_holds_all_that_the_program_needs_and_runs(tmp_path, repo):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
        wheel.extractall(tmp_path / "lib")
    source = PROJECT / "src"
    files = (
        file for file in source.rglob("*") if file.is_file() and "__pycache__" not in file.parts
    )
    assert {str(file.relative_to(source)) for file in files} <= names
    (script,) = (tmp_path / "lib").glob("*.data/scripts/donegate")
    said = repo.sh(f"'{sys.executable}' {script} demo", PYTHONPATH=str(tmp_path / "lib")).stdout
    assert "test_discount" in said and "verified: 1 check" in said


@pytest.mark.parametrize(
    ("test", "fail_on_flags", "code"),
    [("assert 1 + 0", "true", 0), ("assert 0", "false", 1), (None, "true", 1), (None, "false", 0)],
)
def test_the_actions_verify_step(repo, tmp_path, test, fail_on_flags, code):
    first = "import pytest\ndef test_a():\n    assert 1\n"
    files = {"donegate.toml": check("python -m pytest -q"), ".gitignore": "__pycache__\n"}
    repo.commit({**files, "test_it.py": f"{first}def test_b():\n    assert 1\n"}).sh(
        "git switch -qc work"
    )
    second = (
        f"def test_b():\n    {test}\n"
        if test
        else "@pytest.mark.skip\ndef test_b():\n    assert 1\n"
    )
    repo.commit({"test_it.py": first + second})
    (tmp_path / "donegate").symlink_to(Path(sys.executable).parents[1])
    step = textwrap.dedent(re.split(r"run: \|\n", (PROJECT / "action.yml").read_text())[-1])
    given = {"DONEGATE_BASE": "main", "DONEGATE_FAIL_ON_FLAGS": fail_on_flags}
    runner = {
        "GITHUB_ACTIONS": "true",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_OUTPUT": f"{tmp_path}/out",
    }
    done = repo.sh(f"set -eo pipefail\n{step}", check=False, **given, **runner)
    assert done.returncode == code, done.stdout + done.stderr
