"""How each formatter is called on one file's text, and what its project excludes."""

from __future__ import annotations

import os

from donegate import globs, process, state
from donegate.formatting import choice
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from donegate.formatting.edited import Edit

TIMEOUT = 15  # seconds for one run

# What black skips in a project that sets no `exclude`.
_BLACK_SKIPS = r"/(\.[a-z_]*(env|eggs|tox|nox|cache)|__pypackages__|_?build|buck-out|dist|venv)/"


class Call(Record):
    """Reads the text on standard input and prints it formatted."""

    arguments: Sequence[str]
    cwd: str
    # Where set, the file is rewritten with these arguments and the printed text is only a preview.
    in_place: Sequence[str] = ()


def call(name: str, edit: Edit, project: str) -> Call | None:
    """None where the project excludes the file in a way that the program would not notice."""
    return _CALLS[name](edit, project)


def _ruff(edit: Edit, project: str) -> Call:
    flags = ("--force-exclude", "--no-cache", f"--stdin-filename={edit.file}")
    return Call(arguments=("format", *flags, "-"), cwd=project)


def _black(edit: Edit, project: str) -> Call | None:
    """Of its patterns, black applies only `force-exclude` to a file that it is given by name."""
    import re

    table = _toml(os.path.join(project, "pyproject.toml")).get("tool", {}).get("black", {})
    settings = {key.replace("_", "-"): value for key, value in table.items()}
    path = f"/{_relative(edit.file, project)}"
    places = [path[: at + 1] for at, char in enumerate(path) if char == "/" and at] + [path]
    for pattern in (settings.get("exclude", _BLACK_SKIPS), settings.get("extend-exclude")):
        try:
            flags = re.VERBOSE if pattern and "\n" in pattern else 0
            if pattern and any(re.search(pattern, place, flags) for place in places):
                return None
        except (re.error, TypeError):
            return None  # black refuses such a config too
    return Call(arguments=("--quiet", f"--stdin-filename={edit.file}", "-"), cwd=project)


def _biome(edit: Edit, project: str) -> Call:
    """On standard input, biome misses an exclude that names a folder, such as `!dist`."""
    return Call(
        arguments=("format", f"--stdin-file-path={edit.file}"),
        in_place=("format", "--write", edit.file),
        cwd=project,
    )


def _prettier(edit: Edit, project: str) -> Call:
    """By itself it would read only the ignore file of the folder that it starts in."""
    ignores = [
        f"--ignore-path={os.path.join(folder.path, '.prettierignore')}"
        for folder in choice.folders_above(edit.root, edit.path)
        if folder.has(".prettierignore")
    ]
    return Call(arguments=(*ignores, f"--stdin-filepath={edit.file}"), cwd=project)


def _gofmt(edit: Edit, project: str) -> Call | None:
    if globs.path_matches(("vendor/", "testdata/"), _relative(edit.file, project)):
        return None  # as `go fmt ./...` does
    return Call(arguments=(), cwd=project)


def _rustfmt(edit: Edit, project: str) -> Call | None:
    """On standard input it follows no `mod`, but it knows neither the edition nor `ignore`."""
    folders = choice.folders_above(edit.root, edit.path)
    for folder in folders:
        for name in folder.names.intersection(choice.RUSTFMT_FILES):
            ignored = _toml(os.path.join(folder.path, name)).get("ignore", ())
            if globs.path_matches(map(str, ignored), _relative(edit.file, folder.path)):
                return None
    manifests = [_toml(os.path.join(f.path, "Cargo.toml")) for f in folders if f.has("Cargo.toml")]
    edition = manifests[0].get("package", {}).get("edition", "2015") if manifests else None
    if isinstance(edition, dict):  # edition.workspace = true
        shared = (each["workspace"].get("package", {}) for each in manifests if "workspace" in each)
        edition = next((package.get("edition") for package in shared), None)
    arguments = ("--edition", str(edition)) if edition else ()
    return Call(arguments=arguments, cwd=os.path.dirname(edit.file))


_CALLS: dict[str, Callable[[Edit, str], Call | None]] = {
    "ruff": _ruff,
    "black": _black,
    "biome": _biome,
    "prettier": _prettier,
    "gofmt": _gofmt,
    "rustfmt": _rustfmt,
}


def _relative(file: str, folder: str) -> str:
    return os.path.relpath(file, folder).replace(os.sep, "/")


def _toml(file: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(state.read(file).decode("utf-8-sig"))
    except ValueError:
        return {}


class Formatter:
    """One program, ready to run for one file."""

    def __init__(self, program: str, how: Call, edit: Edit) -> None:
        self._program, self._how, self._edit = program, how, edit
        self._env = edit.environment()
        self.writes_itself = bool(how.in_place)

    def formatted(self, text: str) -> str | None:
        """None where the program does not take the text: a syntax error, a bad config."""
        source = state.path("scratch", state.unique_name())
        state.write(source, text.encode(errors="replace"))
        try:
            done = self._run(self._how.arguments, source)
        finally:
            state.remove(source)
        return done.output if done.code == 0 and not done.cut else None

    def rewrite(self) -> None:
        self._run(self._how.in_place, os.devnull)

    def _run(self, arguments: Sequence[str], stdin: str) -> process.Finished:
        return process.run(
            [self._program, *arguments],
            cwd=self._how.cwd,
            timeout=TIMEOUT,
            env=self._env,
            stdin=stdin,
            merge_errors=False,
        )
