"""A verdict as GitHub Actions shows it: annotations, the job's summary, and a step output."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from donegate.ledger.entry import Request, Verdict
from donegate.report import markdown

_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def publish(request: Request, verdict: Verdict, log: Callable[[str], None]) -> None:
    for annotation in _annotations(request, verdict):
        log(annotation)
    checks_passed = bool(verdict.checks) and all(check.passed for check in verdict.checks)
    only_flags = verdict.outcome == "unverified" and checks_passed and bool(verdict.flags)
    _append("GITHUB_STEP_SUMMARY", markdown.receipt(request, verdict))
    _append("GITHUB_OUTPUT", f"outcome={verdict.outcome}\nonly-flags={str(only_flags).lower()}")


def _append(variable: str, text: str) -> None:
    if file := os.environ.get(variable):
        with open(file, "a", encoding="utf-8", errors="replace") as stream:
            stream.write(f"{text}\n")


def _annotations(request: Request, verdict: Verdict) -> Iterator[str]:
    if verdict.outcome == "broken":
        yield _command("error", verdict.summary, title="donegate is broken")
    for check in verdict.checks:
        if check.state in ("failed", "old"):
            path = next(iter(check.failures or check.old_failures), "").partition("::")[0]
            exists = os.path.isfile(os.path.join(request.checkout, path))
            title = (
                f"{check.name} {'failed' if check.state == 'failed' else 'fails on the base too'}"
            )
            yield _command(
                "error", check.output or check.note, title=title, file=path if exists else ""
            )
    for flag in verdict.flags:
        yield _command(
            "warning", flag.message, title=f"{flag.id} {flag.kind}", file=flag.path, line=flag.line
        )


def _command(level: str, message: str, **properties: str | int) -> str:
    given = (
        f"{name}={str(value).translate(_PROPERTY)}" for name, value in properties.items() if value
    )
    return f"::{level} {','.join(given)}::{message.translate(_MESSAGE)}"
