"""What one run showed, test by test and diagnostic by diagnostic."""

from __future__ import annotations

import sys

from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, Self

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"
MESSAGE_LIMIT = 300


class Case:
    """One test or diagnostic. No Record: a suite may hold 100,000 of them.

    `id` is `scope::name`, where the scope is a file relative to the repository root (for Go the
    package's folder, for Cargo the target's source). `path` is the file that defines the test,
    and like `line` it is empty where the runner does not tell. A diagnostic is always `failed`.
    """

    __slots__ = ("_name", "id", "line", "message", "path", "status")

    def __init__(
        self,
        id: str,
        status: str,
        path: str = "",
        name: str = "",
        message: str = "",
        line: int = 0,
    ) -> None:
        self.id, self.status, self.path = id, sys.intern(status), sys.intern(path)
        self._name, self.message, self.line = name, sys.intern(message[:MESSAGE_LIMIT]), line

    @property
    def name(self) -> str:
        """With its classes or suites and its parameters; empty for a file that did not load."""
        return self._name or self.id.partition("::")[2]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Case) and _pack([self]) == _pack([other])

    def __repr__(self) -> str:
        return f"Case({self.id!r}, {self.status!r}, {self.path!r}, message={self.message!r})"


class Results(Record):
    tests: Sequence[Case] = ()
    findings: Sequence[Case] = ()  # of linters and type checkers; read only from a failed run
    runners: Sequence[str] = ()  # one entry for each start of a test runner
    linters: Sequence[str] = ()  # those whose findings were read
    incomplete: str = ""  # why some tests may not have run, or may be missing here
    unnamed: int = 0  # tests that passed but that the runner only counted (`cargo test -q`)

    @property
    def failed(self) -> list[Case]:
        return [case for case in (*self.tests, *self.findings) if case.status == FAILED]

    @property
    def failures(self) -> list[str]:
        return [case.id for case in self.failed]

    @property
    def ran(self) -> int:
        """How many tests passed or failed."""
        return self.unnamed + sum(case.status != SKIPPED for case in self.tests)

    def only(self, ids: Iterable[str]) -> Results:
        wanted = set(ids)
        return self.replace(
            tests=[case for case in self.tests if case.id in wanted],
            findings=[case for case in self.findings if case.id in wanted],
        )

    def replace(self, **changes: Any) -> Self:
        return type(self)(**{**vars(self), **changes})

    def as_dict(self) -> dict[str, Any]:
        return {**super().as_dict(), "tests": _pack(self.tests), "findings": _pack(self.findings)}

    @classmethod
    def load(cls, saved: dict[str, Any]) -> Results:
        cases = {kind: _unpack(saved.get(kind, ())) for kind in ("tests", "findings")}
        return cls(**{**saved, **cases})


def join(parts: Sequence[Results]) -> Results:
    return Results(
        tests=[case for part in parts for case in part.tests],
        findings=[case for part in parts for case in part.findings],
        runners=[name for part in parts for name in part.runners],
        linters=[name for part in parts for name in part.linters],
        incomplete=next((part.incomplete for part in parts if part.incomplete), ""),
        unnamed=sum(part.unnamed for part in parts),
    )


def number_repeats(cases: Iterable[Case]) -> None:
    """Make ids unique, so that a second copy of an old failure counts as a new one."""
    seen: dict[str, int] = {}
    for case in cases:
        count = seen[case.id] = seen.get(case.id, 0) + 1
        if count > 1:
            case.id += f" #{count}"


def _pack(cases: Iterable[Case]) -> list[list[Any]]:
    """Neighbours mostly differ only in the end of their id and in their line: they share a row."""
    from itertools import groupby

    rows = []
    for shared, group in groupby(cases, _shared):
        members = list(group)
        ends = "\0".join(case.id[len(shared[0]) :].replace("\0", "\\0") for case in members)
        rows.append([*shared, ends, " ".join(str(case.line) for case in members)])
    return rows


def _shared(case: Case) -> tuple[str, ...]:
    return "".join(case.id.rpartition("::")[:2]), case.status, case.path, case._name, case.message


def _unpack(rows: Iterable[list[Any]]) -> list[Case]:
    return [
        Case(start + end, status, path, name, message, int(line))
        for start, status, path, name, message, ends, lines in rows
        for end, line in zip(ends.split("\0"), lines.split(), strict=True)
    ]
