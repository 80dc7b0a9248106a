"""The shell's own commands, and the small programs whose output a later command may use."""

from __future__ import annotations

import os

from donegate.guard.call import SECRET, Options, Stream
from donegate.guard.policy import UNKNOWN, has_content

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from donegate.guard.call import Call


def run(call: Call) -> Stream:
    return _COMMANDS[call.name](call)


def _operands(call: Call) -> list[str]:
    return [each for each in call.arguments if not each.startswith("-")]


def _cd(call: Call) -> Stream:
    shell = call.shell
    target = next(iter(_operands(call)), os.path.expanduser("~"))
    if call.name == "popd" or call.arguments == ["-"]:
        target = shell.variables.get("OLDPWD", UNKNOWN)
    shell.variables["OLDPWD"] = shell.folder
    shell.folder = os.path.normpath(call.path(target))[-4096:]
    return Stream()


def _echo(call: Call) -> Stream:
    words = call.arguments[1:] or call.arguments if call.name == "printf" else _operands(call)
    text = ("\n" if call.name == "printf" else " ").join(words).replace("\\n", "\n")
    return Stream(secret=call.quoted(call.arguments).secret, lines=text.splitlines, succeeds=True)


def _declare(call: Call) -> Stream:
    operands = _operands(call)
    if not operands:
        return _print_environment(call)
    if "-p" in call.arguments:
        return call.quoted(call.shell.variable(name) or "" for name in operands)
    for operand in operands:
        name, equals, value = operand.partition("=")
        if SECRET in name or (UNKNOWN in name and SECRET in value):
            call.shell.load(call.shell.last_secret[0])
        elif equals:
            call.shell.assign(name, os.path.expanduser(value))
    return Stream()


def _print_environment(call: Call) -> Stream:
    if names := _operands(call):
        return call.quoted(call.shell.variable(name) or "" for name in names)
    return Stream(secret=call.shell.loaded or call.quoted(call.shell.variables.values()).secret)


def _source(call: Call) -> Stream:
    call.shell.load(call.read(call.arguments[:1]).secret)
    return Stream()


def _set(call: Call) -> Stream:
    options = Options(call.arguments)
    call.shell.traced = "+x" not in call.arguments and (call.shell.traced or options.has("-x -v"))
    call.shell.noclobber |= options.has("-C") or call.arguments == ["-o", "noclobber"]
    if call.arguments[:1] == ["--"]:
        call.shell.set_parameters(call.arguments)
    return Stream() if call.arguments else _print_environment(call)


def _read(call: Call) -> Stream:
    valued = "-d -n -N -p -u" + " -t" * (call.name == "read")
    names = Options(call.arguments, valued).operands or ["REPLY"]
    value = "\n".join(call.stdin.lines()) or UNKNOWN
    if call.stdin.secret:
        call.shell.last_secret[0], value = call.stdin.secret, SECRET
    splits_off_name = len(names) > 1 and call.shell.variables.get("IFS") == "="
    for name in names:
        call.shell.assign(name, UNKNOWN if splits_off_name and name == names[0] else value)
    return Stream()


def _test(call: Call) -> Stream:
    """Only that a file exists is taken as known: a missing one may yet be made."""
    tests: list[list[str]] = [[]]
    for word in call.arguments:
        if word in ("||", "-o"):
            return Stream()
        if word in ("&&", "-a"):
            tests.append([])
        elif word not in ("]", "]]"):
            tests[-1].append(word)
    results: list[bool | None] = []
    for words in tests:
        negated = words[:1] == ["!"]
        on_file = len(words) == 2 + negated and words[-2] in ("-e", "-f", "-s", "-r")
        results.append(not negated if on_file and has_content(call.path(words[-1])) else None)
    return Stream(succeeds=False if False in results else all(results) or None)


def _list(call: Call) -> Stream:
    operands = _operands(call)

    def names() -> list[str]:
        folder = call.path(operands[0] if operands else "")
        if len(operands) > 1 or not os.path.isdir(folder) or "-d" in call.arguments:
            return operands
        from donegate.guard.expansion import matching

        shell = call.shell.subshell()
        shell.folder = folder
        return matching("*", shell) + (
            matching(".*", shell) if Options(call.arguments).has("-a -A") else []
        )

    exists = len(operands) == 1 and os.path.isfile(call.path(operands[0]))
    return Stream(lines=names, succeeds=exists or None)


def _name_a_path(call: Call) -> Stream:
    paths = _operands(call)
    if call.name == "dirname":
        paths = [os.path.dirname(path) or "." for path in paths]
    elif call.name == "mktemp":
        paths = [os.path.join(os.devnull, "new")]  # nothing exists there
    else:
        paths = [call.path(path) for path in paths] or [call.shell.folder]
    return Stream(lines=paths.copy)


_COMMANDS: dict[str, Callable[[Call], Stream]] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _cd),
    **dict.fromkeys(("echo", "printf"), _echo),
    **dict.fromkeys(("export", "declare", "typeset", "local", "readonly"), _declare),
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(("read", "mapfile", "readarray"), _read),
    **dict.fromkeys(("test", "[", "[["), _test),
    **dict.fromkeys(("ls", "stat"), _list),
    **dict.fromkeys(("pwd", "mktemp", "realpath", "readlink", "dirname"), _name_a_path),
    "printenv": _print_environment,
    "set": _set,
    "exit": lambda _: Stream(exits=True),
    "envsubst": lambda call: Stream(secret=call.stdin.secret or call.shell.loaded),
}
