"""A request's verdict as Markdown, for a pull request or a CI summary."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

from donegate.flags import Flag
from donegate.ledger.entry import CheckResult, Request, RequirementResult, Verdict
from donegate.report import wording

# In characters. Three tables and the outputs stay under the 65,536 of a comment on GitHub.
_TABLE_LIMIT = 16_000
_OUTPUT_LIMIT, _OUTPUTS = 3000, 4
_CELL_LIMIT = 400
_CHECK_STATES = {
    "old": "failed as it did before the change",
    "broken": "could not start",
    "pending": "still running",
    "waiting": "not run",
}


def receipt(request: Request, verdict: Verdict) -> str:
    """Of the prompt it shows only the requirements on which a claim was made or owed."""
    requirements = [item for item in verdict.requirements if item.state != "unclaimed"]
    places = [("Branch", request.branch), ("Snapshot", verdict.snapshot[:12])]
    failed: list[tuple[str, str]] = [
        *((check.name, check.output) for check in verdict.checks if not check.passed),
        *((item.id, item.output) for item in requirements if item.state != "proved"),
    ]
    outputs = [
        f"Output of {_code(name)}:\n\n{_fence(text)}" for name, text in failed if text.strip()
    ]
    blocks = [
        f"### donegate: {verdict.outcome}",
        _code(verdict.summary),
        _table(("Check", "Command", "Result"), map(_check, verdict.checks)),
        _table(("Requirement", "Done", "Proof", "Result"), map(_requirement, requirements)),
        _table(("Flag", "Where", "Seen", "Judgment"), map(_flag, verdict.flags)),
        *outputs[:_OUTPUTS],
        " · ".join(f"{label} {_code(value)}" for label, value in places if value),
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _check(check: CheckResult) -> Sequence[str]:
    result = _CHECK_STATES.get(check.state, check.state)
    if check.state in ("passed", "failed"):
        result += f" ({wording.cost(check)})"
    if check.flaky:
        result += ", flaky"
    return _code(check.name), _code(check.command), f"{result} {_code(check.note)}"


def _requirement(item: RequirementResult) -> Sequence[str]:
    proof = _code(item.proof) + "".join(f" expecting {_code(word)}" for word in item.expect)
    result = item.state.replace("_", " ")
    if item.state == "proved" and item.passed_before is not None:
        result += f" ({'also passed' if item.passed_before else 'failed'} before the change)"
    return f"{item.id} {_code(item.text)}", _code(item.did), proof, f"{result} {_code(item.note)}"


def _flag(flag: Flag) -> Sequence[str]:
    place = wording.place(flag.path, flag.line)
    judgment = "none" if flag.judgment is None else _code(flag.judgment)
    return f"{flag.id} {_code(flag.kind)}", _code(place), _code(flag.message), judgment


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [_line(row) for row in rows]
    fitting = sum(size <= _TABLE_LIMIT for size in accumulate(map(len, lines)))
    if fitting < len(lines):
        lines[fitting:] = [
            f"\n… and {len(lines) - fitting} more; `donegate status` lists them all."
        ]
    return "\n".join([_line(head), _line(["---"] * len(head)), *lines]) if lines else ""


def _line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.strip().replace("|", "\\|") for cell in cells) + " |"


def _code(text: str) -> str:
    """Only a code span also stops what a forge adds to Markdown: @mentions, #1, bare links."""
    text = " ".join(text.split())
    if len(text) > _CELL_LIMIT:
        text = text[:_CELL_LIMIT] + "…"
    ticks = _more_backticks(text)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def _fence(text: str) -> str:
    text = text.strip("\n")[:_OUTPUT_LIMIT]
    ticks = _more_backticks(text + " ``")
    return f"{ticks}text\n{text}\n{ticks}"


def _more_backticks(text: str) -> str:
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
