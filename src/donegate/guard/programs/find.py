"""find and fd, worked out for the guarded files only."""

from __future__ import annotations

import os
import time

from donegate.guard.call import Options, Stream, joined
from donegate.guard.policy import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.guard.call import Call

_RUNNING = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTING = ("-print", "-print0", "-printf", "-ls")
_WITHOUT_VALUE = (
    *("-print", "-print0", "-ls", "-delete", "-prune", "-empty", "-true", "-false", "-depth"),
    *("-quit", "-readable", "-writable", "-executable", "-xdev", "-mount", "-follow", "-nouser"),
)
_SECONDS = {"-mtime": 86400, "-mmin": 60}
_BYTES = {"c": 1, "k": 2**10, "M": 2**20, "G": 2**30}


def run(call: Call) -> Stream:
    arguments = _as_find(call.arguments) if call.name != "find" else call.arguments
    if arguments[:1] in (["-L"], ["-H"], ["-P"], ["-E"]):
        arguments = arguments[1:]
    first = next((at for at, each in enumerate(arguments) if each[:1] in "-(!"), len(arguments))
    search = _Search(call, arguments[:first] or ["."], arguments[first:])
    if not any(each in (*_RUNNING, "-delete") for each in search.words):
        return Stream(lines=lambda: search.reached().get(("-print",), []))
    outputs = []
    reached = search.reached()
    for action in search.actions:
        names = reached.get(action, [])
        if action[0] == "-delete":
            for name in names:
                call.policy.changes(call.path(name), "remove")
        elif action[0] in _RUNNING:
            for name in names[:200] or [UNKNOWN]:
                argv = [each.replace("{}", name) for each in action[1:]]
                outputs.append(call.shell.subshell().call(argv, Stream()))
    return joined(outputs)


def _as_find(arguments: list[str]) -> list[str]:
    """fd's arguments. It skips hidden and ignored files unless told otherwise."""
    end = next(
        (at for at, each in enumerate(arguments) if each in ("-x", "-X", "--exec", "--exec-batch")),
        None,
    )
    options = Options(arguments[:end], "-e --extension -t --type -E --exclude -d --max-depth")
    pattern, *folders = options.operands or [""]
    literal = pattern.strip("^$").replace("\\", "")
    plain = pattern if options.has("-g --glob") else f"*{literal}*"
    words = [*(folders or ["."]), "-name", "*" if pattern == "." else plain]
    for ending in options.values("-e --extension")[:1]:
        words += ("-name", f"*.{ending}")
    for excluded in options.values("-E --exclude"):
        words += ("!", "-name", excluded)
    if not options.has("-H --hidden -u --unrestricted"):
        words += ("!", "-name", ".*")
    if not options.has("-I --no-ignore -u --unrestricted") and not options.has("-H --hidden"):
        words.append("-false")
    command = [] if end is None else arguments[end + 1 :]
    return words + (
        ["-exec", *command, *([] if "{}" in command else ["{}"]), ";"] if command else []
    )


class _Search:
    def __init__(self, call: Call, starts: list[str], words: list[str]) -> None:
        self.call, self.starts, self.words = call, starts, words
        self.actions: dict[tuple[str, ...], None] = {}

    def reached(self) -> dict[tuple[str, ...], list[str]]:
        """For each action, the guarded files and their folders that it is applied to."""
        from donegate.guard import sweep

        self._evaluate(UNKNOWN)  # to list the actions
        prints = not any(action[0] in (*_RUNNING, *_PRINTING, "-delete") for action in self.actions)
        numbers = {each[0]: int(each[-1]) for each in self.actions if _is_number(each[-1])}
        found: dict[tuple[str, ...], dict[str, None]] = {}
        for start in self.starts:
            for name in ["", *sweep.guarded_in(self.call.path(start), self.call.policy)]:
                parts = name.split("/") if name else []
                for level in range(
                    numbers.get("-mindepth", 0), min(len(parts), numbers.get("-maxdepth", 99)) + 1
                ):
                    path = os.path.join(start, *parts[:level])
                    is_true, done = self._evaluate(path)
                    for action in [*done, *([("-print",)] if prints and is_true else [])]:
                        key = ("-print",) if action[0] in _PRINTING else action
                        found.setdefault(key, {})[path] = None
                    if ("-prune",) in done:
                        break
        if not any(self.call.policy.aims_at_secrets(each) for each in self.words):
            self.call.shell.swept.update(path for paths in found.values() for path in paths)
        return {action: list(paths) for action, paths in found.items()}

    def _evaluate(self, path: str) -> tuple[bool, list[tuple[str, ...]]]:
        """Whether the expression holds for `path`, and the actions that it comes to."""
        self.call.policy.spend()
        done = []
        # For each open bracket: an earlier alternative held, this one holds so far, it is negated.
        groups = [[False, True, False]]
        negated = False
        words = iter(self.words)
        for word in words:
            live = all(holds and not settled for settled, holds, _ in groups)
            if word in ("!", "-not"):
                negated = not negated
            elif word in ("-o", "-or"):
                groups[-1][:2] = groups[-1][0] or groups[-1][1], True
            elif word == "(":
                groups.append([False, True, negated])
                negated = False
            elif word == ")" and len(groups) > 1:
                settled, holds, was_negated = groups.pop()
                groups[-1][1] &= (settled or holds) != was_negated
            elif word not in ("-a", "-and"):
                action = [word]
                if word in _RUNNING:
                    while (part := next(words, ";")) not in (";", "+"):
                        action.append(part)
                elif word not in _WITHOUT_VALUE:
                    action.append(next(words, ""))
                self.actions[tuple(action)] = None
                if live:
                    done.append(tuple(action))
                result = self._holds(path, *action[:2])
                groups[-1][1] &= result is None or result != negated
                negated = False
        return groups[0][0] or groups[0][1], done

    def _holds(self, path: str, test: str, value: str = "") -> bool | None:
        """None where it is not worked out."""
        from donegate.globs import name_matches

        if test.startswith("-i"):
            path, value, test = path.lower(), value.lower(), "-" + test[2:]
        if test in ("-name", "-path", "-wholename"):
            return name_matches(value, os.path.basename(path) if test == "-name" else path)
        if test == "-type":
            return ("d" if os.path.isdir(self.call.path(path)) else "f") in value
        if test == "-regex":
            from donegate.guard.matching import Matcher

            # The dialects differ in their brackets, so either reading counts.
            readings = (Options(["-x", *dialect]) for dialect in ([], ["-E"]))
            return any(Matcher("grep", each, [value]).printed([path]) for each in readings)
        if test in ("-size", *_SECONDS) and os.path.isfile(self.call.path(path)):
            return _compares(os.stat(self.call.path(path)), test, value)
        return False if test in ("-false", "-empty") else None


def _compares(status: os.stat_result, test: str, value: str) -> bool | None:
    """Only `+N`, which is how old or large files are cleared away."""
    number = value[1:].rstrip("".join(_BYTES))
    if value[:1] != "+" or not _is_number(number):
        return None
    if test == "-size":
        return status.st_size > int(number) * _BYTES.get(value[-1], 512)
    return time.time() - status.st_mtime > int(number) * _SECONDS[test]


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 20
