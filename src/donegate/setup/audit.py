"""What a repository would run. Nothing is started here, not even git, whose config can run code."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from donegate import config, protected
from donegate.clients import jsontext
from donegate.clients.claude import inventory
from donegate.clients.findings import Runnable
from donegate.config.source import SCRIPT
from donegate.errors import GateError
from donegate.tree import location

SWITCHES = inventory.SWITCHES

_RUNNING_KEYS = {
    "check": "run",
    "app": "start",
    "format": "run",
    "lint": "run",
    "context": "commands",
    "alerts": "command",
    "visual": "chromium",
    "rule": "with",
}
_GIT_SETTING = re.compile(
    r"^(?:\s*\[[^\]\n]*\])?[ \t]*((?:fsmonitor|hookspath|sshcommand|pager|editor|askpass|helper|"
    r"clean|smudge|process|textconv|external|command|program|path)\s*=(?!\s*(?:true|false)\b).*)",
    re.IGNORECASE | re.MULTILINE,
)


def collect(folder: Path) -> list[Runnable]:
    top = Path(location.find_root(str(folder)) or folder)
    return [*inventory.collect(folder, top), *_own_commands(folder, top), *_git_commands(top)]


def _own_commands(folder: Path, top: Path) -> Iterator[Runnable]:
    for each in (folder, *folder.parents):
        if each.is_relative_to(top) and (script := each / SCRIPT).is_file():
            inside = script.resolve().is_relative_to(top)  # a link could show one of your secrets
            text = protected.read_text(str(script)) if inside else f"-> {script.resolve()}"
            shown = f"{SCRIPT}\n{text}".strip()
            yield Runnable("donegate", shown.replace("\r\n", "\n"), "at each stop", str(script))
    file = top / config.FILE_NAME
    try:  # not through the validating reader: a file with one wrong key still shows its commands
        text = jsontext.read_text(file).removeprefix("\ufeff")
        tables = tomllib.loads(text)
    except (GateError, OSError, ValueError, RecursionError) as error:
        yield Runnable.unreadable(file, error)
        return
    for name, key in _RUNNING_KEYS.items():
        for entry in _several(tables.get(name)):
            if isinstance(entry, dict):
                for command in map(str, _several(entry.get(key))):
                    start = max(text.find(re.split(r"[\"\\\n]", command)[0]), 0)
                    when = f"{name} {entry.get('name', '')}".strip()
                    yield Runnable(
                        "donegate", command, when, str(file), text.count("\n", 0, start) + 1
                    )


def _several(value: object) -> list[object]:
    return value if isinstance(value, list) else [value] if value else []


def _git_commands(top: Path) -> Iterator[Runnable]:
    """A clone brings none of these along, but an archive or a shared folder does."""
    if not (top / ".git").exists():
        return
    folder = Path(location.common_folder(str(top)))
    text = protected.read_text(str(folder / "config"))
    for setting in _GIT_SETTING.finditer(text):
        line = text.count("\n", 0, setting.start(1)) + 1
        yield Runnable("git", setting[1].strip(), "when git runs", str(folder / "config"), line)
    for hook in sorted(folder.glob("hooks/*")):
        if hook.suffix != ".sample":
            yield Runnable("git", hook.name, "git hook", str(hook))
