"""pytest-testmon's selection, which follows the lines that each test was seen to run."""

from __future__ import annotations

import ast
import contextlib
import glob
import os
import shlex
import sqlite3
from functools import reduce

from donegate import config, globs, shell, state
from donegate.runs import passes
from donegate.runs.testfiles import PYTEST_SETTINGS
from donegate.tree import git
from donegate.tree.content import Change, Diff
from donegate.tree.spool import Listing


def narrow(
    diff: Diff, check: config.Check, changes: list[Change], line: str, command: shell.Command
) -> str | None:
    folder = os.path.normpath(os.path.join(diff.root, check.cwd))
    if any(b"--cov" in state.read(os.path.join(folder, name)) for name in PYTEST_SETTINGS):
        return None
    if not all(c.path.endswith(".py") and not c.path.endswith("conftest.py") for c in changes):
        return None
    data = _data_file(diff, check, state.digest(line, folder))
    # Our pytest plugin lists what runs outside a single test: on import, or in a wider fixture.
    listed = f"{data}.shared"
    shared = set(os.fsdecode(state.read(listed)).splitlines())
    if not all(_is_seen(diff, change, shared) for change in changes):
        return None
    sources = [change.path for change in changes if not _is_test_module(change.path)]
    if os.path.exists(data) and not (shared and _all_traced(data, sources)):
        return None
    start, end = command.start, command.words[-1].end
    files = f"TESTMON_DATAFILE={shlex.quote(data)} DONEGATE_SHARED={shlex.quote(listed)}"
    return f"{line[:start]}{files} {line[start:end]} --testmon{line[end:]}"


def _is_test_module(path: str) -> bool:
    return globs.path_matches(("test_*.py", "*_test.py"), path)


def _is_seen(diff: Diff, change: Change, shared: set[str]) -> bool:
    """Did only code change that each test which depends on it runs for itself?"""
    before, after = diff.old_text(change.path), diff.new_text(change.path)
    if before is None or after is None:
        return not change.old and _is_test_module(change.path)
    try:
        (old_top, old), (new_top, new) = _parts(before), _parts(after)
    except (SyntaxError, ValueError, RecursionError):
        return False
    file = os.path.realpath(os.path.join(diff.root, change.path))
    if any(f"{file}:{name}" in shared for name, _ in old ^ new):
        return False
    return old_top == new_top or (_is_test_module(change.path) and not _is_named(diff, change.path))


def _parts(source: str) -> tuple[str, set[tuple[str, str]]]:
    """The top level, and the name and body of each function that remembers no result."""
    tree, bodies = ast.parse(source), set()
    functions = [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
    for function in functions:
        if not any("cache" in ast.unparse(each) for each in function.decorator_list):
            bodies.add((function.name, ast.dump(function)))
            function.body = []
    return ast.dump(tree), bodies


def _is_named(diff: Diff, path: str) -> bool:
    """Does another module import it?"""
    stem = os.path.basename(path).removesuffix(".py")
    search = ("grep", "-lzw", "--untracked", "-F", "-e", stem, "--and", "-e", "import")
    return bool(git.run(diff.root, *search, "--", "*.py", f":(exclude,literal){path}", ok=(0, 1)))


def _data_file(diff: Diff, check: config.Check, name: str) -> str:
    """Once another input has changed, tests may run other lines, so the record starts anew."""
    entries = Listing(git.private, diff.root, "ls-tree", "-r", "-z", diff.now.tree)
    others = (each for each in entries if not each.endswith((".py", ".md", ".rst")))
    inputs = (each for each in others if passes.is_input_path(check, each.partition("\t")[2]))
    version = reduce(state.digest, inputs, state.digest())
    home = state.make_folder(state.checkout_path(diff.root, "testmon", name))
    for file in glob.glob(os.path.join(glob.escape(home), "*")):
        if not os.path.basename(file).startswith(version):
            state.remove(file)
    return os.path.join(home, version)


def _all_traced(data: str, paths: list[str]) -> bool:
    """A file that no test was seen to run may still be run in a child process."""
    try:
        with contextlib.closing(sqlite3.connect(data)) as database:
            tables = {name for (name,) in database.execute("select name from sqlite_master")}
            source = (
                "filename from file_fp" if "file_fp" in tables else "path from file"
            )  # by version
            traced = [name for (name,) in database.execute(f"select distinct {source}")]
    except sqlite3.Error:
        return False
    return all(any(f"/{path}".endswith(f"/{name}") for name in traced) for path in paths)
