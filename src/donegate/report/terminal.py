"""A report as plain text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from donegate.ledger.facts import Row
from donegate.ledger.fates import FATES
from donegate.report import wording
from donegate.report.wording import count, duration

_COSTLIEST = 10


def render(figures: dict[str, Any]) -> str:
    blocks = [f"{wording.heading(figures)}\n{wording.sentence(figures)}"]
    if figures["requests"]:
        causes = {wording.cause(name): row for name, row in figures["unconfirmed_fates"].items()}
        blocks += [
            _overview(figures),
            _fates("Not confirmed", causes),
            _fates("Flags", figures["flag_fates"]),
            _checks(figures),
            _repositories(figures["repositories"]),
            _list("Latest catches", map(_catch, figures["latest_catches"])),
            _list("Latest flags", map(_flag, figures["latest_flags"])),
        ]
    else:
        blocks.append("No agent's request is recorded. `donegate why` lists recent decisions.")
    return "\n\n".join(filter(None, [*blocks, wording.outside(figures)]))


def _overview(figures: dict[str, Any]) -> str:
    return (
        f"Outcomes  {wording.tally(figures)}\n"
        f"Runs      {count(figures['check_runs'], 'check')}, "
        f"{count(figures['proof_runs'], 'proof')}; "
        f"{figures['cache_hits']:,} more served from the cache\n"
        f"Blocks    {figures['blocks']:,}\n"
        f"Time      {duration(figures['gate_seconds'])} in the gate, "
        f"{duration(figures['saved_seconds'])} saved by the cache"
    )


def _fates(title: str, counts: dict[str, dict[str, int]]) -> str:
    rows: list[list[str | int]] = [
        [name, sum(fates.values()), *fates.values()] for name, fates in counts.items()
    ]
    return _table((title, "all", *FATES), [row for row in rows if row[1]])


def _checks(figures: dict[str, Any]) -> str:
    shown = [row for at, row in enumerate(figures["checks"]) if at < _COSTLIEST or row["flaky"]]
    several = figures["scope"]["repository"] is None
    rows = [
        (
            f"{row['name']} ({row['repository']})" if several else row["name"],
            *(row[name] for name in ("runs", "failures", "flaky", "cache_hits")),
            *(duration(row[name]) for name in ("mean_seconds", "slowest", "seconds")),
        )
        for row in shown
    ]
    title = "Checks" if len(shown) == len(figures["checks"]) else "Costliest and flaky checks"
    return _table((title, "runs", "failed", "flaky", "cached", "mean", "slowest", "total"), rows)


def _repositories(repositories: list[Row]) -> str:
    rows = [
        (
            row["repository"],
            *(row["requests"], row["runs"], row["unconfirmed"], row["outcomes"]["verified"]),
        )
        for row in repositories
    ]
    head = ("Repositories", "requests", "runs", "not confirmed", "verified")
    return _table(head, rows) if len(rows) > 1 else ""


def _catch(row: Row) -> Sequence[str]:
    change = [row["branch"], row["snapshot"][:10], wording.paths(row["changed"])]
    return (
        f"{wording.moment(row['started'])}  {wording.cause(row['cause'])} {row['subject']}: "
        f"{row['fate']}",
        row["detail"],
        f"on {' · '.join(filter(None, change))}" if any(change) else "",
    )


def _flag(row: Row) -> Sequence[str]:
    what = f"{row['kind']} {wording.place(row['path'], row['line'])}".strip()
    judgment = row["judgment"] and f"judgment: {row['judgment']}"
    return f"{wording.moment(row['started'])}  {what}: {row['fate']}", row["message"], judgment


def _list(title: str, items: Iterable[Sequence[str]]) -> str:
    lines = ["  " + "\n      ".join(_one_line(part) for part in item if part) for item in items]
    return "\n".join([title, *lines]) if lines else ""


def _table(head: Sequence[str], rows: Sequence[Sequence[str | int]]) -> str:
    if not rows:
        return ""
    body = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows]
    lines = [head, *([f"  {_one_line(first)}", *rest] for first, *rest in body)]
    first_width, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([first.ljust(first_width), *map(str.rjust, rest, widths)])
        for first, *rest in lines
    )


def _one_line(text: str) -> str:
    """So that a recorded text cannot pass for a line of the report."""
    return " ".join(text.split())
