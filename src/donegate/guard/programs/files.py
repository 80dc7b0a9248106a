"""Programs that copy, move, write and remove files."""

from __future__ import annotations

import os

from donegate.guard.call import Options, Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.guard.call import Call

# What lies in these was copied there by a build.
_BUILD_FOLDERS = (
    *("node_modules", "dist", "build", "target", "out", "tmp", "vendor", "coverage", "venv"),
    *(".venv", ".env", ".next", ".output", ".cache", ".tox", ".terraform"),
)


def run(call: Call) -> Stream:
    if call.name in ("cp", "mv", "install", "ln"):
        return _place(call)
    if call.name == "dd":
        given = dict(each.partition("=")[::2] for each in call.arguments)
        stream = call.read([given.get("if", "-")])
        if "of" not in given:
            return stream
        call.write(given["of"], stream)
        return Stream()
    options = Options(call.arguments, "-s --size" if call.name == "truncate" else "")
    if call.name in ("tee", "sponge"):
        for name in options.operands:
            call.write(name, call.stdin, append=options.has("-a --append"))
        return call.stdin if call.name == "tee" else Stream()
    names = options.operands
    if call.name == "sqlite3":
        reads = "-readonly" in call.arguments or all(
            each.lower().lstrip().startswith(("select", ".", "pragma", "with"))
            for each in names[1:]
        )
        names = [] if reads else names[:1]
    elif call.name == "chmod" and any("+" in each for each in names[:1]):
        names = []
    for name in names:
        if call.name in ("chmod", "touch", "sqlite3"):
            call.policy.changes(call.path(name), "alter")
        elif call.name == "truncate":
            call.write(name, Stream())
        else:
            remove(
                call,
                name,
                recursive=call.name in ("trash", "rimraf") or options.has("-r -R --recursive"),
            )
    return Stream()


def remove(call: Call, name: str, recursive: bool, keeps_contents: bool = False) -> None:
    call.policy.spend()
    path, policy = call.path(name), call.policy
    if os.path.islink(path) and policy.is_secret(path):
        return  # the file that it points to stays
    policy.changes(path, "remove")
    if not recursive or os.path.islink(path) or not os.path.isdir(path):
        return
    from donegate.guard import ownfiles, sweep

    for own in policy.own_files.held_by(path):
        policy.touches_gate(f"remove {policy.shown(os.path.join(path, own))}")
    real = os.path.realpath(path)
    is_kept = os.path.basename(real) not in _BUILD_FOLDERS and (
        ownfiles.is_within(real, policy.root or policy.event.cwd)
        or real.startswith(os.path.realpath(os.path.expanduser("~")) + os.sep + ".")
    )
    if is_kept and not keeps_contents:
        sweep.takes_along(path, sweep.secrets_in(path, policy), "remove", policy)


def _place(call: Call) -> Stream:
    options = Options(call.arguments, "-t --target-directory -S --suffix -m --mode -o -g")
    *sources, target = [*options.operands, *options.values("-t --target-directory")] or [""]
    asks = options.has("-i --interactive") and not call.stdin.piped  # and gets no answer
    keeps_existing = asks or options.has("-n --no-clobber") or "none" in options.values("--update")
    if call.name == "ln":
        keeps_existing = not options.has("-f --force")
    into_folder = os.path.isdir(call.path(target)) or target.endswith("/") or len(sources) > 1
    for source in sources:
        placed = os.path.join(target, os.path.basename(source)) if into_folder else target
        if keeps_existing and os.path.lexists(call.path(placed)):
            continue
        is_link = call.name == "ln" and options.has("-s --symbolic")
        call.write(placed, Stream() if is_link else call.read([source]))
        if call.name == "mv":
            remove(call, source, recursive=True, keeps_contents=True)
        if os.path.isdir(call.path(source)) and os.path.isdir(call.path(placed)):
            from donegate.guard import sweep

            for name in sweep.guarded_in(call.path(placed), call.policy):
                if os.path.isfile(os.path.join(call.path(source), name)):
                    call.write(os.path.join(placed, name), Stream())
    return Stream()
