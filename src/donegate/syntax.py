"""Syntax trees of source files. A grammar is loaded when it is first needed."""

from __future__ import annotations

import importlib
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Language, Tree

LANGUAGES = {
    ".py": "python",
    ".pyi": "python",
    ".js": "javascript",
    ".jsx": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "tsx",
    ".go": "go",
    ".rs": "rust",
}
_grammars: dict[str, Language] = {}


def language_of(path: str) -> str | None:
    return LANGUAGES.get(os.path.splitext(path)[1])


def grammar(language: str) -> Language:
    if language not in _grammars:
        from tree_sitter import Language

        if language in ("typescript", "tsx"):
            load = getattr(
                importlib.import_module("tree_sitter_typescript"), f"language_{language}"
            )
        else:
            load = importlib.import_module(f"tree_sitter_{language}").language
        _grammars[language] = Language(load())
    return _grammars[language]


def parse(path: str, text: str) -> Tree | None:
    """None for a file in no language that we know. Offsets count UTF-8 bytes."""
    language = language_of(path)
    if language is None:
        return None
    from tree_sitter import Parser

    return Parser(grammar(language)).parse(text.encode(errors="replace"))
