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
# The option after which these take a whole command line.
_LINE_OPTIONS = {"su": "c", "script": "c", "npx": "c", "env": "S"}


def run(call: Call) -> Stream:
    if call.name in (*SHELLS, "eval"):
        return _shell(call)
    if call.name == "donegate":
        return _donegate(call)
    if call.name == "parallel":
        return _parallel(call)
    if call.name in ("pwsh", "powershell", "cmd"):
        return _windows_shell(call)
    if (line := _given_line(call)) is not None:
        return call.shell.subshell().run_text(line, call.stdin)
    # In `env $(cat .env) program` the secret stands for assignments.
    argv = [call.name, *("_=" if each == SECRET else each for each in call.arguments)]
    start = (next_layer(argv, 0) or len(argv)) - 1
    own, inner = call.arguments[:start], call.arguments[start:]
    if "donegate" in own and ("uninstall" in own or "remove" in own):
        call.policy.touches_gate("uninstall donegate")
    if call.name == "xargs":
        return _xargs(call, own, inner or ["echo"])
    return _wrapper(call, own, inner)


def _donegate(call: Call) -> Stream:
    options = Options(call.arguments)
    for command in options.operands[:1]:
        if command in _PERSONS_COMMANDS and not options.has("-h --help --dry-run"):
            call.policy.touches_gate(f"run `donegate {command}`")
    return Stream()


def _given_line(call: Call) -> str | None:
    for at, word in enumerate(call.arguments[:-1] if call.name in _LINE_OPTIONS else ()):
        if word.startswith("-") and word.endswith(_LINE_OPTIONS[call.name]) and "--" not in word:
            return call.arguments[at + 1]
        if call.name != "su" and not word.startswith("-"):
            break
    start = next_layer([call.name, *call.arguments], 0) if call.name == "watch" else None
    return " ".join(call.arguments[start - 1 :]) if start else None


def _wrapper(call: Call, own: list[str], inner: list[str]) -> Stream:
    shell = call.shell if call.name in ("command", "builtin", "time") else call.shell.subshell()
    options = Options(own, "--env-file -e -f --file -C --chdir --directory")
    files = options.values("--env-file")
    if call.name in ("dotenv", "dotenvx", "env-cmd"):
        files += options.values("-e -f --file") or [".env"]
        subcommand = "".join((inner or options.operands)[:1])
        if subcommand in ("set", "unset"):
            call.write(files[0], Stream())
        elif subcommand in ("list", "get") or "-p" in own:
            inner = ["printenv"]
    shell.load(joined(shell.read(file) for file in files).secret)
    for word in own:
        name, equals, value = word.partition("=")
        if SECRET in name:
            shell.load(shell.last_secret[0])
        elif equals:
            shell.assign(name, value)
    for folder in options.values("--chdir --directory" + " -C" * (call.name == "env")):
        shell.folder = os.path.join(shell.folder, folder)
    if not inner:
        return shell.call(["printenv"] if call.name == "env" else [], call.stdin)
    program = inner[0].partition("@")[0].removesuffix("-cli")  # npx dotenv-cli@7
    return shell.call([program, *inner[1:]], call.stdin)


def _parallel(call: Call) -> Stream:
    arguments = call.arguments
    end = arguments.index(":::") if ":::" in arguments else len(arguments)
    if arguments[end:]:
        call.stdin = Stream(lines=arguments[end + 1 :].copy)
    command = [each for each in arguments[:end] if not (each[:1] == "-" or each.isdigit())]
    return _xargs(call, ["-i"] if "{}" in command else [], command)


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


def _windows_shell(call: Call) -> Stream:
    """Its line is read as if it were bash."""
    for at, word in enumerate(call.arguments):
        if word.lower() in ("-c", "-command", "/c", "//c"):
            program, _, rest = " ".join(call.arguments[at + 1 :]).partition(" ")
            program = "cat" if program.lower() in ("type", "gc", "get-content") else program
            return call.shell.subshell().run_text(f"{program} {rest}", call.stdin)
    return Stream()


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
