"""Programs that are given keys as a matter of course, and print them only when asked to."""

from __future__ import annotations

import os

from donegate import protected
from donegate.guard.call import Options, Stream, joined
from donegate.guard.programs import is_followed
from donegate.shell.model import program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.guard.call import Call
    from donegate.guard.flow import Shell

_KEY_PRINTERS = ("rsa", "ec", "pkey", "dsa", "pkcs8", "pkcs12", "base64", "asn1parse")
_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_COMPOSE_LISTS = "-q --quiet --services --volumes --images --profiles --no-interpolate"


def run(call: Call) -> Stream:
    if call.name == "openssl":
        return _openssl(call)
    if call.name == "ssh-keygen":
        options = Options(call.arguments, "-f -t -C -N -b -P -E")
        if not options.has("-y -l -e -F -R -B -L -Y -s"):
            for name in options.values("-f"):
                call.write(name, Stream())
        return Stream()
    if call.name == "ssh":
        options = Options(call.arguments, "-i -p -o -l -F -J -L -R -D")
        host = (
            call.arguments.index(options.operands[0]) if options.operands else len(call.arguments)
        )
        return _elsewhere(call).run_text(" ".join(call.arguments[host + 1 :]), call.stdin)
    return _container(call)


def _openssl(call: Call) -> Stream:
    given = dict(zip(call.arguments, [*call.arguments[1:], ""], strict=False))
    stream = Stream()
    encodes = call.arguments[:1] == ["enc"] and {*given} <= {
        "enc",
        "-base64",
        "-a",
        "-A",
        "-in",
        given.get("-in"),
    }
    if encodes or "".join(call.arguments[:1]) in _KEY_PRINTERS:
        public = {"-noout", "-pubout", "-pubin", "-nokeys", "-export"} & given.keys()
        if not public or ("-text" in given and "-pubin" not in given):
            stream = call.read([given.get("-in", "-")])
    for option in ("-out", "-keyout"):
        if option in given:
            call.write(given[option], stream)
    return Stream() if "-out" in given else stream


def _elsewhere(call: Call) -> Shell:
    """Another machine's files are judged by name, and none of ours is at stake there."""
    shell = call.shell.subshell()
    shell.folder, shell.loaded = os.devnull, ""
    return shell


def _container(call: Call) -> Stream:
    arguments = call.arguments
    options = Options(arguments, "--env-file -f --file -o --output")
    files = options.values("--env-file")
    if call.name == "kubectl":
        if "view" in arguments and options.has("--raw --flatten"):
            return call.read([os.path.expanduser("~/.kube/config")])
        if options.has("-o --output") and "secret" in arguments:
            given = options.values("--from-file --from-env-file")
            return joined(call.read([each.rpartition("=")[2]]) for each in given)
    elif "config" in options.operands and "compose" in f"{call.name} {arguments[0]}":
        text = "".join(
            protected.read_text(call.path(each))
            for each in options.values("-f --file") or _COMPOSE_FILES
        )
        used = [each for each in files or [".env"] if os.path.isfile(call.path(each))]
        if used and ("${" in text or "env_file" in text) and not options.has(_COMPOSE_LISTS):
            advice = "Add --quiet to validate the file, or --no-interpolate to see it."
            return Stream(secret=call.read(used).secret, advice=advice)
    start = next(
        (at for at, each in enumerate(arguments) if each in ("run", "exec")), len(arguments)
    )
    shell = _elsewhere(call)
    shell.load(joined(call.read([each]) for each in files).secret)
    for at in range(start + 2, len(arguments)):
        # An image may be called `node` or `python`, and a volume is no command.
        name = program_name(arguments[at])
        is_image = (
            arguments[at + 1 : at + 2] and is_followed(arguments[at + 1], shell) and name != "env"
        )
        if is_followed(name, shell) and ":" not in arguments[at] and not is_image:
            return shell.call(arguments[at:], call.stdin)
    return Stream()
