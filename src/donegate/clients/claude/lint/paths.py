"""Will the hook find its script, wherever the agent has gone and whatever the folder is called?"""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from donegate import protected, shell
from donegate.clients.claude.lint.handler import Handler
from donegate.clients.findings import Finding
from donegate.shell.model import SHELLS, program_name

_INTERPRETER = re.compile(
    r"(ba|z|da|k)?sh|source|\.|python[\d.]*|py|node|tsx|ts-node|bun|deno|ruby|perl|php|pwsh|"
    r"powershell|go|dart|elixir|bb|lua|swift|dotnet|java|kotlin|Rscript|julia|fish|nu|osascript|cmd"
)
_SCRIPT_NAME = re.compile(
    r"\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|go|dart|exs|lua|bat|cmd|csx?|fsx|java|kts|R|jl)$"
)
# Options after which no script follows, and those whose value is none. A shell's -e is a switch.
_INLINE = re.compile(r"-[a-z]*c|-[mep]|--eval|--print|-|eval|test|vet|fmt|x|--cwd|--filter")
_VALUED = re.compile(r"-[rXWI]|--(require|import|loader|config|env-file|tsconfig)")
_SHELL_INLINE, _SHELL_VALUED = re.compile(r"-[a-z]*c|-s?"), re.compile(r"-[a-z]*[oO]")
_WINDOWS_SHELLS = ("pwsh", "powershell", "cmd")
_CURRENT_FOLDER = re.compile(r"(\$PWD|\$\{PWD\}|\$\(pwd\)|`pwd`)/")
_LOADED = re.compile(r"""\b(?:require|import)\(\s*['"](\.\.?/[^'"]+)['"]""")
_ANCHORED = re.compile(r"[/~$`%\\{<@]|[A-Za-z]:|\w+:")
_FOLDER = re.compile(
    r"\$\{?(CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_ROOT|CLAUDE_PLUGIN_DATA|PWD)\b(?!:?\+)"
    r"|(\$\(|`)\s*(pwd|git\b[^|]*--show-toplevel)"
)
# These take their words unsplit, or do the same with the pieces.
_UNHARMED = ("[[", "echo", "export", "local", "declare", "readonly")


def check(handler: Handler) -> Iterator[Finding]:
    yield from _check_quoting(handler)
    yield from _check_read_files(handler)
    for path, is_program in _paths(handler):
        file = _resolve(handler, path)
        if not _ANCHORED.match(path):
            at_start = handler.event == "Setup" or handler.matcher == "startup"
            yield _relative(handler, path, certain=not at_start)
        if file is None or _is_optional(handler):
            continue
        if not file.exists():
            yield handler.finding("missing-script", f"There is no {file}.", "Mend the path.")
        elif is_program and not os.access(file, os.X_OK):
            yield handler.finding(
                "not-executable", f"{file} has no run bit.", "Run chmod +x on it."
            )
        elif is_program and re.match(r"#!.*\r\n", protected.read_text(str(file))):
            message = f"{file} has Windows line endings, so its #! line names no program."
            yield handler.finding("not-executable", message, "Save it with LF line endings.")


def read_scripts(handler: Handler) -> dict[Path, str]:
    """The text of each script that the handler runs, where the project is at hand."""
    files = (_resolve(handler, path) for path, _ in _paths(handler))
    texts = {file: protected.read_text(str(file)) for file in files if file}
    return {file: text for file, text in texts.items() if text and "\0" not in text}


def _check_read_files(handler: Handler) -> Iterator[Finding]:
    for command in itertools.takewhile(lambda each: each.program != "cd", handler.commands):
        for path in command.argv[1:] if command.program == "cat" else ():
            if re.match(r"(\./)?\.claude/", path):
                yield _relative(handler, path, certain=False)


def _relative(handler: Handler, path: str, *, certain: bool) -> Finding:
    message = f"`{path}` is relative, and hooks run wherever the agent last went with cd."
    fix = f'Write "$CLAUDE_PROJECT_DIR"/{path.removeprefix("./")}.'
    return handler.finding("relative-path", message, fix, certain=certain)


def _check_quoting(handler: Handler) -> Iterator[Finding]:
    for command in handler.commands:
        split = command.kind != "case" and command.program not in _UNHARMED
        targets = [each.target for each in command.redirects if "<<" not in each.operator]
        for word in [*(command.words if split else ()), *targets]:
            for part in word.parts:
                if part.kind != "text" and not part.quoted and _FOLDER.match(part.text):
                    message = f"{part.text} has no quotes, so a path with a space falls apart."
                    yield handler.finding("unquoted-path", message, f'Write "{part.text}".')
        name = _script(command) if handler.has_shell else None
        if name and name.text.startswith("'$CLAUDE_"):
            message = f"In single quotes, {name.text} is not expanded."
            yield handler.finding("unquoted-path", message, "Use double quotes.")


def _paths(handler: Handler) -> Iterator[tuple[str, bool]]:
    """Each script or folder that must be found, and whether it is started as a program."""
    moved = False
    for command in handler.commands:
        argv = command.argv
        if command.program in ("cd", "pushd"):
            target = argv[-1]
            if len(argv) > 1 and not moved and target not in (".", "-"):
                yield target, False
            moved = True
        elif word := _script(command):
            wrapper = [each.value for each in command.words[: -len(argv)]]
            elsewhere = moved or any(re.match(r"--directory|-C|--c(wd|hdir)", w) for w in wrapper)
            if _ANCHORED.match(word.value) or not elsewhere:
                path = word.value if elsewhere else _CURRENT_FOLDER.sub("./", word.value, count=1)
                yield path, word is command.words[0]
        elif command.program == "node" and not moved:
            loaded = _LOADED.findall(" ".join(argv))
            yield from ((path, False) for path in loaded if _SCRIPT_NAME.search(path))


def _script(command: shell.Command) -> shell.Word | None:
    """The file that a command runs, unless PATH finds it."""
    words = command.real_words if command.kind == "simple" else []
    if not words:
        return None
    if script := _interpreted(words[command.program in ("pnpm", "yarn") :]):
        return script
    wrapped = words[0] is not command.words[0]
    first = words[0].value
    is_file = "/" in first or "\\" in words[0].text[1:] or (wrapped and _SCRIPT_NAME.search(first))
    return words[0] if is_file and not re.search(r"[\n(]", first.partition("$")[0]) else None


def _interpreted(words: list[shell.Word]) -> shell.Word | None:
    name = program_name(words[0].value) if words else ""
    if not _INTERPRETER.fullmatch(name):
        return None
    inline, valued = (_SHELL_INLINE, _SHELL_VALUED) if name in SHELLS else (_INLINE, _VALUED)
    for before, word in itertools.pairwise(words):
        value = word.value
        if name in _WINDOWS_SHELLS:
            if _SCRIPT_NAME.search(value) and not re.search(r"[;&|(]|\s[.$/]", value):
                return word
            if before.value.lower() in ("/c", "-c", "-command"):
                break
        elif inline.fullmatch(value):
            break
        elif not (value[:1] == "-" or value in ("run", "script") or valued.fullmatch(before.value)):
            is_path = _SCRIPT_NAME.search(value) or re.match(r"[.$~]?[\w{}.-]*/", value)
            is_module = name == "go" and re.match(r"[\w-]+\.\w+/|.*@", value)
            return word if is_path and not is_module else None
    return None


def _resolve(handler: Handler, path: str) -> Path | None:
    """None where that cannot be known here."""
    folders = {"CLAUDE_PROJECT_DIR": handler.project, "CLAUDE_PLUGIN_ROOT": handler.plugin}
    if start := re.match(r"\$(?:\{(\w+)(?::?-[^}]*)?\}|(\w+))/", path):
        folder, rest = folders.get(start[1] or start[2]), path[start.end() :]
    else:
        folder, rest = handler.project, os.path.expanduser(path)
    if handler.project is None or folder is None or re.search(r"[$`*?{%\\@:\0]", rest):
        return None
    return folder / rest


def _is_optional(handler: Handler) -> bool:
    """The command looks for its script first, or has a way on without it."""
    return "||" in handler.text or any(
        each.program in ("[", "[[", "test") for each in handler.commands
    )
