"""A place where a name stands in a file, and what it does there."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

# What a mention in source can be.
DEFINITION = "definition"  # of a function, class, type or variable that other files can reach
MEMBER = "member"  # the definition of a method, field or variant
LOCAL = "local"  # a parameter, or a definition inside a function
IMPORT = "import"  # a name that is taken from `module`
MODULE = "module"  # a part of an import's path
KEY = "key"  # of an object or struct literal, or a keyword argument
UNPACKED = "unpacked"  # read as a key and bound as a local at once: `const { name } = ...`
ATTRIBUTE = "attribute"  # after a dot or `::`
USE = "use"
STRING = "string"
BINDING = (DEFINITION, MEMBER, LOCAL, IMPORT, MODULE, UNPACKED)
# In any file.
COMMENT = "comment"  # also a docstring, prose, and the visible text of a page
TEXT = "text"  # whatever a program reads in a file that has no grammar here

_QUALIFIER = re.compile(r"(?:([\w$]+)[!?]?|[^.\s]|^\s*)(?:\.|::)$")
_CHAIN = re.compile(r"((?:\w+(?:\.|::))*\w+)(?:\.|::)$")


@dataclass(frozen=True, slots=True)
class Arguments:
    positional: int
    keywords: tuple[str, ...]
    spread: bool


@dataclass(slots=True)
class Mention:
    path: str
    line: int
    before: str  # the rest of its line, on either side
    name: str
    after: str
    role: str = TEXT
    owner: str = ""  # the class or type that it stands in
    inherits: bool = False  # the owner extends or implements something
    scope: int = 0  # the line of the outermost function that it stands in
    module: str = ""
    string: str = ""  # the whole literal that it stands in
    callee: str = ""  # what a literal is passed to, or what a key helps to build
    arguments: Arguments | None = None  # where it is called

    @property
    def text(self) -> str:
        return self.before + self.name + self.after

    @property
    def qualifier(self) -> str | None:
        """`a` in `a.name` and `a::name`, empty in `f().name`, None for a bare name."""
        found = _QUALIFIER.search(self.before[-80:])
        return found and (found[1] or "")

    @property
    def chain(self) -> str:
        """`a.b` in `a.b.name`."""
        found = self.before.endswith((".", "::")) and _CHAIN.search(self.before[-200:])
        return found[1] if found else ""


@lru_cache
def is_distinctive(name: str) -> bool:
    """Is it made of several words, and so unlikely to mean something else by chance?"""
    return len(name) >= 6 and len(parts(name)) > 1


def parts(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
