"""Checks for Python: pytest or unittest, and the linters that the project configures."""

from __future__ import annotations

import re
import shlex
import sys
import tomllib
from collections.abc import Iterator
from typing import Any

from donegate.setup.proposals.project import Language, Project, Proposal, is_below, upward

LANGUAGE = Language(
    sources=("*.py", "*.pyi"),
    manifests=("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements.txt"),
)
_TESTS = ("test_*.py", "*_test.py", "tests.py", "test.py", "**/tests/*.py")
_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
_ENVIRONMENTS = (".venv", "venv", "env")
_CONFIGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_LINT_INPUTS = (
    *("*.py", "*.pyi", "*.pyw", "*.ipynb", "py.typed", "*.toml", "*.cfg", "*.ini", ".flake8"),
    *("*.lock", "*requirements*", ".python-version", ".gitignore", ".ignore"),
)
# Each linter's check name, and its own config files.
_LINTERS = {
    "ruff": ("lint", ("ruff.toml", ".ruff.toml")),
    "flake8": ("lint", (".flake8",)),
    "mypy": ("types", ("mypy.ini", ".mypy.ini")),
    "pyright": ("types", ("pyrightconfig.json",)),
}
# With one of these settings a linter reads more than Python files.
_READS_MORE = re.compile(r"^\s*((extend-)?include|extension|filename|plugins)\s*=", re.MULTILINE)


def propose(project: Project) -> Iterator[Proposal]:
    folders = project.workspaces(LANGUAGE)
    if "" not in folders and project.under("", _TESTS[:2], less=folders):
        folders.insert(0, "")
    linted: list[str] = []
    for folder in folders:
        for proposal in _linters(project, folder):
            if proposal.name == "lint":  # it reads the workspaces below too, by their own settings
                if any(is_below(folder, each) for each in linted):
                    continue
                linted.append(folder)
            yield proposal
        if tests := project.under(folder, _TESTS, less=folders):
            nested = [each for each in folders if is_below(each, folder)]
            commands = _test_commands(project, folder, tests, nested)
            yield Proposal("tests", folder, commands, is_test=True)


def _linters(project: Project, folder: str) -> Iterator[Proposal]:
    names = set()
    declared = project.text(
        folder, "pyproject.toml", *project.under(folder, ["/*requirements*.txt"])
    )
    for tool, (name, own_files) in _LINTERS.items():
        shared = project.text(folder, *_CONFIGS)
        sections = re.findall(rf"(?ms)^\[(?:tool\.)?{tool}(?:\.[^\]]*)?\](.*?)(?=^\[|\Z)", shared)
        used = sections or project.has(folder, *own_files) or _names(declared, tool)
        if not used or name in names or not project.under(folder, LANGUAGE.sources):
            continue
        names.add(name)
        settings = "\n".join([*sections, project.text(folder, *own_files)])
        arguments = {
            "ruff": " check --no-fix .",
            "mypy": _mypy_targets(project, folder, settings),
            "flake8": _flake8_excludes(project, folder, settings),
        }
        reads = None if _READS_MORE.search(settings) else (*_LINT_INPUTS, "pyrightconfig.json")
        lines = [start + arguments.get(tool, "") for start in _starts(project, folder, tool, tool)]
        yield Proposal(name, folder, lines, pure=True, reads=reads)


def _flake8_excludes(project: Project, folder: str, settings: str) -> str:
    """flake8 walks into a virtual environment. The option replaces the setting of its name."""
    made = [".venv"] * project.has(folder, *_MANAGERS)
    present = [name for name in _ENVIRONMENTS if project.has(folder, f"{name}/pyvenv.cfg")]
    named = re.findall(r"[\w.]+", settings)
    if not (missing := [name for name in dict.fromkeys(made + present) if name not in named]):
        return ""
    own = re.search(r"(?m)^extend[-_]exclude\s*[=:](.*(?:\n[ \t].*)*)", settings)
    kept = re.findall(r"""[^\s,"'\[\]]+""", re.sub("#.*", "", own[1])) if own else []
    return " " + shlex.quote(f"--extend-exclude={','.join(kept + missing)}")


def _mypy_targets(project: Project, folder: str, settings: str) -> str:
    if re.search(r"(?m)^\s*(files|packages|modules)\s*=", settings):
        return ""
    if project.under(folder, ["/src/**/*.py"]):
        return " src"
    found = (name.split("/")[0] for name in project.under(folder, ["/*/__init__.py"]))
    return " " + shlex.join([each for each in found if not each.startswith("test")] or ["."])


def _test_commands(project: Project, folder: str, tests: list[str], nested: list[str]) -> list[str]:
    settings = "\n".join(project.text(each, *_CONFIGS, "pytest.ini") for each in upward(folder))
    code = project.text(folder, *tests[:200])
    others = [] if "testpaths" in settings else [e.removeprefix(f"{folder}/") for e in nested]
    pytest = shlex.join(["-m", "pytest", "-q", *(f"--ignore={each}" for each in others)])
    ways = [("pytest", pytest)]
    if not ("pytest" in settings + code or project.under(folder, ["conftest.py"])):
        if project.has(folder, "manage.py"):
            ways.insert(0, ("", "manage.py test"))
        elif "TestCase" in code and not re.search(r"(?m)^(async )?def test|^class Test\w*:", code):
            ways.insert(0, ("", "-m unittest" + _discovery(project, folder, tests)))
    # Without this, the tests could pass on a copy that pip installed earlier.
    in_src = project.under(folder, ["/src/*.py", "/src/*/*.py"])
    path = "PYTHONPATH=src " if in_src and not project.has(folder, "src/__init__.py") else ""
    lines = [
        f"{'' if ' run ' in start else path}{start} {arguments}"
        for start in _starts(project, folder, "python", ways[0][0])
        for _, arguments in ways
    ]
    return [*lines, path + pytest.removeprefix("-m ")]


def _discovery(project: Project, folder: str, tests: list[str]) -> str:
    """Discovery enters only folders that are packages."""
    home = min((name.rpartition("/")[0] for name in tests), key=len)
    reached = all(project.has(folder, f"{each}/__init__.py") for each in upward(home)[:-1])
    return "" if reached else f" discover -s {shlex.quote(home)}"


def _starts(project: Project, folder: str, program: str, package: str) -> list[str]:
    """The ways to start a program with no virtual environment active, the most portable first."""
    starts = []
    for lock, manager in _MANAGERS.items():
        if project.nearest(folder, lock):
            option = _uv_option(project, folder, package) if manager == "uv" else ""
            starts.append(f"{manager} run {option}{program}")
    for name in _ENVIRONMENTS:
        for path in (f"{name}/bin/{program}", f"{name}/Scripts/{program}.exe"):
            if found := project.nearest(folder, path):
                starts.append(found)
    # On Windows, python3 is often only a link to the Store.
    return [*starts, "python3" if program == "python" and sys.platform != "win32" else program]


def _uv_option(project: Project, folder: str, package: str) -> str:
    """`uv run` installs the group `dev`, and no other group or extra unless asked."""
    try:
        manifest = tomllib.loads(project.text(folder, "pyproject.toml"))
    except tomllib.TOMLDecodeError:
        return ""
    groups: dict[str, Any] = manifest.get("dependency-groups", {})
    extras: dict[str, Any] = manifest.get("project", {}).get("optional-dependencies", {})
    if not package or _names(str(groups.get("dev")), package):
        return ""
    for option, lists in (("--group", groups), ("--extra", extras)):
        for name, requirements in lists.items():
            if _names(str(requirements), package):
                return f"{option} {shlex.quote(name)} "
    return ""


def _names(requirements: str, package: str) -> bool:
    return re.search(rf"""(?m)(^|["']){package}\s*([<>=~!;\["']|$)""", requirements) is not None
