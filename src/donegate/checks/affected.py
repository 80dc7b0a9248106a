"""Narrows a check to the tests that a change can reach, by the runner's own means."""

from __future__ import annotations

import ast
import contextlib
import glob
import os
import re
import shlex
import sqlite3
from functools import reduce

from donegate import config, globs, shell, state
from donegate.runs import execute, passes, steps, testfiles
from donegate.tree import git
from donegate.tree.content import Change, Diff
from donegate.tree.spool import Listing

MAX_FILES = 200

_SCRIPTS = ("*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.mts", "*.cts")
# Read by the runner, not imported by a test.
_SCRIPT_SETTINGS = (
    "*.config.*",
    "*.workspace.*",
    ".*",
    "*[sS]etup*",
    "__mocks__/",
    "*.d.ts",
    "package.json",
)
_PYTEST_SETTINGS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")
_TAKES_VALUE = ("-c", "--config", "--project", "--reporter", "--maxWorkers", "--environment")


def narrow(diff: Diff, check: config.Check) -> str | None:
    """The narrowed command, or None to run everything. The check passed on `diff.base`."""
    changes = [change for change in diff.changes if passes.is_input(check, change)]
    folder = os.path.normpath(os.path.join(diff.root, check.cwd))
    line = _runner_line(check.run, folder)
    if not line or not 0 < len(changes) <= MAX_FILES or re.search("--cov|^coverage", line):
        return None
    if any(change.opaque or not change.new for change in changes):
        return None
    command = shell.parse(line).pipelines[0].commands[0]
    tool = steps.tool_of(command.argv)
    if tool == "pytest":
        return _with_testmon(diff, changes, line, command, folder)
    if tool in ("vitest", "jest") and all(_is_imported(diff.root, c.path, tool) for c in changes):
        files = [os.path.join(diff.root, change.path) for change in changes]
        return _related(line, command, tool, files)
    return None


def is_inconclusive(run: execute.Run) -> bool:
    """A narrowed run that selected no test, or could not start, shows nothing: run everything."""
    return run.code is not None and not run.results.ran


def _runner_line(run: str, folder: str) -> str:
    """The line, if it is one command; for `npm test`, that of its script."""
    script, plan = shell.parse(run), steps.of(run, folder)
    if script.broken or len(script.pipelines) != 1 or len(plan) != 1:
        return ""
    first = script.pipelines[0].commands[0]
    if first.argv == plan[0].argv:
        return run
    if re.fullmatch(r"(npm|pnpm|yarn) (run )?[\w:-]+", run):
        lines = steps.package_script(first.argv[1:], folder) or ()
        if "".join(lines).strip() == plan[0].text:
            return f'PATH="$PWD/node_modules/.bin:$PATH" {plan[0].text}'
    return ""


def _with_testmon(
    diff: Diff, changes: list[Change], line: str, command: shell.Command, folder: str
) -> str | None:
    settings = b"".join(state.read(os.path.join(folder, name)) for name in _PYTEST_SETTINGS)
    if b"--cov" in settings or not all(_testmon_sees(diff, change) for change in changes):
        return None
    data = _testmon_data(diff, line, folder)
    sources = [change.path for change in changes if not _is_test_module(change.path)]
    if os.path.exists(data) and not _all_traced(data, sources):
        return None
    start, end = command.start, command.words[-1].end
    narrowed = f"TESTMON_DATAFILE={shlex.quote(data)} {line[start:end]} --testmon"
    return line[:start] + narrowed + line[end:]


def _is_test_module(path: str) -> bool:
    return globs.path_matches(("test_*.py", "*_test.py"), path)


def _testmon_sees(diff: Diff, change: Change) -> bool:
    """It follows the lines that a test runs, so it misses what a module does when imported."""
    if not change.path.endswith(".py") or os.path.basename(change.path) == "conftest.py":
        return False
    if _is_test_module(change.path):
        return True
    before, after = diff.old_text(change.path), diff.new_text(change.path)
    try:
        return before is not None and after is not None and _outline(before) == _outline(after)
    except (SyntaxError, ValueError, RecursionError):
        return False


def _outline(source: str) -> str:
    """All but the bodies of the functions that only run when a test calls them."""
    tree = ast.parse(source)
    functions = [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)]
    bodies = [function.body for function in functions]
    for function in functions:
        function.body = []
    used_on_import = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for function, body in zip(functions, bodies, strict=True):
        runs_once = re.search("cache|fixture", " ".join(map(ast.unparse, function.decorator_list)))
        if function.name in used_on_import or runs_once:
            function.body = body
    return ast.dump(tree)


def _testmon_data(diff: Diff, line: str, folder: str) -> str:
    """Once any other file has changed, tests may run other lines, so the record starts anew."""
    entries = Listing(git.private, diff.root, "ls-tree", "-r", "-z", diff.now.tree)
    others = reduce(state.digest, (e for e in entries if not e.endswith((".py", ".md"))), "0")
    home = state.make_folder(state.checkout_path(diff.root, "testmon", state.digest(line, folder)))
    for file in glob.glob(os.path.join(glob.escape(home), "*")):
        if not os.path.basename(file).startswith(others):
            state.remove(file)
    return os.path.join(home, others)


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


def _is_imported(root: str, path: str, tool: str) -> bool:
    """Do tests reach the file through plain imports alone, as far as its name shows?"""
    if not globs.path_matches(_SCRIPTS, path) or globs.path_matches(_SCRIPT_SETTINGS, path):
        return False
    if testfiles.is_test_side(os.path.basename(path)):
        return True
    folder, name = os.path.split(os.path.splitext(path)[0])
    names = [name, os.path.basename(folder)] if name == "index" and folder else [name]
    quoted = rf"""['"`/]({"|".join(map(re.escape, names))})(\.[cm]?[jt]sx?)?['"`]"""
    search = ("grep", "-zIE", "--untracked", "--no-line-number", "--no-column", "-e", quoted)
    found = os.fsdecode(git.run(root, *search, "--", *_SCRIPTS, "*package.json", ok=(0, 1)))
    followed = r"\b(from|import|mock|require)\b" if tool == "jest" else r"\b(from|import|mock)[ (]"
    mentions = [entry.partition("\0") for entry in found.split("\n") if "\0" in entry]
    return bool(mentions) and all(
        re.search(followed, text) and not globs.path_matches(_SCRIPT_SETTINGS, file)
        for file, _, text in mentions
    )


def _related(line: str, command: shell.Command, tool: str, files: list[str]) -> str | None:
    program, *words = command.real_words
    if tool == "vitest" and words and words[0].value == "run":
        rest, words = words[0].end, words[1:]
    else:
        rest = program.end
    values = [word.value for word in words]
    pairs = zip(["", *values], values, strict=False)
    if any(not word.startswith("-") and before not in _TAKES_VALUE for before, word in pairs):
        return None  # a filter of the user's would be taken for one more changed file
    means = "related --run" if tool == "vitest" else "--findRelatedTests"
    return f"{line[: program.end]} {means} {shlex.join(files)}{line[rest:]}"
