"""Our own handlers in a client's settings, as the running hook reads them."""

from __future__ import annotations

from donegate import fastjson, state
from donegate.clients import table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def read(file: str) -> dict[str, Any]:
    """A file that the client cannot read wires nothing."""
    try:
        settings = fastjson.loads(state.read(file).decode("utf-8-sig") or "{}")
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}


def our_handlers(settings: dict[str, Any], event: str) -> list[dict[str, Any]]:
    groups = _tables(table(settings, "hooks").get(event))
    handlers = [handler for group in groups for handler in _tables(group.get("hooks"))]
    return [each for each in handlers if "donegate" in text(each, "command") and "if" not in each]


def shortest_timeout(files: Iterable[str], event: str, default: float) -> float | None:
    """In the client's unit. None where no handler of ours is found."""
    handlers = [handler for file in files for handler in our_handlers(read(file), event)]
    timeouts = (handler.get("timeout", default) for handler in handlers)
    return min((each for each in timeouts if isinstance(each, int | float)), default=None)


def any_starts_us(files: Iterable[str]) -> bool:
    """Whatever their format. It errs towards yes, which only asks for `donegate trust`."""
    lines = (line for file in files for line in state.read(file).splitlines())
    return any(b" hook" in line.partition(b"donegate")[2] for line in lines)


def _tables(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
