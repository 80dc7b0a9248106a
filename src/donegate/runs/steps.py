"""What a command line really runs, followed through shell scripts, package.json and make."""

from __future__ import annotations

import itertools
import json
import os
import re
import shlex
from collections.abc import Iterator

from donegate import shell, state
from donegate.record import Record
from donegate.shell.model import SHELLS

MAX_DEPTH = 8
MAX_STEPS = 2000
MAX_SCRIPT = 2**18  # bytes

# What a script does around its real work.
_CHORES = frozenset(
    "cd pushd popd echo printf set shopt export unset local declare readonly source . : "
    "true false exit return trap shift mkdir rm touch which type hash dirname pwd date sleep "
    "wait umask".split()
)
_CONDITIONS = ("[", "[[", "test", "")
_SUBCOMMANDS = ("go", "cargo", "ruff", "biome")
_ALIASES = {
    "py.test": "pytest",
    "cargo t": "cargo test",
    "basedpyright": "pyright",
    "vue-tsc": "tsc",
}
MANAGERS = ("npm", "pnpm", "yarn")
_ELSEWHERE = ("-w", "--workspace", "-r", "--recursive", "-F", "--filter", "--prefix", "-C", "--cwd")
_NOT_FOUND = (
    r": (\S+): (?:command )?not found$",
    r"(?:: line \d+|^make(?:\[\d+\])?|env): ['‘]?([^'’\n]+?)['’]?: No such file or directory$",
    r"^(?:/|\w:).*python[\d.]*(?:\.exe)?: No module named '?([\w.]+)'?$",
    r"^error: Failed to spawn: `(.+)`$",
    r"^error: no such (?:sub)?command: `(.+)`$",
    r"^error: '(cargo-\w+)' is not installed",
    r"^npm (?:error|ERR!) npx canceled due to missing packages.*?\[\"(@?[^@\"]+)",
)


class Step(Record):
    tool: str  # "pytest", "go test", "ruff check", or just a program's name
    argv: list[str]
    text: str
    repeats: bool = False  # in a loop, or once for each workspace
    fallback: bool = False  # after `||`


def of(command: str, folder: str) -> list[Step]:
    """In the order of the text. Filters after a pipe and chores such as `cd` are left out."""
    return [step for step in with_chores(command, folder) if step.tool not in _CHORES]


def with_chores(command: str, folder: str) -> list[Step]:
    return list(itertools.islice(_in_script(shell.parse(command), folder, 0), MAX_STEPS))


def _in_script(script: shell.Script, folder: str, depth: int) -> Iterator[Step]:
    pipelines = script.pipelines
    for pipeline, following in zip(pipelines, [*pipelines[1:], None], strict=False):
        command = pipeline.commands[0]
        if "xargs" in (first := [each.words[0].value for each in pipeline.commands if each.words]):
            command = pipeline.commands[first.index("xargs")]
        if command.program == "cd":
            inner = os.path.join(folder, _from_the_root(command.argv[-1]))
            folder = inner if os.path.isdir(inner) else folder
        is_condition = command.program in _CONDITIONS and not command.bodies
        if not (is_condition and following and following.operator != ";"):
            for step in _in_command(command, folder, depth):
                yield step.replace(fallback=step.fallback or pipeline.operator == "||")


def _in_command(command: shell.Command, folder: str, depth: int) -> Iterator[Step]:
    for at, body in enumerate(command.bodies):
        is_condition = command.kind == "if" and at % 2 == 0 and at + 1 < len(command.bodies)
        for step in _in_script(body, folder, depth):
            if not (is_condition and step.tool in _CONDITIONS):
                yield step.replace(repeats=step.repeats or command.kind in ("for", "while"))
    argv = command.argv
    if not argv or argv[0].startswith("-"):
        return
    lines = _called(argv, folder) if depth < MAX_DEPTH else None
    if inner := command.inner_script():
        yield from _in_script(inner, folder, depth + 1)
    elif lines:
        for line in lines:
            yield from _in_script(shell.parse(line), folder, depth + 1)
    else:
        yield Step(tool=tool_of(argv), argv=argv, text=command.text, repeats=_fans_out(argv))


def _from_the_root(path: str) -> str:
    """A path that starts with a variable mostly starts at the root: `$CHECK_ROOT/web`."""
    return re.sub(r"^\$\{?\w+\}?/", "", path)


def tool_of(argv: list[str]) -> str:
    program = os.path.basename(argv[0]).removesuffix(".exe")
    if re.fullmatch(r"python[\d.]*|coverage", program) and "-m" in argv[:-1]:
        return tool_of(argv[argv.index("-m") + 1 :])
    if program in _SUBCOMMANDS:
        verb = next((word for word in argv[1:] if word[:1] not in "-+"), "")
        program = f"{program} {verb}".strip()
    elif program in ("node", "tsx") and "--test" in argv:
        program = "node"
    elif program == "node":
        program = "node script"
    return _ALIASES.get(program, program)


def _fans_out(argv: list[str]) -> bool:
    program = os.path.basename(argv[0])
    return program in (*MANAGERS, "make", "just", "task", "turbo", "nx", "lerna", "tox", "nox")


def _called(argv: list[str], folder: str) -> list[str] | None:
    """The shell text that a command hands on to, where it can be known."""
    program = os.path.basename(argv[0])
    if program in MANAGERS:
        installed = len(argv) > 1 and os.path.isfile(f"{folder}/node_modules/.bin/{argv[1]}")
        return package_script(argv[1:], folder) or ([shlex.join(argv[1:])] if installed else None)
    if program == "make":
        return _recipes(argv[1:], folder)
    is_shell = program in SHELLS
    name = next((word for word in argv[is_shell:] if not word.startswith("-")), "")
    if not is_shell and "/" not in name:
        return None
    text = _read(os.path.join(folder, _from_the_root(name)))
    return [text] if text and (is_shell or re.match(r"#!.*\b(ba|da|z|k)?sh\b", text)) else None


def _read(file: str) -> str:
    if not os.path.isfile(file) or not os.access(file, os.R_OK):
        return ""
    with open(file, encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(MAX_SCRIPT)


def package_script(args: list[str], folder: str) -> list[str] | None:
    own = args[: args.index("--")] if "--" in args else args
    words = [word for word in own if word not in ("run", "run-script", "-s", "--silent")]
    if not words or any(word.startswith(_ELSEWHERE) for word in words):
        return None

    try:
        scripts = json.loads(_read(os.path.join(folder, "package.json")))["scripts"]
        name = "test" if words[0] == "t" else words[0]
        lines = [scripts.get(f"pre{name}", ""), scripts[name], scripts.get(f"post{name}", "")]
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return [str(line) for line in lines]


def _recipes(targets: list[str], folder: str) -> list[str] | None:
    """Plain rules and variables only; anything cleverer leaves make as one unknown step."""
    targets = [word for word in targets if word not in ("-s", "--silent") and "=" not in word]
    text = _read(os.path.join(folder, "Makefile")).replace("\\\n", " ")
    variables = {"MAKE": "make", **dict(re.findall(r"^(\w+) *[:?]?= *(.*)$", text, re.M))}
    for _ in range(3):
        text = re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], f"${use[1]}"), text)
    rules = {
        name: (needs.split(), re.findall(r"^\t[@+-]*(.*)$", recipe.replace("$$", "$"), re.M))
        for names, needs, recipe in re.findall(
            r"^(\w[\w ./-]*):(?![=:])([^#\n]*).*((?:\n(?:\t.*|#.*|$))*)", text, re.M
        )
        for name in names.split()
    }
    targets = targets or [*rules][:1]
    if not targets or not rules.keys() >= set(targets):
        return None

    def lines(name: str) -> list[str]:
        needs, recipe = rules.pop(name, ([], []))
        return [line for need in needs for line in lines(need)] + recipe

    return [line for name in targets for line in lines(name)]


def missing_tool(command: str, folder: str, output: str) -> str:
    """The program that the command itself names, and that is not installed."""
    last_lines = "\n".join(output.splitlines()[-20:])
    names = [name for each in _NOT_FOUND for name in re.findall(each, last_lines, re.M)]
    if not names:
        return ""
    for step in of(command, folder):
        for name in names:
            if name.removeprefix("cargo-") in (step.argv[0], *step.tool.split()):
                return "" if _is_the_projects(name, folder) else str(name)
    wrappers = {each.words[0].value for each in shell.parse(command).walk() if each.words}
    return next((name for name in names if name in wrappers and "/" not in name), "")


def _is_the_projects(name: str, folder: str) -> bool:
    """A script or module of the repository that is gone is the work's fault, not the machine's."""
    if "/" in name:
        return not os.path.isabs(name) and not re.search(r"(env|node_modules)/\.?bin/", name)
    return bool(state.signature(os.path.join(folder, name.partition(".")[0], "__init__.py")))
