"""What a diff changed, and a place that may still depend on it."""

from __future__ import annotations

from dataclasses import dataclass, field

from donegate.impact.mentions import Mention

# The kinds of subject. Each reads as a noun in a message.
NAME, MEMBER, LOCAL = "name", "member", "local name"
FILE = "file"
ENV, OPTION, ROUTE, COLUMN = "environment variable", "flag", "route", "table or column"
TARGET, KEY, VALUE = "target", "key", "value"
WORD = "word"  # replaced in code where no definition of it was seen
CODE_KINDS = (NAME, MEMBER, LOCAL, WORD)


@dataclass(frozen=True)
class Signature:
    text: str  # the parameters and the result, without layout
    names: tuple[str, ...]  # less the receiver
    required: tuple[str, ...]
    positional: int | None  # how many it takes at most; None for any number
    any_keyword: bool


@dataclass(eq=False, slots=True)
class Subject:
    """Something that the diff removed, renamed, or gave another signature."""

    name: str
    kind: str
    path: str
    line: int = 0
    successor: str = ""
    owner: str = ""  # a member's class, a column's table
    inherits: bool = False
    signatures: tuple[Signature, Signature] | None = None
    replaced: list[Mention] = field(default_factory=list)  # where the diff took it out

    def describe(self) -> str:
        noun = "" if self.kind in CODE_KINDS else f"the {self.kind} "
        name = f"{self.owner}.{self.name}" if self.owner else self.name
        if self.kind == FILE:
            fate = f"moved to {self.successor}" if self.successor else "deleted"
            return f"{self.path} was {fate}"
        if self.signatures:
            old, new = (signature.text for signature in self.signatures)
            return f"`{name}` in {self.path} changed from {old} to {new}"
        if self.successor:
            return f"{noun}`{name}` became `{self.successor}` in {self.path}"
        return f"{noun}`{name}` was removed from {self.path}"


@dataclass(frozen=True, slots=True)
class Verdict:
    score: float  # for ranking: from 0, unrelated, to 1
    broken: bool = False  # shown well enough to raise a flag
    detail: str = ""


UNRELATED = Verdict(0)


@dataclass(frozen=True, slots=True)
class Place:
    subject: Subject
    mention: Mention
    verdict: Verdict
