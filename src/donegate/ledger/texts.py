"""Entries with less text: shortened by retention, or stripped before they leave the machine."""

from __future__ import annotations

from donegate.flags import Flag
from donegate.ledger.entry import Catch, CheckResult, Entry, Request, RequirementResult, Verdict
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHORT = 300  # characters
_PRUNED = "… (pruned)"

# A field is shared only if it is named here, so one that is added later stays at home.
_FIGURES: dict[type[Record], str] = {
    Entry: "id time request event decision agent seconds verdict final sequence catches",
    Request: "id started branch session client",
    Verdict: "outcome checks requirements flags snapshot changed",
    CheckResult: "name state passed cached seconds flaky affected",
    RequirementResult: "id state passed_before ran seconds",
    Flag: "kind fingerprint path line id",
    Catch: "cause subject",
}
_TEXTS: dict[type[Record], str] = {
    Entry: "reason",
    Request: "prompt",
    Verdict: "summary",
    CheckResult: "command failures old_failures note output",
    RequirementResult: "text did proof expect note output",
    Flag: "message judgment",
    Catch: "detail",
}


def long_text(entry: Entry) -> int:
    """About how many characters `shortened` would take out."""
    texts = [entry.request.prompt, entry.reason]
    if verdict := entry.verdict:
        texts += [check.output for check in verdict.checks]
        texts += [text for item in verdict.requirements for text in (item.text, item.output)]
    return sum(len(text) - len(_cut(text)) for text in texts)


def shortened(entry: Entry) -> Entry:
    verdict = entry.verdict and entry.verdict.replace(
        checks=[check.replace(output=_cut(check.output)) for check in entry.verdict.checks],
        requirements=[
            item.replace(text=_cut(item.text), output=_cut(item.output))
            for item in entry.verdict.requirements
        ],
    )
    request = entry.request.replace(prompt=_cut(entry.request.prompt))
    return entry.replace(request=request, reason=_cut(entry.reason), verdict=verdict)


def _cut(text: str) -> str:
    return text if len(text) <= SHORT + len(_PRUNED) else text[:SHORT] + _PRUNED


def for_team(entry: Entry, repository: str, with_text: bool) -> Entry:
    """The places of checkouts, logs and crops are never shared: they mean nothing elsewhere."""
    shared: Entry = _shared(entry, with_text)
    return shared.replace(request=shared.request.replace(repository=repository))


def _shared(value: Any, with_text: bool) -> Any:
    if isinstance(value, tuple | list):
        return tuple(_shared(item, with_text) for item in value)
    if not isinstance(value, Record):
        return value
    kind = type(value)
    names = _FIGURES[kind].split() + (_TEXTS[kind].split() if with_text else [])
    blanks = {name: "" for name in kind.fields if not hasattr(kind, name)}
    if isinstance(value, Flag) and value.judgment is not None:
        blanks["judgment"] = ""  # that it was judged is a figure
    return kind(**blanks | {name: _shared(getattr(value, name), with_text) for name in names})
