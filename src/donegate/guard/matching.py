"""Which secret files ripgrep opens, and which of a file's lines a search prints."""

from __future__ import annotations

import os

from donegate import protected
from donegate.globs import path_matches
from donegate.guard import sweep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from donegate.guard.call import Options
    from donegate.guard.policy import Policy

_CLASSES = {
    "[:alpha:]": "a-zA-Z",
    "[:alnum:]": "a-zA-Z0-9",
    "[:digit:]": "0-9",
    "[:upper:]": "A-Z",
    "[:lower:]": "a-z",
    "[:space:]": r"\s",
    "[:blank:]": r" \t",
    "[:xdigit:]": "0-9a-fA-F",
    r"\<": r"\b",
    r"\>": r"\b",
}
_TYPE_ENDINGS = {"yaml": (".yaml", ".yml"), "sh": (".env", ".envrc"), "config": (".cnf",)}
_LONGEST_PATTERN = 5_000
_LONGEST_LINE = 300  # with the limit on repeats, this bounds a regular expression's time


def ripgrep_visits(
    folder: str, options: Options, policy: Policy, matters: Callable[[str], bool]
) -> list[str]:
    """A `-g` that names a file brings it in, even where it is hidden or ignored."""
    from donegate.guard.expansion import braces

    globs = [each for glob in options.values("-g --glob --iglob") for each in braces(glob)]
    globs += (f"!{each}" for each in options.values("--ignore --ignore-dir"))
    wanted = any(not each.startswith("!") for each in globs)
    unrestricted = len(options.values("-u --unrestricted"))
    hidden = options.has("--hidden -.") or unrestricted > 1
    types = options.values("-t --type")
    prefix = protected.relative(os.path.normpath(folder) + os.sep, policy.event.cwd).lstrip("/")
    names = [
        name
        for name in sweep.secrets_in(folder, policy, hidden or wanted, options.has("-L --follow"))
        if path_matches(globs if wanted else ["*", *globs], prefix + name)
        and (not types or any(name.endswith(_TYPE_ENDINGS.get(each, f".{each}")) for each in types))
        and matters(os.path.join(folder, name))
    ]
    if unrestricted or options.has("--no-ignore --no-ignore-vcs"):
        return names
    # Even `-g` does not lead into an ignored folder.
    probes = {name: os.path.dirname(name) if wanted else name for name in names}
    ignored = sweep.ignored(folder, [probe for probe in probes.values() if probe])
    return [name for name, probe in probes.items() if probe not in ignored]


class Matcher:
    def __init__(self, program: str, options: Options, patterns: list[str]) -> None:
        self.options = options
        self.fixed = program == "fgrep" or options.has("-F --fixed-strings")
        self.basic = program in ("grep", "ggrep", "zgrep", "git") and not options.has(
            "-E --extended-regexp -P --perl-regexp"
        )
        self.patterns = [line for each in patterns for line in each.split("\n")]
        self.ignores_case = options.has("-i --ignore-case") or (
            (program == "ag" or options.has("-S --smart-case")) and "".join(patterns).islower()
        )

    def printed(self, lines: list[str]) -> list[str]:
        tests = [self._test(pattern) for pattern in self.patterns]
        inverted = self.options.has("-v --invert-match")
        return [line for line in lines if any(test(line) for test in tests) != inverted]

    def printed_of(self, path: str) -> list[str]:
        """A comment in a secret file is not secret, but the lines around it may be."""
        lines = self.printed(protected.read_text(path).splitlines())
        if self.options.has("-A -B -C --context --after-context --before-context"):
            return lines
        return [line for line in lines if line.strip() and (line[0] != "#" or "=" in line)]

    def _test(self, pattern: str) -> Callable[[str], object]:
        if pattern.replace("_", "").isalnum() and not self.options.has("-w --word-regexp -x"):
            if self.ignores_case:
                return lambda line: pattern.lower() in line.lower()
            return lambda line: pattern in line
        if len(pattern) > _LONGEST_PATTERN:
            return self._unknown
        import re
        import warnings

        source = re.escape(pattern) if self.fixed else pattern
        if self.basic and not self.fixed:  # there, these are special only when escaped
            swap = r"\\[(){}|+?]|\\.|[(){}|+?]"
            source = re.sub(swap, lambda found: _swapped(found[0]), source)
        for posix, python in _CLASSES.items():
            source = source.replace(posix, python)
        if self.options.has("-w --word-regexp"):
            source = rf"(?<!\w)(?:{source})(?!\w)"
        if self.options.has("-x"):
            source = f"^(?:{source})$"
        try:
            slow = re.search(r"[*+}]\)+[*+{]|\|[^()]*\)[*+{]|(?:\.[*+][^|]{0,2}){4}", source)
            with warnings.catch_warnings(action="ignore"):
                compiled = re.compile(source, re.IGNORECASE * self.ignores_case)
        except (re.error, RecursionError, OverflowError):
            return self._unknown
        return self._unknown if slow else lambda line: compiled.search(line, 0, _LONGEST_LINE)

    def _unknown(self, _: str) -> bool:
        """A pattern that cannot be tried is taken to print every line."""
        return not self.options.has("-v --invert-match")


def _swapped(token: str) -> str:
    if len(token) == 1:
        return "\\" + token
    return token[1] if token[1] in "(){}|+?" else token
