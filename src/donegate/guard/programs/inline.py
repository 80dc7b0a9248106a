"""Interpreters that are given their code on the command line or in a here-document."""

from __future__ import annotations

from donegate.guard.call import Options, Stream, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.guard.call import Call

_VALUED = "--env-file -r --require -M -I -F"
_PRINTING_MODULES = ("json.tool", "base64", "fileinput", "pygments")


def run(call: Call) -> Stream:
    is_python = call.name.startswith("py")
    arguments = ["-e", *call.arguments[1:]] if call.arguments[:1] == ["eval"] else call.arguments
    if is_python and "-m" in arguments[:3]:
        module, *rest = arguments[arguments.index("-m") + 1 :] or [""]
        if module in (*_PRINTING_MODULES, "donegate", "dotenv", "pip"):
            return call.shell.call(
                ["cat" if module in _PRINTING_MODULES else module, *rest], call.stdin
            )
        return Stream()
    giving = "-c" if is_python else "-r" if call.name == "php" else "-e -E --eval"
    by_line = call.name in ("perl", "ruby")
    if not (is_python or by_line):
        giving += " -p --print"
        arguments = ["-p" if each == "-pe" else each for each in arguments]
    arguments = ["-i" if by_line and each.startswith("-i.") else each for each in arguments]
    options = Options(arguments, f"{giving} {'-W -X' if is_python else _VALUED}")
    code, stdin = "\n".join(options.values(giving)), call.stdin
    if not options.has(giving):
        if options.operands[:1] not in ([], ["-"]):
            return Stream()  # a script on disk
        code, stdin = "\n".join(stdin.lines()), Stream(secret=stdin.secret)
    if by_line and options.has("-i"):
        for name in options.operands:
            call.write(name, Stream())
        return Stream()
    if by_line and (options.has("-n -p") or "<>" in code or "ARGF" in code):
        return call.read(options.operands)
    from donegate.guard.snippets import Snippet

    loaded = [
        Stream(secret=call.shell.loaded),
        *(call.read([each]) for each in options.values("--env-file")),
    ]
    if "dotenv/config" in options.values("-r --require"):
        loaded.append(call.read([".env"]))
    snippet = Snippet(code, call, options.operands)
    output = joined(
        [snippet.follow(joined(loaded)), Stream(secret=stdin.secret), call.quoted([code])]
    )
    return output if snippet.prints or options.has("-p --print") else Stream()
