"""git: printing a secret from history, staging one, and cleaning or restoring over one."""

from __future__ import annotations

import os

from donegate.guard.call import Call, Options, Stream, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_VALUED = "-S -G -n -L --grep --author --format --pretty --since --until -m --message -F --file"
_PATCH = "-p -u --patch -U --unified --word-diff -L --cc"
_SUMMARY = (
    "--stat --name-only --name-status --numstat --shortstat --quiet -s --no-patch --summary --raw"
)
_LISTING = ("log", "stash", "diff-tree", "whatchanged")  # print no patch unless asked


def run(call: Call) -> Stream:
    arguments, shell = call.arguments, call.shell
    while arguments and arguments[0].startswith("-"):
        if arguments[0] == "-C" and len(arguments) > 1:
            folder = os.path.join(shell.folder, arguments[1])
            shell = shell.subshell()
            shell.folder = folder
        arguments = arguments[
            2 if arguments[0] in ("-C", "-c", "--git-dir", "--work-tree") else 1 :
        ]
    if arguments[:1] == ["credential"]:
        from donegate.guard.programs import logins

        return logins.printed(Call(shell, "git", arguments, call.stdin))
    if not arguments or arguments[0] not in _SUBCOMMANDS:
        return Stream()
    return _SUBCOMMANDS[arguments[0]](Call(shell, arguments[0], arguments[1:], call.stdin))


def _pathspecs(operands: list[str]) -> tuple[list[str], list[str]]:
    """Those that select, and those that leave out."""
    marks = (":!", ":^", ":(exclude)")
    excluded = [
        each.removeprefix(mark) for each in operands for mark in marks if each.startswith(mark)
    ]
    return [each for each in operands if not each.startswith(marks)], excluded


def _secrets(call: Call, operands: list[str], tracked: bool = True) -> list[str]:
    """The secret files on disk that these pathspecs select."""
    from donegate.guard import sweep

    selected, excluded = _pathspecs(operands)
    found = []
    for spec in selected or ["."]:
        call.policy.spend()
        top = "." if "*" in spec else spec
        found += [
            os.path.normpath(os.path.join(top, name))
            for name in sweep.secrets_in(call.path(top), call.policy)
            if "*" not in spec or sweep.matches([spec], name)
        ]
    found = [name for name in found if not sweep.matches(excluded, name)]
    return sweep.tracked(call.shell.folder, found) if tracked else found


def _without_revisions(call: Call, operands: list[str]) -> list[str]:
    if "--" in call.arguments:
        return [each for each in operands if each in call.arguments[call.arguments.index("--") :]]
    return [
        each
        for each in operands
        if each[:1] == ":" or "*" in each or os.path.exists(call.path(each))
    ]


def _named(call: Call, operands: list[str]) -> Stream:
    return joined(call.read([each]) for each in _pathspecs(operands)[0] if each != "-")


def _history(call: Call) -> Stream:
    options = Options(call.arguments, _VALUED)
    blobs = [each for each in _pathspecs(options.operands)[0] + options.values("-L") if ":" in each]
    stream = _named(call, [each.rpartition(":")[2] for each in blobs])
    if call.name == "cat-file":
        return Stream() if options.has("-e -s -t") else stream
    if stream.secret:
        return stream
    if not options.has(_PATCH) and (call.name in _LISTING or options.has(_SUMMARY)):
        return Stream()
    paths = [each for each in options.operands if each not in blobs]
    if (stream := _named(call, paths)).secret:
        return stream
    # A patch of a whole commit is let through: nothing says that it holds a secret.
    folders = [each for each in paths if each != "." and os.path.isdir(call.path(each))]
    wanted = options.values("-S -G")
    if not (folders or wanted):
        return Stream()
    from donegate.guard.matching import Matcher

    matcher = Matcher("rg", Options(["-F"] if options.has("-S") else []), wanted or [""])
    specs = _without_revisions(call, paths)
    names = [name for name in _secrets(call, specs) if matcher.printed_of(call.path(name))]
    if call.name == "diff" and names:
        names = _differing(call, [each for each in paths if each not in specs], names)
    return _named(call, names)


def _differing(call: Call, revisions: list[str], names: list[str]) -> list[str]:
    """Asked of the plumbing, since `git diff` itself may write the index."""
    from donegate.guard import sweep

    ends = [end or "HEAD" for each in revisions for end in each.replace("...", "..").split("..")]
    ends = [end for end in ends if end[0] != "-" and not os.path.exists(call.path(end))]
    command = ("diff-tree", "-r") if len(ends) > 1 else ("diff-index",)
    options = ("--name-only", "--relative", "-z")
    return sweep.git_lists(call.shell.folder, *command, *options, *ends or ["HEAD"], "--", *names)


def _grep(call: Call) -> Stream:
    from donegate.guard import sweep
    from donegate.guard.programs import search

    options = Options(call.arguments, search.VALUED)
    patterns, operands = search.patterns_and_paths(options)
    specs = _without_revisions(call, operands)
    everything = options.has("--no-index --no-exclude-standard")
    files = [each for each in specs if os.path.isfile(call.path(each))]
    searcher = Call(call.shell, "git", [], Stream())

    def visited(folder: str, matters: Callable[[str], bool]) -> list[str]:
        names = _secrets(call, specs, tracked=False) if os.path.isdir(folder) else []
        names = [name for name in names if matters(call.path(name))]
        return names if everything else sweep.tracked(call.shell.folder, names)

    return search.search(searcher, options, patterns, [*files, "."], visited)


def _add(call: Call) -> Stream:
    options = Options(call.arguments)
    if options.has("-n --dry-run") or (call.name == "update-index" and not options.has("--add")):
        return Stream()
    stream = _named(call, options.operands)
    if options.has("-f --force") and not stream.secret:
        stream = _named(call, _secrets(call, options.operands, tracked=False))
    if stream.secret:
        call.policy.exposed(stream.secret, "put into git", "Leave it out of the command.")
    return Stream()


def _clean(call: Call) -> Stream:
    options = Options(call.arguments, "-e --exclude")
    if options.has("-n --dry-run"):
        return Stream()
    from donegate.guard import sweep

    folder = call.shell.folder
    names = [
        name
        for name in sweep.guarded_in(folder, call.policy)
        if not sweep.matches(options.values("-e --exclude"), name)
        and (options.operands in ([], ["."]) or sweep.matches(options.operands, name))
    ]
    kept = sweep.tracked(folder, names) + (
        [] if options.has("-x -X") else sweep.ignored(folder, names)
    )
    for name in names:
        if name not in kept:
            call.policy.changes(call.path(name), "remove")
    return Stream()


def _replace_files(call: Call) -> Stream:
    options = Options(call.arguments, "-s --source -b -B")
    index_only = options.has("--cached --staged -S") and not options.has("--worktree -W")
    if index_only or options.has("-n --dry-run"):
        return Stream()
    for name in _pathspecs(options.operands)[0]:
        if call.name in ("rm", "mv"):
            from donegate.guard.programs.files import remove

            remove(call, name, call.name == "mv" or options.has("-r"), keeps_contents=True)
        else:
            call.policy.changes(call.path(name), "overwrite")
            if os.path.normpath(name) != "." and os.path.isdir(call.path(name)):
                for own in call.policy.own_files.held_by(call.path(name)):
                    call.policy.changes(os.path.join(call.path(name), own), "overwrite")
    return Stream()


def _list_files(call: Call) -> Stream:
    def names() -> list[str]:
        options = Options(call.arguments)
        others = options.has("-o --others") and (
            options.has("-i --ignored") or not options.has("--exclude-standard")
        )
        found = _secrets(call, options.operands, tracked=not others)
        call.shell.swept.update(found)
        return found

    return Stream(lines=names)


def _rev_parse(call: Call) -> Stream:
    from donegate.tree.location import find_root

    if "--show-toplevel" not in call.arguments:  # HEAD:file stands for that file's id
        return Stream(lines=[each for each in call.arguments if ":" in each].copy)
    return Stream(lines=[find_root(call.shell.folder) or call.shell.folder].copy)


def _config(call: Call) -> Stream:
    return _named(call, Options(call.arguments, "-f --file").values("-f --file"))


def _message(call: Call) -> Stream:
    call.expose(call.quoted(call.arguments), "put into git")
    return Stream()


_SUBCOMMANDS = {
    **dict.fromkeys(("show", "cat-file", "diff", "log", "blame", "annotate", "stash"), _history),
    **dict.fromkeys(("checkout", "restore", "rm", "mv"), _replace_files),
    **dict.fromkeys(("add", "stage", "update-index"), _add),
    **dict.fromkeys(("commit", "tag"), _message),
    **dict.fromkeys(("archive", "format-patch", "diff-tree", "whatchanged"), _history),
    "config": _config,
    "grep": _grep,
    "clean": _clean,
    "ls-files": _list_files,
    "rev-parse": _rev_parse,
}
