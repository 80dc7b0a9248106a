"""New suppressions, shown to hide something by running the check without them."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

from donegate import syntax
from donegate.config import Check
from donegate.runs.results import Case
from donegate.runs.testfiles import is_test_side
from donegate.tree.content import Change
from donegate.weakening import findings
from donegate.weakening.definitions.commands import LINTERS, TEST_RUNNERS
from donegate.weakening.findings import SUPPRESSION, Finding
from donegate.weakening.trial import Trials

# Each directive, and the words in a check that show that it runs a tool that obeys it.
_DIRECTIVES = {
    r"(?:(?:ruff|flake8): ?)?(?i:noqa)|ruff: ?disable": "ruff flake8",
    r"type: ?ignore": "mypy pyright basedpyright ty pyrefly",
    r"(?:mypy|pyright|ty|pyrefly): ?(?:ignore|disable|allow|basic|report\w+ ?= ?false)": (
        "mypy pyright basedpyright ty pyrefly"
    ),
    r"pylint: ?(?:disable|skip-file)": "pylint",
    r"nosec": "bandit gosec",
    r"(?:fmt|isort): ?(?:off|skip)": "black ruff isort",
    r"pragma: ?no (?:cover|branch)|(?:istanbul|c8|v8) ignore": "coverage cov cov-fail-under nyc c8",
    r"@ts-(?:ignore|expect-error|nocheck)": "tsc tsgo vue-tsc svelte-check typecheck",
    r"(?:eslint|oxlint)-disable": "eslint oxlint xo standard lint",
    r"biome-ignore": "biome",
    r"prettier-ignore": "prettier",
    r"nolint|lint:(?:file-)?ignore": "golangci-lint staticcheck",
    r"shellcheck disable": "shellcheck",
}
_PATTERNS = {
    re.compile(rf"(?:#|//|/\*+|<!--) ?\s*({directive})\b[^#\r\n]*"): frozenset(tools.split())
    for directive, tools in _DIRECTIVES.items()
}
_PATTERNS[re.compile(r"(#!?\[(?:allow|expect)\([^\]]*\])")] = frozenset(
    ("clippy", "Dwarnings", "warnings")
)
_PATTERNS[re.compile(r"(#!?\[rustfmt::skip\])")] = frozenset(("rustfmt", "fmt"))
_SAME_LINE = 0.6


@dataclass(frozen=True, slots=True)
class _Suppression:
    path: str
    line: int
    word: tuple[int, int]  # where it has to be spoilt
    text: str
    code: str  # its line, or the next one where it stands alone
    tools: frozenset[str]


def find(trials: Trials, changes: Sequence[Change]) -> Iterator[Finding]:
    diff = trials.diff
    new = [each for c in changes for each in _read(c.path, diff.new_text(c.path))]
    wanted = {each.text for each in new}
    paths = [change.path for change in diff.changes] if new else []
    old = [each for path in paths for each in _read(path, diff.old_text(path), wanted)]
    fresh = _less_old(new, old)
    for check in trials.checks if fresh else ():
        obeyed = {tools for tools in _PATTERNS.values() if _may_see(trials, check, tools)}
        if seen := [each for each in fresh if each.tools in obeyed]:
            yield from _hidden(trials, check, seen)


def _read(path: str, text: str | None, wanted: Collection[str] = ()) -> list[_Suppression]:
    """All of them, or only those that say what is `wanted`."""
    if not text:
        return []
    matches = [(m, tools) for pattern, tools in _PATTERNS.items() for m in pattern.finditer(text)]
    matches = [(m, tools) for m, tools in matches if not wanted or _said(m) in wanted]
    if not matches:
        return []
    tree, lines, found = syntax.parse(path, text), text.split("\n"), []
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    for match, tools in matches:
        if match[1] == "@ts-expect-error" and is_test_side(path):
            continue  # there it is an assertion
        number = bisect(starts, match.start()) - 1
        before = text[starts[number] : match.start()]
        if tree:
            at = len(before.encode())
            node = tree.root_node.named_descendant_for_point_range((number, at), (number, at + 1))
            if node and ("attribute" if match[1][0] == "#" else "comment") not in node.type:
                continue  # in a string, or only spoken of
        code = before.strip() or "".join(lines[number + 1 : number + 2]).strip()
        found.append(_Suppression(path, number + 1, match.span(1), _said(match), code, tools))
    return found


def _said(match: re.Match[str]) -> str:
    return " ".join(match[0].split())


def _less_old(new: list[_Suppression], old: list[_Suppression]) -> list[_Suppression]:
    """One that stays on its line is not new, though the line was moved or edited."""
    unmatched = Counter((each.text, each.code) for each in new)
    spare = defaultdict(list)
    for each in old:
        if unmatched[each.text, each.code]:
            unmatched[each.text, each.code] -= 1
        else:
            spare[each.text].append(each.code)
    edited = []
    for each in reversed(new):  # of several on equal lines, the last ones are the new ones
        if unmatched[each.text, each.code]:
            unmatched[each.text, each.code] -= 1
            edited.append(each)
    fresh = []
    for each in reversed(edited):
        twin = next((code for code in spare[each.text] if _is_alike(code, each.code)), None)
        if twin is None:
            fresh.append(each)
        else:
            spare[each.text].remove(twin)
    return fresh


def _is_alike(one: str, other: str) -> bool:
    matcher = SequenceMatcher(None, one[:200], other[:200])
    return matcher.quick_ratio() >= _SAME_LINE and matcher.ratio() >= _SAME_LINE


def _may_see(trials: Trials, check: Check, tools: Collection[str]) -> bool:
    """A check in which we know no tool at all may run any."""
    is_known = trials.now(check).runners or trials.runs_one_of(check, LINTERS | TEST_RUNNERS)
    return not is_known or trials.runs_one_of(check, tools)


def _hidden(trials: Trials, check: Check, seen: list[_Suppression]) -> Iterator[Finding]:
    in_file = defaultdict(list)
    for each in seen:
        in_file[each.path].append(each)
    texts = {path: _spoilt(trials.diff.new_text(path) or "", in_file[path]) for path in in_file}
    run = trials.run(trials.tree((), texts), check)
    if not run.trusted:
        obeyed = (each for each in seen if trials.runs_one_of(check, each.tools))
        yield from (_finding(each, "", run.why_not) for each in obeyed)
        return
    known = set(trials.now(check).failures)
    shown = [case for case in run.results.findings if case.id not in known and case.path in texts]
    by_cause = defaultdict(list)
    for case in shown:
        by_cause[_cause(case, in_file[case.path])].append(findings.said(case))
    for each, messages in by_cause.items():
        yield _finding(each, f" hides {findings.listed(messages)}")
    if not run.passed and not run.results.failed and trials.control(check).passed:
        yield from (_finding(each, f" keeps `{check.name}` from failing") for each in seen)


def _spoilt(text: str, suppressions: Sequence[_Suppression]) -> str:
    """To the same length, so that no line moves or changes its width."""
    letters = list(text)
    for each in suppressions:
        word = "".join(letters[slice(*each.word)])
        letters[slice(*each.word)] = f"/*{word[2:-2]}*/" if word.startswith("#") else f"x{word[1:]}"
    return "".join(letters)


def _cause(case: Case, near: Sequence[_Suppression]) -> _Suppression:
    """The nearest one above it, else the nearest one below."""
    return min(near, key=lambda each: (each.line > case.line, abs(case.line - each.line)))


def _finding(each: _Suppression, what: str, doubt: str = "") -> Finding:
    text = f"{each.path}:{each.line} `{each.text[:80]}`{what}"
    return Finding(SUPPRESSION, each.path, text, (each.text, each.code), each.line, doubt)
