"""Vitest's and Jest's selection, which follows imports that are written out."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable

from donegate import globs, shell
from donegate.runs import testfiles
from donegate.tree import git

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
_TAKES_VALUE = ("-c", "--config", "--project", "--reporter", "--maxWorkers", "--environment")
_COMPUTED_IMPORT = r"""(^|[^[:alnum:]_.])(import|require)\(($|[^'"]|['"][^'"]*['"] *\+)"""
_MAX_COMPUTING = 200


def narrow(root: str, paths: list[str], line: str, command: shell.Command, tool: str) -> str | None:
    if not all(_is_imported(root, path, tool) for path in paths):
        return None
    # A file that computes what it imports may import any of them.
    computing = {file for file, _ in _search(root, _COMPUTED_IMPORT) if not _is_setting(file)}
    chosen = list(dict.fromkeys([*paths, *sorted(computing)]))
    if len(computing) > _MAX_COMPUTING or _is_reached_from_settings(root, chosen):
        return None
    return _related(line, command, tool, [os.path.join(root, path) for path in chosen])


def _is_setting(path: str) -> bool:
    return globs.path_matches(_SCRIPT_SETTINGS, path)


def _is_test(path: str) -> bool:
    return testfiles.is_test_side(os.path.basename(path))


def _is_imported(root: str, path: str, tool: str) -> bool:
    """Do tests reach the file through plain imports alone, as far as its name shows?"""
    if not globs.path_matches(_SCRIPTS, path) or _is_setting(path):
        return False
    if _is_test(path):
        return True
    followed = r"\b(from|import|mock|require)\b" if tool == "jest" else r"\b(from|import|mock)[ (]"
    mentions = _mentions(root, [path])
    return bool(mentions) and all(re.search(followed, text) for _, text in mentions)


def _is_reached_from_settings(root: str, paths: Iterable[str]) -> bool:
    """What a setup file imports, at any remove, bears on tests that never name it."""
    seen = latest = set(paths)
    while latest := {file for file, _ in _mentions(root, latest)} - seen:
        if any(_is_setting(file) and not file.endswith((".d.ts", ".json")) for file in latest):
            return True
        seen = seen | latest
    return False


def _mentions(root: str, paths: Iterable[str]) -> list[tuple[str, str]]:
    names = set()
    for path in paths:
        folder, name = os.path.split(os.path.splitext(path)[0])
        names |= {name, os.path.basename(folder)} if name == "index" and folder else {name}
    return _search(root, *(rf"""['"`/]{re.escape(name)}(\.[cm]?[jt]sx?)?['"`]""" for name in names))


def _search(root: str, *patterns: str) -> list[tuple[str, str]]:
    """Each file and line that holds one."""
    search = ("grep", "-zIE", "--untracked", "--no-line-number", "--no-column", "-f", "-")
    places = ("--", *_SCRIPTS, "*package.json")
    found = git.run(root, *search, *places, stdin=os.fsencode("\n".join(patterns)), ok=(0, 1))
    return re.findall(r"([^\0]+)\0(.*)\n", os.fsdecode(found))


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
