"""Records back from their JSON, with every field checked against its annotation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from donegate.flags import Flag
from donegate.record import Record

R = TypeVar("R", bound=Record)
_Reader = Callable[[Any], Any]


def decode(kind: type[R], value: object) -> R:
    """Raises ValueError. Unknown fields are dropped, and absent ones take their defaults."""
    readers, required = _fields(kind)  # type: ignore[arg-type]  # mypy takes it for unhashable
    if not isinstance(value, dict) or not required <= value.keys():
        raise ValueError(f"not a whole {kind.__name__}")
    return kind(**{name: readers[name](item) for name, item in value.items() if name in readers})


def storable(text: str) -> str:
    """File names may hold bytes that are not UTF-8, and PostgreSQL takes no NUL."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


@cache
def _fields(kind: type[Record]) -> tuple[dict[str, _Reader], set[str]]:
    late_imports = {"Sequence": Sequence, "Flag": Flag, "ClassVar": Sequence}
    hints = get_type_hints(kind, localns=late_imports)
    readers = {name: _reader(hints[name]) for name in kind.fields}
    return readers, {name for name in kind.fields if not hasattr(kind, name)}


def _reader(hint: Any) -> _Reader:
    if get_origin(hint) is UnionType:
        present = _reader(get_args(hint)[0])
        return lambda value: None if value is None else present(value)
    if get_origin(hint) is Sequence:
        item = _reader(get_args(hint)[0])
        return lambda value: tuple(map(item, _checked(value, list)))
    if issubclass(hint, Record):
        return lambda value: decode(hint, value)
    if hint in (int, float):
        return _number
    return lambda value: _checked(value, hint)


def _checked(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"expected {kind.__name__}, found {type(value).__name__}")
    return value


def _number(value: Any) -> Any:
    if not isinstance(value, int | float) or not abs(value) < 2**63:
        raise ValueError("expected a number")
    return value
