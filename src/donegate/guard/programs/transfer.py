"""Programs that pack files or send them away."""

from __future__ import annotations

import os

from donegate.guard.call import SECRET, Options, Stream, joined
from donegate.guard.programs import logins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.guard.call import Call

_BODY = "-d --data --data-binary --data-raw --data-urlencode --json -F --form --post-data"
_UPLOAD = "-T --upload-file --post-file --body-file"


def run(call: Call) -> Stream:
    if (token := logins.printed(call)).secret:
        return token
    if call.name in ("tar", "zip", "7z"):
        return _archive(call)
    if call.name in ("scp", "rsync", "aws", "gsutil"):
        return _copy(call)
    if call.name == "gh":
        return _github(call)
    saving = "-O --output-document" if call.name == "wget" else "-o --output"
    options = Options(call.arguments, f"{_BODY} {_UPLOAD} {saving} -H -u -X -E -K -w -A -b -e -m")
    bodies = options.values(_BODY) if call.name != "http" else options.operands
    # `@file` and `name=@file`, but not `name=me@example.com`.
    marked = [each for each in bodies if "@" in each and "=" not in each.partition("@")[0][:-1]]
    files = [each.partition("@")[2].partition(";")[0] for each in marked if "{" not in each]
    files += (each.partition("=<")[2] for each in bodies if "=<" in each)
    files += options.values(_UPLOAD)
    # A token among other fields is being used. A body that is nothing else is being handed over.
    sent = [
        call.quoted(each for each in bodies if each == SECRET),
        *(call.read([each]) for each in files),
    ]
    call.expose(joined([*sent, *([call.stdin] if call.name in ("nc", "http") else [])]), "send")
    local = [
        each.removeprefix("file://") for each in options.operands if each.startswith("file://")
    ]
    for name in options.values(saving):
        call.write(name, Stream())
    if call.name == "curl" and options.has("-v --verbose") and not local:
        advice = "Leave out -v, which prints the request's headers."
        return call.quoted(call.arguments).replace(advice=advice)
    return call.read(local) if local else Stream()


def _github(call: Call) -> Stream:
    options = Options(call.arguments, "-F --body-file --input -t --title -b --body -d --desc -R")
    if options.operands[:1] not in (["secret"], ["auth"], ["variable"]):
        files = [
            each.rpartition("@")[2]
            for each in options.values("-F --body-file --input")
            if "=" not in each or "=@" in each
        ]
        if options.operands[:2] in (["gist", "create"], ["release", "upload"]):
            files += options.operands[2:] or ["-"]
        call.expose(
            joined([call.quoted(call.arguments), *(call.read([each]) for each in files)]), "send"
        )
    return Stream()


def _archive(call: Call) -> Stream:
    arguments = call.arguments
    if call.name == "tar":
        arguments = [
            f"-{each}" if at == 0 and each[:1] != "-" else each for at, each in enumerate(arguments)
        ]
        options = Options(arguments, "-f --file -C --directory --exclude -X -T --exclude-from")
        if not options.has("-c --create -r -u"):
            return call.read(options.operands) if options.has("-O --to-stdout") else Stream()
        names = [os.path.join(*options.values("-C --directory"), each) for each in options.operands]
        excluded = options.values("--exclude")
    else:
        end = next(
            (at for at, each in enumerate(arguments) if each in ("-x", "--exclude")), len(arguments)
        )
        options = Options(arguments[:end])
        names, excluded = options.operands[1 if call.name == "zip" else 2 :], arguments[end + 1 :]
    _takes(call, options, names, excluded, "pack")
    return Stream()


def _copy(call: Call) -> Stream:
    if call.name in ("aws", "gsutil") and not {"cp", "sync", "rsync"} & {*call.arguments[:3]}:
        return Stream()
    valued = (
        "-i -P -o -F -J"
        if call.name == "scp"
        else "-e --exclude --include --exclude-from --filter -f"
    )
    options = Options(call.arguments, valued)
    *sources, target = options.operands or [""]
    if options.has("-n --dry-run"):
        return Stream()
    if ":" in target:
        local = [each for each in sources if ":" not in each]
        _takes(call, options, local, options.values("--exclude"), "send")
    elif call.name in ("scp", "rsync"):
        files = [each for each in sources if not os.path.isdir(call.path(each))]
        keeps = ["-n"] if options.has("--ignore-existing") else []
        call.shell.call(
            ["cp", *keeps, "--", *(each.rpartition(":")[2] for each in files), target], Stream()
        )
    return Stream()


def _takes(call: Call, options: Options, names: list[str], excluded: list[str], verb: str) -> None:
    from donegate.guard import sweep

    by_list = options.has("-X --exclude-from --exclude-vcs-ignores --filter --include")
    for name in names:
        if not sweep.matches(excluded, name):
            call.expose(call.read([name]), verb)
        inside = [] if by_list else sweep.secrets_in(call.path(name), call.policy)
        taken = [each for each in inside if not sweep.matches(excluded, os.path.join(name, each))]
        sweep.takes_along(call.path(name), taken, verb, call.policy)
