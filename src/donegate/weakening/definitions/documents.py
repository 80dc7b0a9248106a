"""Reads a settings file of any format into a flat set of facts."""

from __future__ import annotations

import configparser
import re
import tomllib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from donegate import syntax
from donegate.weakening.outline.units import string_value, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

Keys = tuple[str, ...]
Fact = tuple[Keys, str]  # a list gives one fact for each item

_SWITCHES = dict.fromkeys(("true", "yes", "on"), "true") | dict.fromkeys(("false", "no"), "false")


def facts(path: str, text: str | None) -> set[Fact]:
    """A file that cannot be read has none, so that all its settings count as lost."""
    name = path.rpartition("/")[2]
    try:
        if not text:
            return set()
        if name.endswith((".toml", ".conf")) or path.endswith(".cargo/config"):
            return set(flatten(tomllib.loads(text)))
        if name.endswith((".yml", ".yaml")):
            return set(_yaml(text))
        if name.endswith("ignore"):
            lines = map(str.strip, text.splitlines())
            return {(("ignore",), line) for line in lines if line[:1] not in "#"}
        if syntax.language_of(path):
            return _script(path, text)
        if text.lstrip()[:1] in "{/":  # JSON, maybe with comments
            return _script("settings.js", f"({text}\n)")
        return set(_ini(text))
    except (ValueError, RecursionError, configparser.Error):
        return set()


def flatten(value: object, keys: Keys = ()) -> Iterator[Fact]:
    if isinstance(value, dict):
        # An entry of a list of overrides is known by what it applies to.
        label = next((str(value[key]) for key in ("module", "name") if key in value), None)
        for key, inner in value.items():
            yield from flatten(inner, (*keys, label, key) if label and keys else (*keys, key))
    elif isinstance(value, list):
        for inner in value:
            yield from flatten(inner, keys)
    else:
        yield keys, str(value).lower() if isinstance(value, bool) else str(value)


def _ini(text: str) -> Iterator[Fact]:
    parser = configparser.ConfigParser(
        interpolation=None, strict=False, inline_comment_prefixes="#"
    )
    parser.read_string(text)
    for section in parser.sections():
        for key, value in parser[section].items():
            items = [value] if key == "addopts" else re.split(r"""[,\s"']+""", value)
            for item in filter(None, items):
                yield (section, key), _SWITCHES.get(item.lower(), item)


def _yaml(text: str) -> Iterator[Fact]:
    """Only the nesting of keys, which is all that a comparison needs."""
    around: list[tuple[int, str]] = []
    for line in text.splitlines():
        found = re.fullmatch(r"([\s-]*)(?:([\w.-]+):(?:\s+|$))?(.*?)\s*(?:(?<!\S)#.*)?", line)
        if found and (found[2] or found[3]):
            depth = len(found[1])
            around = [each for each in around if each[0] < depth]
            around += [(depth, found[2])] if found[2] else []
            for item in filter(None, re.split(r"\s*,\s*", found[3].strip("[]"))):
                yield tuple(key for _, key in around), item.strip("'\"")


def _script(path: str, text: str) -> set[Fact]:
    tree = syntax.parse(path, text)
    return set(_properties(tree.root_node, ())) if tree else set()


def _properties(node: Node, keys: Keys) -> Iterator[Fact]:
    if node.type == "pair":
        key, value = (node.children_by_field_name(name)[0] for name in ("key", "value"))
        yield from _properties(value, (*keys, string_value(key)))
    elif node.type in ("string", "template_string", "regex"):
        yield keys, string_value(node)
    elif node.type in ("number", "true", "false", "identifier", "member_expression"):
        yield keys, text_of(node)
    elif node.type != "import_statement":
        for child in node.named_children:
            yield from _properties(child, keys)
