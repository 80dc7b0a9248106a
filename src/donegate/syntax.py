"""Syntax trees of source files. A grammar is loaded when it is first needed."""

from __future__ import annotations

import importlib
import os
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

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
            load = getattr(_binding("tree_sitter_typescript"), f"language_{language}")
        else:
            load = _binding(f"tree_sitter_{language}").language
        _grammars[language] = Language(load())
    return _grammars[language]


def _binding(package: str) -> ModuleType:
    """A grammar's compiled part alone. Its package would take 12 ms to import a resource reader."""
    outer = PathFinder.find_spec(package)
    inner = outer and PathFinder.find_spec(f"{package}._binding", outer.submodule_search_locations)
    if not (inner and inner.loader and (module := inner.loader.create_module(inner))):
        return importlib.import_module(package)
    inner.loader.exec_module(module)
    return module


def parse(path: str, text: str) -> Tree | None:
    """None for a file in no language that we know. Offsets count UTF-8 bytes."""
    language = language_of(path)
    if language is None:
        return None
    from tree_sitter import Parser

    return Parser(grammar(language)).parse(text.encode(errors="replace"))
