"""`claim` and `judge` only print a receipt. The after-tool hook finds it and records it.

That hook knows the session and the subagent, and can write where a sandboxed shell cannot.
"""

from __future__ import annotations

from donegate import fastjson, shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PREFIX = "donegate receipt: "
VERBS = ("claim", "judge")


def line(verb: str, **details: object) -> str:
    return PREFIX + fastjson.dumps({"verb": verb, **details})


def verb_of(command: shell.Command) -> str:
    """The donegate command that this is, or ""."""
    argv = command.argv
    if command.program.startswith("python") and argv[1:3] == ["-m", "donegate"]:
        argv = argv[2:]
    elif command.program != "donegate":
        return ""
    return argv[1] if len(argv) > 1 and not {"-h", "--help"}.intersection(argv) else ""


def issued(command_line: str) -> list[str]:
    """The verbs that a line really calls. Without one, `echo` could forge a receipt."""
    verbs = map(verb_of, shell.parse(command_line).simple_commands())
    return [verb for verb in verbs if verb in VERBS]


def found(output: str) -> list[dict[str, Any]]:
    receipts = []
    for text in output.splitlines():
        try:
            if text.startswith('{"receipt":'):  # --json
                text = fastjson.loads(text)["receipt"]
            if PREFIX in text:
                receipts.append(dict(fastjson.loads(text.partition(PREFIX)[2])))
        except (ValueError, TypeError):
            continue  # cut short, so it is lost
    return receipts
