"""Will the hook find its script, wherever the agent has gone and whatever the folder is called?"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from donegate import protected, shell
from donegate.clients.claude.lint.handler import Handler
from donegate.clients.findings import Finding

_INTERPRETER = re.compile(
    r"(ba|z|da|k)?sh|source|\.|python[\d.]*|py|node|tsx|ts-node|bun|deno|ruby|perl|php|pwsh|"
    r"powershell|go|dart|elixir|bb|lua|swift"
)
_SCRIPT_NAME = re.compile(r"\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|go|dart|exs|lua|bat|cmd)$")
_INLINE = re.compile(r"-[a-z]*c|-[mep]|--eval|--print|-[Cc]ommand|-|eval")
_ANCHORED = re.compile(r"[/~$`%\\{<@]|[A-Za-z]:|\w+:")
_FOLDER = re.compile(
    r"\$\{?(CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_ROOT|CLAUDE_PLUGIN_DATA|PWD)\b(?!:?\+)"
    r"|(\$\(|`)\s*(pwd|git\b[^|]*--show-toplevel)"
)
# These take their words unsplit, or do the same with the pieces.
_UNHARMED = ("[[", "echo", "export", "local", "declare", "readonly")


def check(handler: Handler) -> Iterator[Finding]:
    yield from _check_quoting(handler)
    for path, is_program in _paths(handler):
        file = _resolve(handler, path)
        if not _ANCHORED.match(path):
            message = f"`{path}` is relative, and hooks run wherever the agent last went with cd."
            fix = f'Write "$CLAUDE_PROJECT_DIR"/{path.removeprefix("./")}.'
            at_start = handler.event == "Setup" or handler.matcher == "startup"
            yield handler.finding("relative-path", message, fix, certain=not at_start)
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
                yield word.value, word is command.words[0]


def _script(command: shell.Command) -> shell.Word | None:
    """The file that a command runs, unless PATH finds it."""
    words = command.real_words if command.kind == "simple" else []
    if not words:
        return None
    if _INTERPRETER.fullmatch(command.program):
        for word in words[1:]:
            if _INLINE.fullmatch(word.value) or word.value in ("test", "vet", "fmt", "x", "--cwd"):
                break
            if word.value.startswith("-") or word.value == "run":
                continue
            if _SCRIPT_NAME.search(word.value) or re.match(r"[.$~]?[\w{}.-]*/", word.value):
                return word if command.program != "go" or "@" not in word.value else None
            if not command.program.startswith(("pwsh", "powershell")):
                break
    wrapped = words[0] is not command.words[0]
    first = words[0].value
    is_file = "/" in first or "\\" in words[0].text[1:] or (wrapped and _SCRIPT_NAME.search(first))
    return words[0] if is_file and not re.search(r"[\n(]", first.partition("$")[0]) else None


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
