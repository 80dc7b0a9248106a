"""Follows a check's command through scripts, make, just and package.json to what really runs."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property

from donegate import shell
from donegate.config import FILE_NAME, Check
from donegate.runs.testfiles import is_test_side
from donegate.shell.model import SHELLS
from donegate.tree.spool import Listing
from donegate.weakening.definitions.recipes import Recipes

_RECIPE_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "gmake": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
}
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SCRIPT_RUNNERS = ("run-s", "run-p", "npm-run-all", "turbo", "nx", "lerna")
_EVERY_PACKAGE = {"-r", "--recursive", "-w", "-ws", "--workspace", "--workspaces", "--filter"}
_INTERPRETERS = re.compile(r"python[\d.]*|node|tsx|deno|bun|ruby|perl|pwsh|source|\.")
# Task runners whose files we only search for the names of tools.
_DELEGATES = {
    "tox": ("tox.ini", "tox.toml", "pyproject.toml", "setup.cfg"),
    "nox": ("noxfile.py",),
    "task": ("Taskfile.yml", "Taskfile.yaml", "pyproject.toml"),
    **dict.fromkeys(("pre-commit", "prek"), (".pre-commit-config.yaml",)),
    **dict.fromkeys(("hatch", "pdm", "poe", "rye"), ("pyproject.toml",)),
}
_MAX_DEPTH = 12


@dataclass(frozen=True)
class Step:
    path: str  # the file in which it is written
    words: tuple[str, ...]  # less any wrapper, such as `uv run`
    settings: tuple[str, ...] = ()  # the variables that it sets
    counts: bool = True  # it surely runs, and its failure fails the check


@dataclass(frozen=True)
class _Place:
    path: str
    folder: str
    counts: bool = True
    depth: int = 0

    def inside(self, path: str, folder: str | None = None) -> _Place:
        return _Place(path, self.folder if folder is None else folder, self.counts, self.depth + 1)


class Reach:
    """One check, on one side of a change."""

    def __init__(
        self, check: Check, root: str, files: Listing, read: Callable[[str], str | None]
    ) -> None:
        self._root, self._files, self._read = root, files, read
        self.steps: list[Step] = []
        self.starters: list[Step] = []  # commands that only start others, which are the steps
        self.programs: dict[str, str] = {}  # the text of scripts in other languages than shell
        self._command_line = check.run
        self._entered: set[tuple[str, str, bool]] = set()
        self._script(check.run, _Place(FILE_NAME, check.cwd), stops=False, pipefail=True)

    @cached_property
    def words(self) -> set[str]:
        """Among them the name of every tool that the check may start."""
        steps = (word for step in self.steps for word in (*step.settings, *step.words))
        text = " ".join((self._command_line, *steps, *self.programs.values()))
        return {word.strip("-") for word in re.findall(r"[\w-]+", text)}

    def _script(self, text: str, place: _Place, *, stops: bool, pipefail: bool = False) -> None:
        """`stops`: the shell ends at the first failure, as with `set -e`."""
        entry = (place.path, text, place.counts)
        if place.depth < _MAX_DEPTH and entry not in self._entered:
            self._entered.add(entry)
            self._pipelines(shell.parse(text), place, stops, pipefail)

    def _pipelines(self, script: shell.Script, place: _Place, stops: bool, pipefail: bool) -> None:
        pipelines = script.pipelines
        for at, pipeline in enumerate(pipelines):
            first, later = pipeline.commands[0], pipelines[at + 1 :]
            if first.program == "set":
                options = " ".join(first.argv)
                stops = _switch(r"[a-z]*e[a-z]*\b|o errexit", options, stops)
                pipefail = _switch(r"[a-z]*o pipefail", options, pipefail)
            after = next((each for each in later if each.operator != "&&"), None)
            is_kept = after is None or (stops and after.operator == ";") or _is_noted(after)
            counts = place.counts and is_kept and not (pipeline.negated or pipeline.background)
            for command in pipeline.commands:
                is_heard = counts and (pipefail or command is pipeline.commands[-1])
                self._command(command, replace(place, counts=is_heard), stops, pipefail)
            if first.program == "cd" and first.argv[1:] and "$" not in first.argv[1]:
                place = replace(place, folder=posixpath.join(place.folder, first.argv[1]))
            if first.argv in (["exit"], ["exit", "0"]) and pipeline.operator != "||":
                if pipeline.operator == ";" and later:
                    return
                place = replace(place, counts=False)

    def _command(self, command: shell.Command, place: _Place, stops: bool, pipefail: bool) -> None:
        inner = command.inner_script()
        for body in (*command.bodies, *([inner] if inner else ())):
            is_decided = command.kind in ("if", "case", "while") and not _is_failing(command.text)
            counts = (place.counts or command.kind == "function") and not is_decided
            self._pipelines(body, replace(place, counts=counts), stops, pipefail)
        if inner and command.argv[-1].endswith(".sh"):  # `bash -c "$(sed ... FILE)" FILE`
            self._follow([command.program, command.argv[-1]], place)
        if command.kind != "simple" or inner:
            return
        written = [word.value for word in command.words]
        settings = [f"{each.name}={each.value.value}" for each in command.assignments]
        settings += [word for word in written[: -len(command.argv)] if "=" in word]
        for name in _DELEGATES.keys() & written[:3]:
            for path in filter(None, (self._find(each, place) for each in _DELEGATES[name])):
                self.programs[path] = self._read(path) or ""
        step = Step(place.path, tuple(command.argv), tuple(settings), place.counts)
        is_starter = self._follow(command.argv or written, place) and not settings
        (self.starters if is_starter else self.steps).append(step)

    def _follow(self, argv: list[str], place: _Place) -> bool:
        """True where the command does nothing but start others, which are now among the steps."""
        program = posixpath.basename(argv[0]) if argv else ""
        if program in _RECIPE_FILES:
            return self._follow_recipes(program, argv[1:], place)
        if program in (*_PACKAGE_MANAGERS, *_SCRIPT_RUNNERS):
            return self._follow_package(program, argv[1:], place)
        is_interpreter = program in SHELLS or _INTERPRETERS.fullmatch(program)
        named = [word for word in argv[1:] if word[:1] != "-"] if is_interpreter else argv
        if not named or not (path := self._find(named[0], place)):
            return False
        text = (self._read(path) or "").replace("\r\n", "\n")
        first_line = text.partition("\n")[0] if text.startswith("#!") else ""
        if not (program in SHELLS or path.endswith((".sh", ".bash")) or "sh" in first_line):
            if not is_test_side(path):
                self.programs[path] = text
            return False
        stops = _switch(r"[a-z]*e[a-z]*\b", " ".join((first_line, *argv[:2])), False)
        self._script(text, place.inside(path), stops=stops)
        return len(named) == 1

    def _follow_recipes(self, program: str, arguments: list[str], place: _Place) -> bool:
        options, targets = _options(arguments, ("-C", "-f", "-j"))
        place = replace(place, folder=posixpath.join(place.folder, options.get("-C", "")))
        names = [options["-f"]] if "-f" in options else _RECIPE_FILES[program]
        recipes, paths = Recipes(), [*filter(None, (self._find(name, place) for name in names))][:1]
        for path in paths:
            recipes.read(path, self._read(path) or "")
            found = (self._find(name, place) for name in recipes.includes)
            paths += [each for each in dict.fromkeys(found) if each and each not in paths]
        recipes.ignores_errors |= "-i" in options
        recipes.variables.update(word.partition("=")[::2] for word in targets if "=" in word)
        for path, command in recipes.commands([word for word in targets if "=" not in word]):
            self._script(command, place.inside(path), stops=False)
        return bool(paths)

    def _follow_package(self, program: str, arguments: list[str], place: _Place) -> bool:
        options, named = _options(arguments, ("--prefix", "-C", "--dir", "--cwd", "--filter", "-w"))
        named = named[1:] if named[:1] in (["run"], ["run-script"]) else named
        is_runner = program in _SCRIPT_RUNNERS
        wanted = named if is_runner else [{"t": "test"}.get(name, name) for name in named[:1]]
        folder = next(
            (options[k] for k in ("--prefix", "-C", "--dir", "--cwd") if k in options), ""
        )
        manifests = [self._find(posixpath.join(folder, "package.json"), place)]
        if program in _SCRIPT_RUNNERS[3:] or not _EVERY_PACKAGE.isdisjoint(options):
            manifests += self._files.holding("/package.json\0")
        rest = arguments[arguments.index(wanted[0]) + 1 :] if set(wanted) & set(arguments) else []
        more = "" if is_runner else " ".join(word for word in rest if word != "--")
        is_followed = False
        for path in filter(None, manifests):
            for name, command in _package_scripts(self._read(path) or "").items():
                for pattern in (re.escape(each).replace(r"\*", ".*") for each in wanted):
                    if hook := re.fullmatch(f"(pre|post)?{pattern}", name):
                        line = command if hook[1] else f"{command} {more}"
                        self._script(line, place.inside(path, posixpath.dirname(path)), stops=False)
                        is_followed = True
        return is_followed

    def _find(self, word: str, place: _Place) -> str | None:
        """A variable at the start of a path stands for the root or for the script's own folder."""
        plain = re.sub(r"^.*\$(\w+|\{.*\}|\(.*\))/", "", word).removeprefix(f"{self._root}/")
        starts = (place.folder,) if plain == word else ("", posixpath.dirname(place.path))
        paths = (posixpath.normpath(posixpath.join(start, plain)) for start in starts)
        return next((path for path in paths if path in self._files), None)


def _switch(option: str, words: str, is_on: bool) -> bool:
    signs = re.findall(rf"\s([-+])(?:{option})", words)
    return signs[-1] == "-" if signs else is_on


def _is_noted(following: shell.Pipeline) -> bool:
    """Whether what comes next acts on a failure: `|| exit 1`, `|| failed=1`, `status=$?`."""
    if following.operator == "||":
        return _is_failing(following.text) or bool(re.match(r"\w+=|die|fail", following.text))
    return "$?" in following.text or following.text.strip() == "exit"


def _is_failing(text: str) -> bool:
    return bool(re.search(r"\b(exit|return)\b(?! 0)|\bfalse\s*$", text))


def _options(arguments: list[str], valued: Collection[str]) -> tuple[dict[str, str], list[str]]:
    options, rest = {}, []
    words = iter(arguments)
    for word in words:
        name, _, value = word.partition("=")
        if word.startswith("-"):
            options[name] = next(words, "") if word in valued else value
        else:
            rest.append(word)
    return options, rest


def _package_scripts(text: str) -> dict[str, str]:
    try:
        return {name: str(line) for name, line in json.loads(text)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
