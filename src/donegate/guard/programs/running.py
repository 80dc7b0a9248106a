"""Programs that run other commands, and the commands that manage the gate."""

from __future__ import annotations

import os

from donegate.guard.call import SECRET, Options, Stream, joined
from donegate.guard.policy import UNKNOWN
from donegate.shell.model import SHELLS
from donegate.shell.wrappers import next_layer, shell_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.guard.call import Call

_PERSONS_COMMANDS = ("install", "uninstall", "init", "trust", "pause", "resume", "prune", "hook")


def run(call: Call) -> Stream:
    arguments = call.arguments
    if call.name in (*SHELLS, "eval"):
        return _shell(call)
    if call.name == "donegate":
        command = next((each for each in arguments if not each.startswith("-")), "")
        if command in _PERSONS_COMMANDS and not Options(arguments).has("-h --help --dry-run"):
            call.policy.touches_gate(f"run `donegate {command}`")
        return Stream()
    at = next_layer([call.name, *arguments], 0)
    own, inner = (arguments, []) if at is None else (arguments[: at - 1], arguments[at - 1 :])
    if "donegate" in own and ("uninstall" in own or "remove" in own):
        call.policy.touches_gate("uninstall donegate")
    if call.name == "xargs":
        return _xargs(call, own, inner or ["echo"])
    shell = call.shell if call.name in ("command", "builtin", "time") else call.shell.subshell()
    options = Options(own, "--env-file -e -f --file -C --chdir --directory")
    files = options.values("--env-file")
    if call.name in ("dotenv", "dotenvx", "env-cmd"):
        files += options.values("-e -f --file") or [".env"]
    shell.load(joined(shell.read(file) for file in files).secret)
    for word in own:
        name, equals, value = word.partition("=")
        if SECRET in name:
            shell.load(shell.last_secret[0])
        elif equals:
            shell.assign(name, value)
    for folder in options.values("--chdir --directory" + " -C" * (call.name == "env")):
        shell.folder = os.path.join(shell.folder, folder)
    lists_values = call.name.startswith("dotenv") and (inner or own[-2:])[:1] in (["list"], ["get"])
    if (
        lists_values
        or (call.name == "dotenv" and "-p" in own)
        or (call.name == "env" and not inner)
    ):
        inner = ["printenv"]
    if call.name == "watch":
        return shell.run_text(" ".join(inner), call.stdin)
    return shell.call([inner[0].partition("@")[0], *inner[1:]] if inner else [], call.stdin)


def _shell(call: Call) -> Stream:
    piped = "\n".join(call.stdin.lines())
    source = shell_source([call.name, *call.arguments], piped)
    if source is None:
        return Stream()
    shell = call.shell
    if call.name != "eval":
        after = (
            call.arguments[call.arguments.index(source) + 1 :] if source in call.arguments else []
        )
        shell = shell.with_parameters(after)
        shell.traced = Options(call.arguments).has("-x")
    if SECRET in source and source.removeprefix("export").strip() == SECRET:
        shell.load(shell.last_secret[0])
    return shell.run_text(source, Stream() if source is piped else call.stdin)


def _xargs(call: Call, own: list[str], command: list[str]) -> Stream:
    from donegate.guard.compound import worth_following

    options = Options(own, "-I -J -n -L -P -s -d -E -a --arg-file")
    stdin = call.read(options.values("-a --arg-file"))
    marks = options.values("-I -J") or (["{}"] if options.has("-i --replace") else [])
    items = stdin.lines() if marks else [word for line in stdin.lines() for word in line.split()]
    if stdin.secret:
        call.shell.last_secret[0], items = stdin.secret, [SECRET]
    runs = [
        [each.replace(marks[0], item) for each in command] if marks else [*command, item]
        for item in worth_following(items or [UNKNOWN], call.shell)
    ]
    return joined(call.shell.subshell().call(argv, Stream()) for argv in runs)
