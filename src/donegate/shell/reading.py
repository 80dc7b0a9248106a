"""Commands that surely write no file. Whatever is not listed here may write."""

from __future__ import annotations

from donegate.shell.model import has_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.shell.model import Command, Script


_ALWAYS = frozenset(
    "ls cat head tail wc grep egrep fgrep echo printf pwd cd pushd popd true false : test [ [[ "
    "which type whoami id uname date basename dirname realpath readlink stat du df diff cmp comm "
    "cut tr nl tac rev paste column fold od hexdump strings jq md5sum sha1sum sha256sum shasum "
    "sleep seq ps pgrep printenv nproc exit".split()
)
# The short options and the starts of long ones by which a reader writes or runs something.
_UNLESS = {
    "sort": ("oT", ("--o", "--co", "--t")),
    "rg": ("", ("--pre", "--hostname-bin")),
    "tree": ("oR", ()),
    "file": ("C", ("--co",)),
    "fd": ("xX", ("--exec",)),
    "find": ("", ("-exec", "-ok", "-delete", "-fprint", "-fls")),
}
_GIT = frozenset(
    "status log diff show blame grep ls-files ls-tree rev-parse rev-list cat-file describe "
    "shortlog merge-base show-ref for-each-ref check-ignore name-rev diff-tree "
    "count-objects".split()
)
_GIT_WRITING = ("--ou", "--ext", "--op", "--textconv", "--filters")
_GIT_LISTS = ("stash list", "stash show", "worktree list", "config --get", "config --list")
_GIT_LISTING = frozenset("-a -r -v -vv -l --all --list --remotes --show-current --verbose".split())
_GH = frozenset("view list diff checks status".split())
_SAFE_VARIABLES = ("LC_ALL", "LANG", "TZ", "NO_COLOR", "IFS")


def script_only_reads(script: Script) -> bool:
    return not script.broken and all(_only_reads(command) for command in script.walk())


def _only_reads(command: Command) -> bool:
    for redirect in command.redirects:
        if redirect.writes:
            return False
    if not all(_is_local(each.name) for each in command.assignments):
        return False
    words = [*command.words, *(each.value for each in command.assignments)]
    for part in (part for word in words if word.expands for part in word.parts):
        if part.kind == "variable" and ("`" in part.text or "(" in part.text):
            return False
    if command.kind != "simple" or not command.words:
        variables = command.words[:1] if command.kind == "for" else []
        return command.kind != "function" and all(_is_local(each.value) for each in variables)
    name, *arguments = (word.value for word in command.words)
    if name == "read" or (name == "printf" and arguments[:1] == ["-v"]):
        return all(_is_local(each) for each in arguments)
    if name in _ALWAYS:
        return True
    for word in command.words:  # it could turn into an option
        if word.expands or (word.globs and (word.value[0] in "*?[-" or "{" in word.value)):
            return False
    if name in _UNLESS:
        return not has_option(arguments, *_UNLESS[name])
    if name == "git":
        return _git_only_reads(arguments)
    if name == "gh":
        return arguments[:1] == ["api"] or (
            len(arguments) > 1
            and arguments[0] in ("pr", "issue", "run", "repo", "release", "workflow")
            and arguments[1] in _GH
        )
    if name == "sed":
        return _sed_only_prints(arguments) and not any(word.globs for word in command.words[:3])
    if name == "awk":
        risky = (">", "|", "system", "@")
        return not any(mark in each for each in arguments for mark in risky) and all(
            each.startswith(("-F", "-v")) for each in arguments if each.startswith("-")
        )
    return name == "uniq" and all(each.startswith("-") and each != "-" for each in arguments)


def _is_local(variable: str) -> bool:
    """An upper-case one may steer a program: PATH, GIT_EXTERNAL_DIFF."""
    return variable in _SAFE_VARIABLES or variable.islower()


def _git_only_reads(arguments: list[str]) -> bool:
    while arguments[:1] in (["-C"], ["--no-pager"]):
        arguments = arguments[2 if arguments[0] == "-C" else 1 :]
    if not arguments or has_option(arguments, "O", _GIT_WRITING):
        return False
    if arguments[0] in ("branch", "tag", "remote", "reflog"):
        return _GIT_LISTING.issuperset(arguments[1:])
    return arguments[0] in _GIT or " ".join(arguments[:2]) in _GIT_LISTS


def _sed_only_prints(arguments: list[str]) -> bool:
    """Only scripts that select lines, such as `10,20p` and `/a/,/b/p`."""
    operands = [each for each in arguments if each not in ("-n", "-E", "-r")]
    if not operands or any(each.startswith("-") for each in operands):
        return False
    # An escaped or bracketed slash would put the patterns' ends elsewhere.
    if "\\/" in operands[0] or "[" in operands[0]:
        return False
    return not "".join(operands[0].split("/")[::2]).strip("0123456789,$;+ pqd=!")
