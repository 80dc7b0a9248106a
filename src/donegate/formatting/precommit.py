"""The files that a project's pre-commit config keeps away from a formatter."""

from __future__ import annotations

import os
import re

from donegate import state
from donegate.formatting.choice import PRE_COMMIT

# One scalar setting, with the more deeply indented lines of a block scalar.
_SETTING = re.compile(
    r"^(?P<lead>[ -]*)(?P<key>id|repo|files|exclude):[ ]*"
    r"(?:[|>][+-]?[ ]*\n(?P<block>(?P<indent>[ ]+).*(?:\n(?P=indent).*)*)|(?P<line>.*))",
    re.MULTILINE,
)
_HOOKS = {"ruff": ("ruff-format",), "biome": ("biome-format", "biome-check", "biome-ci")}


def excludes(root: str, path: str, formatter: str) -> bool:
    text = state.read(os.path.join(root, PRE_COMMIT)).decode("utf-8-sig", "replace")
    everywhere: dict[str, str] = {}
    entries: list[dict[str, str]] = [{}]
    for setting in _SETTING.finditer("\n".join(text.splitlines())):
        if "-" in setting["lead"] or setting["key"] in entries[-1]:
            entries.append({})
        (entries[-1] if setting["lead"] else everywhere)[setting["key"]] = _value(setting)
    hooks = [each for each in entries if each.get("id") in _HOOKS.get(formatter, (formatter,))]
    try:
        return bool(hooks) and not any(
            _takes(everywhere, path) and _takes(hook, path) for hook in hooks
        )
    except re.error:
        return False


def _value(setting: re.Match[str]) -> str:
    if setting["block"]:
        return setting["block"].strip()
    line = setting["line"].partition(" #")[0].strip()
    if line.startswith('"'):
        return line[1:-1].replace("\\\\", "\\")
    return line[1:-1] if line.startswith("'") else line


def _takes(settings: dict[str, str], path: str) -> bool:
    return bool(re.search(settings.get("files", ""), path)) and not re.search(
        settings.get("exclude") or "^$", path
    )
