"""New suppressions, shown to hide something by running the check without them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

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
    re.compile(rf"(?:#|//|/\*+|<!--) ?\s*({directive})\b[^#\r\n]*"): set(tools.split())
    for directive, tools in _DIRECTIVES.items()
}
_PATTERNS[re.compile(r"(#!?\[(?:allow|expect)\([^\]]*\])")] = {"clippy", "Dwarnings", "warnings"}
_PATTERNS[re.compile(r"(#!?\[rustfmt::skip\])")] = {"rustfmt", "fmt"}
_SAME_LINE = 0.6


@dataclass(frozen=True)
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
    paths = [change.path for change in diff.changes] if new else []
    fresh = _less_old(new, [each for path in paths for each in _read(path, diff.old_text(path))])
    for check in trials.checks if fresh else ():
        if seen := [each for each in fresh if _may_see(trials, check, each)]:
            yield from _hidden(trials, check, seen)


def _read(path: str, text: str | None) -> list[_Suppression]:
    if not text:
        return []
    matches = [(m, tools) for pattern, tools in _PATTERNS.items() for m in pattern.finditer(text)]
    tree = syntax.parse(path, text) if matches else None
    lines, found = text.split("\n"), []
    for match, tools in matches:
        if match[1] == "@ts-expect-error" and is_test_side(path):
            continue  # there it is an assertion
        if tree:
            at = len(text[: match.start()].encode())
            node = tree.root_node.named_descendant_for_byte_range(at, at + 1)
            if node and ("attribute" if match[1][0] == "#" else "comment") not in node.type:
                continue  # in a string, or only spoken of
        number = text.count("\n", 0, match.start())
        before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()].strip()
        code = before or "".join(lines[number + 1 : number + 2]).strip()
        said = " ".join(match[0].split())
        found.append(_Suppression(path, number + 1, match.span(1), said, code, frozenset(tools)))
    return found


def _less_old(new: list[_Suppression], old: list[_Suppression]) -> list[_Suppression]:
    """One that stays on its line is not new, though the line was moved or edited."""
    spare = defaultdict(list)
    for each in old:
        spare[each.text].append(each.code)
    for is_twin in (str.__eq__, _is_alike):
        rest = []
        for each in new:
            twin = next((code for code in spare[each.text] if is_twin(code, each.code)), None)
            if twin is None:
                rest.append(each)
            else:
                spare[each.text].remove(twin)
        new = rest
    return new


def _is_alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, one[:200], other[:200]).ratio() >= _SAME_LINE


def _may_see(trials: Trials, check: Check, suppression: _Suppression) -> bool:
    """A check in which we know no tool at all may run any."""
    is_known = trials.now(check).runners or trials.runs_one_of(check, LINTERS | TEST_RUNNERS)
    return not is_known or trials.runs_one_of(check, suppression.tools)


def _hidden(trials: Trials, check: Check, seen: list[_Suppression]) -> Iterator[Finding]:
    texts = {each.path: trials.diff.new_text(each.path) or "" for each in seen}
    for each in seen:
        start, end = each.word
        text = texts[each.path]
        word = text[start:end]
        # Of the same length, so that no line moves or changes its width.
        spoilt = f"/*{word[2:-2]}*/" if word.startswith("#") else f"x{word[1:]}"
        texts[each.path] = text[:start] + spoilt + text[end:]
    run = trials.run(trials.tree((), texts), check)
    if not run.trusted:
        obeyed = (each for each in seen if trials.runs_one_of(check, each.tools))
        yield from (_finding(each, "", run.why_not) for each in obeyed)
        return
    known = set(trials.now(check).failures)
    shown = [case for case in run.results.findings if case.id not in known and case.path in texts]
    by_cause = defaultdict(list)
    for case in shown:
        by_cause[_cause(case, seen)].append(findings.said(case))
    for each, messages in by_cause.items():
        yield _finding(each, f" hides {findings.listed(messages)}")
    if not run.passed and not run.results.failed and trials.control(check).passed:
        yield from (_finding(each, f" keeps `{check.name}` from failing") for each in seen)


def _cause(case: Case, seen: Sequence[_Suppression]) -> _Suppression:
    """The nearest one above it, else the nearest one below."""
    near = [each for each in seen if each.path == case.path]
    return min(near, key=lambda each: (each.line > case.line, abs(case.line - each.line)))


def _finding(each: _Suppression, what: str, doubt: str = "") -> Finding:
    text = f"{each.path}:{each.line} `{each.text[:80]}`{what}"
    return Finding(SUPPRESSION, each.path, text, (each.text, each.code), each.line, doubt)
