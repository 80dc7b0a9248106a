"""grep and its kin.

A search that is aimed at a secret file is judged by that alone. One that only passes through a
folder is judged by whether it would print a line of such a file.
"""

from __future__ import annotations

import os

from donegate.guard.call import Options, Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from donegate.events import Tool
    from donegate.guard.call import Call
    from donegate.guard.policy import Policy

    # The secret files that a search opens in a folder. Git is only asked about those that matter.
    Lister = Callable[[str, Callable[[str], bool]], list[str]]

VALUED = (
    "-e --regexp -f --file -m --max-count -A -B -C --after-context --before-context --context "
    "--include --exclude --exclude-dir -d --directories -D"
)
_RIPGREP_VALUED = (
    f"{VALUED} -g --glob --iglob -t --type -T --type-not -r --replace -j -M -E --max-depth "
    "--max-columns --sort --sortr --color --ignore --ignore-dir --ignore-file --type-add"
)
LISTING = "-l -L --files-with-matches --files-without-match --files --name-only"
SILENT = "-q --quiet --silent -c --count --count-matches"
_TOOL_OPTIONS = {
    **dict.fromkeys(("-A", "-B", "-C", "context"), "-C1"),
    "-i": "-i",
    "no_ignore": "--no-ignore",
    "fixed_strings": "-F",
}


def run(call: Call) -> Stream:
    is_grep = call.name.endswith("grep")
    options = Options(call.arguments, VALUED if is_grep else _RIPGREP_VALUED)
    patterns, names = patterns_and_paths(options)
    recursive = options.has("-r -R --recursive") or "recurse" in options.values("-d --directories")
    if not is_grep:  # these search the folder unless they are given input
        recursive = bool(names) or not call.stdin.piped
    if not names and not recursive:
        return _filter(call, options, patterns)
    return search(call, options, patterns, names or ["."], _folder_lister(call, options, recursive))


def patterns_and_paths(options: Options) -> tuple[list[str], list[str]]:
    if options.has("-e --regexp -f --file --files"):
        return options.values("-e --regexp") or [""], options.operands
    return options.operands[:1] or [""], options.operands[1:]


def _filter(call: Call, options: Options, patterns: list[str]) -> Stream:
    def kept(lines: list[str]) -> list[str]:
        from donegate.guard.matching import Matcher

        return Matcher(call.name, options, patterns).printed(lines) if lines else []

    stdin = call.stdin
    if not stdin.secret:
        return Stream(lines=lambda: kept(stdin.lines()))
    if options.has(f"{SILENT} {LISTING}") or _prints_names_only(options, patterns):
        return Stream()
    if stdin.matches is None:
        return stdin
    matches = kept(stdin.matches)
    return Stream(secret=stdin.secret if matches else "", matches=matches, advice=stdin.advice)


def _prints_names_only(options: Options, patterns: list[str]) -> bool:
    """As `grep -o '^[A-Z_]*='` and `grep -o API_TOKEN` do."""

    def ends_at_name(pattern: str) -> bool:
        for up_to_sign in ("[^=]", "[^#=]", "[^=#]"):
            pattern = pattern.replace(up_to_sign, "")
        return pattern.rstrip("=").isidentifier() or (
            pattern.startswith("^")
            and not any(mark in pattern.rstrip("=") for mark in ("=", ".", "[^", "\\S", "|"))
        )

    return options.has("-o --only-matching") and all(map(ends_at_name, patterns))


def _folder_lister(call: Call, options: Options, recursive: bool) -> Lister:
    def secrets(folder: str, matters: Callable[[str], bool]) -> list[str]:
        if not recursive or not os.path.isdir(folder):
            return []
        from donegate.guard import sweep

        if not call.name.endswith("grep"):
            from donegate.guard.matching import ripgrep_visits

            return ripgrep_visits(folder, options, call.policy, matters)
        return [
            name
            for name in sweep.secrets_in(folder, call.policy, links=options.has("-R"))
            if not _is_left_out(name, options)
            and not sweep.matches(options.values("--exclude-dir"), os.path.dirname(name))
        ]

    return secrets


def search(
    call: Call,
    options: Options,
    patterns: list[str],
    names: list[str],
    secrets_in: Lister,
) -> Stream:
    def candidates() -> list[tuple[str, bool]]:
        """The secret files that it opens, each with whether it was aimed at."""
        filters = options.values("--include -g --glob --iglob")
        aimed = any(call.policy.aims_at_secrets(each) for each in filters if each[:1] != "!")
        found = []

        def matters(file: str) -> bool:
            return aimed or options.has("--files -L") or bool(printed(file))

        for name in names:
            if call.read([name]).secret and not _is_left_out(name, options):
                found.append((name, name not in call.shell.swept))
            found += [
                (os.path.join(name, each), aimed) for each in secrets_in(call.path(name), matters)
            ]
        return found

    def printed(name: str) -> list[str]:
        from donegate.guard.matching import Matcher

        return Matcher(call.name, options, patterns).printed_of(call.path(name))

    def listed() -> list[str]:
        found = [name for name, _ in candidates() if options.has("--files -L") or printed(name)]
        call.shell.swept.update(found)
        return found

    if options.has(LISTING):
        return Stream(lines=listed)
    if options.has(SILENT) or _prints_names_only(options, patterns):
        return Stream()
    found = candidates()
    for name, aimed in found:
        if aimed:
            return call.read([name])
    hits = {name: lines for name, _ in found if (lines := printed(name))}
    if not hits:
        return Stream()
    return Stream(
        secret=call.path(next(iter(hits))),
        matches=[f"{name}:{line}" for name, lines in hits.items() for line in lines],
        advice=_advice(call.name, [os.path.basename(name) for name in hits]),
    )


def _is_left_out(name: str, options: Options) -> bool:
    from donegate.globs import name_matches

    included, base = options.values("--include"), os.path.basename(name)
    if included and not any(name_matches(each, base) for each in included):
        return True
    return any(name_matches(each, base) for each in options.values("--exclude"))


def _advice(program: str, names: list[str]) -> str:
    patterns = dict.fromkeys(".env*" if name.startswith(".env") else name for name in names)
    option = {"git": "':!*{}'", "rg": "-g '!{}'", "tool": "the glob !{}"}.get(program)
    leave_out = " ".join((option or "--exclude='{}'").format(each) for each in [*patterns][:12])
    return f"Leave it out with {leave_out}, search a narrower folder, or list file names only."


def search_tool(tool: Tool, policy: Policy) -> None:
    """A client's own search, which is ripgrep with hidden files."""
    from donegate.guard.call import Call
    from donegate.guard.flow import Shell

    arguments = ["--hidden", "-e", str(tool.input.get("pattern", ""))]
    for each in tool.glob.split() if "{" in tool.glob else tool.glob.replace(",", " ").split():
        arguments += ("-g", each)
    if kind := tool.input.get("type"):
        arguments += ("-t", str(kind))
    arguments += (option for name, option in _TOOL_OPTIONS.items() if tool.input.get(name))
    if not tool.shows_content:
        arguments.append("-l")
    call = Call(Shell(policy, policy.event.cwd), "tool", [*arguments, "--", *tool.paths], Stream())
    call.expose(run(call), "show")
