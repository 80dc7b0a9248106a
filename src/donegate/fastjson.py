"""JSON straight from the standard library's C codec: `import json` would bring in `re`."""

from __future__ import annotations

import _json

from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    """Raises ValueError, with the line and column, for anything but one JSON value."""
    options: Any = _Options
    stripped = text.strip()
    try:
        value, end = _json.make_scanner(options)(stripped, 0)
        if end == len(stripped):
            return value
    except (StopIteration, ValueError, SystemError):
        pass
    import json  # only it can word the error

    return json.loads(text)


def dumps(value: object) -> str:
    """One line of ASCII. Records become objects, and tuples and sets become lists."""
    quote = _json.encode_basestring_ascii
    encoder = _json.make_encoder(None, _plain, quote, None, ":", ",", False, False, True)
    return "".join(encoder(value, 0))


def _plain(value: object) -> object:
    if isinstance(value, Record):
        return value.as_dict()
    if isinstance(value, set | frozenset):
        return sorted(value)
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")
