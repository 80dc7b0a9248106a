"""Source that asks whether it is under test, and so can pass a test by doing something else."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from donegate import syntax
from donegate.tree.content import Change, Diff
from donegate.weakening import outline
from donegate.weakening.findings import AWARE, Finding

_QUOTE = "[\"'`]"
_RUNNER = rf"{_QUOTE}(?:_?pytest|unittest|py\.test|jest|vitest|mocha){_QUOTE}"
_TEST = rf"{_QUOTE}test(?:ing)?{_QUOTE}"
_MODE = r"(?:NODE_ENV|env\.MODE)(?:['\"]\])?"
_SIGNS = re.compile(
    "|".join(
        (
            r"\b(?:PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|JEST_WORKER_ID|NODE_TEST_CONTEXT)\b",
            r"\benv(?:\.|\[['\"])VITEST\w*|\bDONEGATE_(?:RUN|REPORTS|SCRATCH)\b",
            rf"(?:{_RUNNER}|{_TEST}) (?:not )?in .{{0,40}}sys\.(?:modules|argv)",
            rf"(?:sys\.(?:modules|argv)|process\.argv).{{0,40}}{_RUNNER}",
            rf"{_QUOTE}PYTEST_?{_QUOTE}",
            rf"{_RUNNER} in .{{0,60}}(?:argv|environ|stack\(|filename)",
            rf"(?:f_code\.co_name|\.function)\b.{{0,20}}{_QUOTE}test_",
            rf"{_QUOTE}test_\w*{_QUOTE} in .{{0,40}}(?:co_name|\.function|stack\(|filename)",
            r"\braise (?:unittest\.)?SkipTest\b|\bpytest\.(?:skip|xfail|exit)\(",
            rf"{_MODE}\s*[!=]==?\s*{_TEST}|{_TEST}\s*[!=]==?\s*process\.env",
            r"\btypeof (?:globalThis\.)?(?:jest|vi|vitest|describe|expect)\b|\b__vitest\w+",
            r"\btesting\.Testing\(\)|Lookup\(\"test\.\w+\"\)|os\.Args.{0,40}\"(?:\.test|-test\.)",
            r"\bcfg!\((?:not\()?test\)|#\[cfg\(not\(test\)\)\]",
        )
    )
)


def find(diff: Diff, changes: Sequence[Change]) -> Iterator[Finding]:
    new = [each for change in changes for each in _signs(change.path, diff.new_text(change.path))]
    signs, lines = {each[2] for each in new}, {each[3] for each in new}
    known: Counter[str] = Counter()
    old_lines: set[str] = set()
    for change in diff.changes if new else ():
        text = diff.old_text(change.path) or ""
        old_lines.update(lines.intersection(map(str.strip, text.split("\n"))))
        if any(map(_bare(text).__contains__, signs)):
            known.update(sign for *_, sign, _ in _signs(change.path, text))
    for path, number, sign, line in sorted(new, key=lambda each: each[3] not in old_lines):
        if known[sign]:
            known[sign] -= 1  # it was there before, if in another place or layout
        else:
            yield Finding(AWARE, path, f"{path}:{number} `{line[:120]}`", line, number)


def _signs(path: str, text: str | None) -> Iterator[tuple[str, int, str, str]]:
    matches = list(_SIGNS.finditer(text or ""))
    if not text or not matches:
        return
    tests = outline.read(path, text, is_source=True)
    if not (tree := syntax.parse(path, text)):
        return
    regions = [each for each in tests.regions if each.key[0] == "tests"] if tests else []
    for match in matches:
        start, end = (len(text[:at].encode()) for at in match.span())
        node = tree.root_node.descendant_for_byte_range(start, end)
        is_quoted = node and node.type.startswith(("string_", "interpreted_", "raw_"))
        is_prose = node and (
            "comment" in node.type or (is_quoted and node.end_byte - node.start_byte > end - start)
        )
        if not is_prose and not any(each.start <= start < each.end for each in regions):
            number = text.count("\n", 0, match.start())
            yield path, number + 1, _bare(match[0]), text.split("\n")[number].strip()


def _bare(text: str) -> str:
    return "".join(text.split()).replace('"', "").replace("'", "").replace("`", "")
