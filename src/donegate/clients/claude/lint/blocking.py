"""Does a hook that means to refuse something really refuse it?"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from donegate import shell
from donegate.clients.claude import reference
from donegate.clients.claude.lint.handler import Handler
from donegate.clients.findings import Finding

_EXIT = (
    r"\b(?:exit|SystemExit|exitCode)(?:\s+|\s*[(=]\s*)(?:[^()\n;]*(?:\belse|[?:])\s*)?{}\b(?![>.])"
)
_EXIT_1, _EXIT_2 = (re.compile(_EXIT.format(code)) for code in (1, 2))
# An exit that reports the hook's own trouble is no refusal.
_OWN_TROUBLE = re.compile(
    r"\b(?:cd|command -v|which|type|source)\s[^;&|\n]*(?:&1\s*)?\|\|\s*(?:[{(][^})]*)?exit 1"
    r"|\bif !\s*(?:command -v|which|type)\s[^;\n]*[;\n]\s*then\b.{0,200}?exit 1"
    r"|\b(?:except|catch)\b.{0,200}?exit\(1\)",
    re.DOTALL,
)
_FORWARDED = re.compile(r"\bexit\s*\(?\s*\"?(?:\$|[\w.]*(?:status|[cC]ode)\b)")  # it may be 2
_JSON_REFUSAL = re.compile(r"""(?:[dD]ecision|behavior)\W{1,8}(?:block|deny|ask)\b""")
_PERMISSION_DENY = re.compile(r"permissionDecision\W+deny")
_JSON_STOP = re.compile(r"continue\W{1,8}[fF]alse")
_INVENTED_JSON = re.compile(r"""["'](?:block|blocked|deny)\\?["']\s*:\s*[tT]rue""")
_REFUSING_WORDS = re.compile(
    r"\b(?:block(?:ed|ing)\b|block:|refus|denied|forbidden|not allowed|prohibited|reject)", re.I
)
_ANNOUNCED = r"""\b(?:echo|printf)\s+(?:-e\s+)?["']?\W{0,4}(?:BLOCK(?:ED)?\b|Blocked\b|DENIED\b)"""
_ANNOUNCED_THEN_FAILS = re.compile(
    _ANNOUNCED + r"(?:[^;&\n]|&2)*(?:[;\n]|&&)\s*(?:exit (?:1|[3-9]\d*)|false)\b"
)
_ANNOUNCED_IN_A_BRANCH = re.compile(r"(?:&&|\|\||\bthen|\))[\s{(]*" + _ANNOUNCED)
_TOP_LEVEL_DENY = re.compile(r"""(?<!\w)decision\\?["']?\s*:\s*\\?["']deny""")
_GUARD_NAME = re.compile(r"(?<![a-z])(?:block|deny|guard|protect|prevent|forbid)(?![a-z])", re.I)


def check(handler: Handler, scripts: Mapping[Path, str]) -> Iterator[Finding]:
    yield from _check_shell(handler)
    code = (re.sub(r"(?m)^\s*(#|//).*", "", text) for text in scripts.values())
    text = "\n".join([handler.text, *code])
    exits_1 = _EXIT_1.search(_OWN_TROUBLE.sub("", handler.text))
    exits_2, answers = _EXIT_2.search(text), _JSON_REFUSAL.search(text)
    says_no = _REFUSING_WORDS.search(handler.text)
    event = handler.event
    if event in reference.BLOCKED_BY_EXIT_2:
        refuses = exits_2 or answers or _JSON_STOP.search(text) or _FORWARDED.search(text)
        fails = _ANNOUNCED_THEN_FAILS.search(handler.text) and not answers
        if (fails or not refuses) and handler.fields.get("onFailure") != "block":
            yield from _check_exit_1(handler, bool(exits_1 or fails), scripts)
        if not (refuses or exits_1 or fails) and _ANNOUNCED_IN_A_BRANCH.search(handler.text):
            message = "It prints a refusal and then exits 0, so nothing is refused."
            yield handler.finding("cannot-block", message, "Exit 2 after the message.")
        yield from _check_answer(handler, text, bool(exits_2), bool(answers))
    elif event == "PermissionRequest" and (exits_1 or exits_2) and not answers:
        message = "PermissionRequest ignores exit codes."
        yield handler.finding("cannot-block", message, "Move the guard to PreToolUse, and exit 2.")
    elif event in reference.AFTER_TOOL:
        if (says_no and (exits_1 or exits_2)) or _PERMISSION_DENY.search(handler.text):
            message = f"{event} runs after the tool, so it cannot refuse the call."
            yield handler.finding("cannot-block", message, "Move the guard to PreToolUse.")
        elif exits_1 and not (exits_2 or answers):
            message = "After exit 1 the model is not shown the hook's message."
            yield handler.finding("unseen-output", message, "Use exit 2.", certain=False)
    elif event in reference.NEVER_BLOCKED and (
        _EXIT_2.search(handler.text) or _JSON_REFUSAL.search(handler.text) or (says_no and exits_1)
    ):
        message = f"Nothing that a hook answers can block {event}."
        yield handler.finding("cannot-block", message, "Use UserPromptSubmit or PreToolUse.")


def _check_exit_1(handler: Handler, inline: bool, scripts: Mapping[Path, str]) -> Iterator[Finding]:
    guards = [
        file.name
        for file, text in scripts.items()
        if _EXIT_1.search(text) and (_REFUSING_WORDS.search(text) or _GUARD_NAME.search(file.name))
    ]
    if inline or guards:
        where = "" if inline else f" in {guards[0]}"
        message = f"The refusal{where} does not end in exit 2, so the agent goes on."
        yield handler.finding("exit-1-guard", message, "Use exit 2, with the reason on stderr.")


def _check_answer(handler: Handler, text: str, exits_2: bool, answers: bool) -> Iterator[Finding]:
    fields = handler.fields
    named_guard = handler.event == "PreToolUse" and any(
        _GUARD_NAME.search(os.path.basename(word))
        for command in handler.commands
        for word in command.argv[:2]
        if " " not in word
    )
    unheard = fields.get("async") is True and not fields.get("asyncRewake")
    if unheard and (exits_2 or answers or named_guard):
        message = "Nothing waits for an `async` hook, so it cannot block."
        yield handler.spot.at("async").finding("cannot-block", message, "Take `async` out.")
    if (exits_2 or named_guard) and not answers and _hides_exit_code(handler):
        message = "`|| true` at the end turns the guard's exit 2 into a pass."
        yield handler.finding("cannot-block", message, "Take it out.", certain=exits_2)
    if not exits_2 and "permissionDecision" in handler.text and "hookEventName" not in text:
        message = "A `permissionDecision` counts only with `hookEventName` beside it."
        fix = 'Put both in "hookSpecificOutput".'
        yield handler.finding("cannot-block", message, fix)
    if not exits_2 and _TOP_LEVEL_DENY.search(handler.text):
        message = "`decision` has no value `deny`, so the client drops the answer."
        yield handler.finding("cannot-block", message, "Use exit 2, with the reason on stderr.")
    elif not exits_2 and handler.event != "PreToolUse" and _PERMISSION_DENY.search(handler.text):
        message = f"{handler.event} does not read `permissionDecision`."
        yield handler.finding("cannot-block", message, 'Answer {"decision": "block"}, or exit 2.')
    if not (exits_2 or answers) and _INVENTED_JSON.search(handler.text):
        message = "The client knows no such key in a hook's answer."
        yield handler.finding("cannot-block", message, "Use exit 2, with the reason on stderr.")
    if handler.event.endswith("Stop") and (exits_2 or answers) and "stop_hook_active" not in text:
        message = "It blocks for as long as it fails, also where the agent can do nothing about it."
        fix = "Count the attempts, or let go when `stop_hook_active` is true."
        yield handler.finding("no-loop-guard", message, fix, certain=False)


def _hides_exit_code(handler: Handler) -> bool:
    """The shell's own `exit 2` ends it before any `|| true`."""
    ends_well = re.search(r"(\|\||;)\s*(true|:|exit 0)\s*$", handler.text)
    return ends_well is not None and not _exits_itself(shell.parse(handler.text))


def _exits_itself(script: shell.Script) -> bool:
    """In parentheses or in a pipeline, `exit` ends only a subshell."""
    alone = (each.commands[0] for each in script.pipelines if len(each.commands) == 1)
    return any(
        (command.program == "exit" and command.argv[1:] not in (["0"], ["1"]))
        or (command.kind != "subshell" and any(map(_exits_itself, command.bodies)))
        for command in alone
    )


def _check_shell(handler: Handler) -> Iterator[Finding]:
    if not handler.has_shell or any(command.inner_script() for command in handler.commands):
        return
    used = [each.program for each in handler.commands if each.program in ("[[", "source")]
    used += ["<<<" for each in handler.commands for r in each.redirects if r.operator == "<<<"]
    if used:
        message = f"Hooks run in /bin/sh, which on Debian and Ubuntu does not know `{used[0]}`."
        fails_here = handler.project is not None and os.path.realpath("/bin/sh").endswith("dash")
        yield handler.finding(
            "needs-bash", message, "Wrap it in bash -c '...'.", certain=fails_here
        )
