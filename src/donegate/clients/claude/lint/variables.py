"""Variables that a hook expects from the client, which sends JSON on standard input instead."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from donegate import shell
from donegate.clients.claude import reference
from donegate.clients.claude.lint.handler import Handler, words_of
from donegate.clients.findings import Finding

_KIND = "unset-variable"
_EXPANSION = re.compile(r"\$(?:\{#?([\w.]+)(:?[-=?+](?!\}))?|([A-Za-z_]\w*|[1-9@]))")
_IN_CODE = re.compile(
    r"""(?:environ(?:\.get\(|\[)|getenv\(|process\.env[.\[]|\$env:)\\?["']?(\w+)"""
)
# Placeholders of other tools: template engines, hook managers, editors and cmd.exe.
_TEMPLATE = re.compile(
    r"(?<![{$])\{\{\s*(?:tool|file|input|prompt|command)[\w.]*\s*\}\}"
    r"|\$\{(?:tool|file|input)\w*\.[\w.]+\}|(?<= )\{(?:file|files|file_?[pP]ath)\}|%CLAUDE_\w+%"
)
_FILLS_IN = re.compile(
    r"\b(xargs\b[^|;]*-I ?.?\{\w|jq\b|cmd(\.exe)? +/|(node|bun|python[\d.]*)( -\S+)* -[cep])"
)
_FOLDER_NAME = re.compile(r"(PROJECT|WORKSPACE)_(DIR|ROOT|PATH)|workspace(Folder|Root)")
# What each name stands for in the payload. The first match counts.
_FIELDS = {
    r"TOOL_NAME|TOOL": ".tool_name",
    r"(TOOL_\w*|(EDITED|CHANGED|MODIFIED|TARGET|CURRENT)_)?FILE(S|_?PATHS?|_?NAME)?|TOOL_\w*PATH": (
        ".tool_input.file_path"
    ),
    r"(TOOL_\w*|BASH_TOOL_)?COMMAND": ".tool_input.command",
    r"TOOL_(USE_)?(OUTPUT|RESULT|RESPONSE|EXIT_CODE|ERROR|SUCCESS)\w*|EXIT_CODE": ".tool_response",
    r"TOOL_(USE_)?(INPUT|ARG|PARAM|CALL)\w*|ARGUMENTS|INPUT": ".tool_input",
    r"(USER_)?(PROMPT|MESSAGE)(_TEXT)?|USER_INPUT": ".prompt",
    r"SESSION_ID": ".session_id",
    r"TRANSCRIPT(_PATH)?": ".transcript_path",
    r"NOTIFICATION\w*": ".message",
    r"(SUB)?AGENT_(ID|NAME|TYPE)": ".agent_type",
    r"STOP_HOOK_ACTIVE": ".stop_hook_active",
    r"HOOK_(EVENT\w*|INPUT|DATA|PAYLOAD)|STDIN\w*|JSON_INPUT|INPUT_JSON|EVENT_(DATA|JSON)": ".",
}


def check(handler: Handler, scripts: Mapping[Path, str]) -> Iterator[Finding]:
    if not handler.has_shell:
        yield from _check_exec_form(handler)
    yield from _check_text(handler, handler.text, handler.commands, "")
    for template in _templates(handler):
        message = f"The client does not fill in {template}."
        yield handler.finding(_KIND, message, _fix(template.strip("${}% ").replace(".", "_")))
    for file, text in scripts.items():
        is_shell = file.suffix == ".sh" or re.match(r"#!.*sh\b", text)
        commands = list(shell.parse(text).walk()) if is_shell else []
        yield from _check_text(handler, text, commands, f" in {file.name}")


def _templates(handler: Handler) -> Iterator[str]:
    """Less those that a program fills in itself, as xargs, cmd.exe and inline code do."""
    fills_in = _FILLS_IN.search(handler.text)
    return (each for each in _TEMPLATE.findall(handler.text) if each[:2] == "{{" or not fills_in)


def _check_text(
    handler: Handler, text: str, commands: list[shell.Command], where: str
) -> Iterator[Finding]:
    given = handler.spot.document.get("env")
    # A script may get variables from what it sources, and may try one before it reads its input.
    reads_input = where and re.search(r"stdin|\$\(cat\b|\bjq\b|\bread\b", text)
    takes_arguments = where or any(
        each.kind == "function" or each.program == "set" or each.inner_script() for each in commands
    )
    sourced = any(each.program in (".", "source", "eval") for each in commands)
    uses = [*_expansions(commands), *((name, True) for name in _IN_CODE.findall(text))]
    if not where:  # also in quotes or in a model's prompt, where nothing fills them in either
        wording = f"{text} {handler.fields.get('prompt', '')}"
        uses += ((name, True) for name in re.findall(r"\$\{?((?:CLAUDE|TOOL)_\w+)", wording))
    for name, has_default in dict.fromkeys(uses):
        if (isinstance(given, dict) and name in given) or _is_assigned(name, handler.text + text):
            continue
        if name.isdigit() or name == "@":
            unset = not takes_arguments
        elif name.startswith(("CLAUDE_", "TOOL_")):
            unset = _is_missing(handler, name, has_default)
        else:
            expected = _field(name) or (_FOLDER_NAME.fullmatch(name) and not has_default)
            unset = not (where or sourced) and bool(expected)
        if unset:
            message = f"The client does not set ${name}, so it is empty{where}."
            yield handler.finding(_KIND, message, _fix(name), certain=not reads_input)


def _expansions(commands: list[shell.Command]) -> Iterator[tuple[str, bool]]:
    """Each name that the shell expands, and whether something stands in when it is empty."""
    for command in commands:
        is_test = command.program in ("[", "[[", "test")
        for word in [*words_of(command), *(each.value for each in command.assignments)]:
            for part in word.parts:
                if part.kind == "variable" and (found := _EXPANSION.match(part.text)):
                    yield found[1] or found[3], is_test or bool(found[2])


def _is_missing(handler: Handler, name: str, has_default: bool) -> bool:
    if name in reference.VARIABLES:
        return False
    if name == "CLAUDE_ENV_FILE":
        return not has_default and handler.event not in reference.EVENTS_WITH_ENV_FILE
    if name in reference.PLUGIN_VARIABLES or name.startswith("CLAUDE_PLUGIN_OPTION_"):
        return not has_default and handler.plugin is None
    if _field(name):
        return True
    # Any other name may be a switch or a secret that the person exports.
    own = re.search(r"^CLAUDE_CODE_|^TOOL_|KEY|TOKEN|URL|WEBHOOK|TOPIC|BIN", name)
    return not (has_default or own)


def _is_assigned(name: str, text: str) -> bool:
    word = re.escape(name)
    assignment = rf"(?<![\w$]){word}\+?=|\b(?:for|select|read|mapfile)\b[^;&|\n$]*\s{word}\b"
    return re.search(assignment, text) is not None


def _field(name: str) -> str | None:
    bare = re.sub(
        r"^((CLAUDE|CC)_(CODE_)?)?(HOOK_(?=TOOL|FILE))?", "", name.upper().replace(".", "_")
    )
    return next((field for names, field in _FIELDS.items() if re.fullmatch(names, bare)), None)


def _fix(name: str) -> str:
    if name.startswith("CLAUDE_PLUGIN_"):
        return 'Only a plugin\'s hooks get it. Use "$CLAUDE_PROJECT_DIR".'
    if name == "CLAUDE_ENV_FILE":
        return "Move this to a SessionStart hook."
    if re.search(r"DIR|ROOT|WORKSPACE|CWD|PROJECT", name.upper()):
        return 'The project\'s folder is "$CLAUDE_PROJECT_DIR".'
    return f"Read the JSON on standard input: value=$(jq -r '{_field(name) or '.tool_input'}')."


def _check_exec_form(handler: Handler) -> Iterator[Finding]:
    if any(command.inner_script() for command in handler.commands):
        return
    for word in [handler.fields.get("command"), *handler.fields["args"]]:
        found = re.match(r"\$\w+|\$\{(?!CLAUDE_(PROJECT|PLUGIN)_|user_config\.).*?\}", str(word))
        if found:
            message = f"With `args` there is no shell to expand {found[0]}."
            fix = "Use ${CLAUDE_PROJECT_DIR}, with its braces, or do without `args`."
            yield handler.finding(_KIND, message, fix)
