"""The words and number formats that the terminal and the page share."""

from __future__ import annotations

import time
from typing import Any

from donegate.ledger.entry import CheckResult


def sentence(figures: dict[str, Any]) -> str:
    caught = {name: n for name, n in figures["unconfirmed"].items() if n}
    causes = " / ".join(count(n, cause(name)) for name, n in caught.items())
    return (
        f"{count(figures['requests'], 'request')}, "
        f"{count(figures['runs'], 'run')} of checks and proofs, "
        f"{count(sum(caught.values()), 'claim')} not confirmed{f' ({causes})' if caught else ''}, "
        f"{figures['outcomes']['verified']:,} fully passed"
    )


def heading(figures: dict[str, Any]) -> str:
    scope = figures["scope"]
    bounds = [
        f"{word} {moment(scope[name])}"
        for word, name in (("from", "since"), ("before", "until"))
        if scope[name] is not None
    ]
    return f"{scope['repository'] or 'All repositories'}, {', '.join(bounds) or 'all time'}"


def outside(figures: dict[str, Any]) -> str:
    """Empty where no person and no CI job ran `donegate verify`."""
    own = figures["outside_requests"]
    if not own["requests"]:
        return ""
    calls = count(own["requests"], "call")
    return f"Not counted above: {calls} of `donegate verify` by people or CI ({tally(own)})."


def tally(figures: dict[str, Any]) -> str:
    return ", ".join(f"{n:,} {outcome}" for outcome, n in figures["outcomes"].items() if n)


def cause(name: str) -> str:
    return name.replace("_", " ")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms" if seconds else "0 s"
    if seconds < 90:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def cost(check: CheckResult) -> str:
    spent = "cached" if check.cached else duration(check.seconds)
    return f"{spent}, affected tests only" if check.affected else spent


def moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def paths(changed: list[str], shown: int = 3) -> str:
    return ", ".join(changed[:shown]) + (", …" if len(changed) > shown else "")


def place(path: str, line: int) -> str:
    return f"{path}:{line}" if line else path


def size(number: int) -> str:
    return f"{number / 2**20:,.1f} MB" if number >= 2**20 else f"{-(-number // 2**10)} kB"
