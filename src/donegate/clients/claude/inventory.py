"""All that a repository could make Claude Code run with no prompt. Only reads files."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from donegate.clients import jsontext, table
from donegate.clients.findings import Runnable
from donegate.clients.jsontext import BrokenFileError, Document, Place

SWITCHES = {
    "--setting-sources user": "no settings, hooks or .mcp.json from the repository",
    "--strict-mcp-config": "no MCP servers but those that you name",
    "--disable-slash-commands": "no skills or commands",
    "--settings '{\"disableAllHooks\": true}'": "no hooks at all, not even your own",
}
_HELPERS = ("awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "bwrapPath", "socatPath")
_PERMITTING = {
    "permissions": ("allow", "defaultMode", "additionalDirectories"),
    "sandbox": ("excludedCommands",),
}
_SKIPPED = (".git", "node_modules")
_PLUGIN_FILES = ("hooks/hooks.json", ".mcp.json", ".lsp.json", "monitors/monitors.json")
_FRONT_MATTER = re.compile(r"\A\ufeff?---[ \t]*\r?\n(.*?)^---", re.DOTALL | re.MULTILINE)
_ACTIVE_KEYS = {
    "hooks": "hook",
    "mcpServers": "mcp-server",
    "allowed-tools": "permission",
    "permissionMode": "permission",
}
_BLOCK = re.compile(
    rf"""^["']?({"|".join(_ACTIVE_KEYS)})["']?\s*:(.*(?:\n(?:[ \t#-].*)?$)*)""", re.M
)
_INLINE_SHELL = re.compile(r"```!\s*(.*?)```|(?<![`\w])!`([^`]+)`", re.DOTALL)


def collect(folder: Path, top: Path) -> list[Runnable]:
    """For a session that starts in `folder`, within the repository at `top`."""
    above = [each for each in folder.parents if each.is_relative_to(top)]
    found: list[Runnable] = []
    for each in (folder, *above):
        for name in (".claude/settings.json", ".claude/settings.local.json", ".mcp.json"):
            found += _read_json(each / name, "")
    plugins = any(each.kind == "plugin" for each in found)
    for each in (*above, *_folders(folder)):
        own = each / ".claude"
        for kind in ("skills", "commands", "agents"):
            found += _read_prompts(own / kind)
        # A plugin's source code is inert unless settings enable plugins or it lies among skills.
        for plugin in (*([each] if plugins else []), *sorted(own.glob("skills/*"))):
            found += _read_plugin(plugin)
    return list(dict.fromkeys(found))


def _folders(start: Path, follow: bool = False) -> Iterator[Path]:
    seen = set()
    for folder, names, _ in os.walk(start, followlinks=follow):
        fresh = (real := os.path.realpath(folder)) not in seen and real != os.sep
        seen.add(real)
        names[:] = sorted(name for name in names if fresh and name not in _SKIPPED)
        if fresh:
            yield Path(folder)


def _read_plugin(folder: Path) -> Iterator[Runnable]:
    manifests = [folder / f".claude-plugin/{name}.json" for name in ("plugin", "marketplace")]
    if not any(file.exists() for file in (*manifests, folder / _PLUGIN_FILES[0])):
        return
    named = (re.findall(r'"\./([^"]+\.json)"', _text(manifest)) for manifest in manifests)
    names = [*_PLUGIN_FILES, *(name for each in named for name in each)]
    for file in (*manifests, *(folder / name for name in names)):
        yield from _read_json(file, f"plugin {folder.name}: ")
    for kind in ("skills", "commands", "agents"):
        yield from _read_prompts(folder / kind)


def _text(file: Path) -> str:
    try:
        return jsontext.read_text(file)
    except (BrokenFileError, OSError):
        return ""


def _read_json(file: Path, owner: str) -> Iterator[Runnable]:
    try:
        text = jsontext.read_text(file)
        document = Document(f'{{"monitors": {text}}}' if text.lstrip()[:1] == "[" else text, file)
    except (BrokenFileError, OSError) as error:
        yield Runnable.unreadable(file, error)
        return
    for kind, place, when, command in _entries(document):
        yield Runnable(kind, command, owner + when, str(file), document.line(place))


def _entries(document: Document) -> Iterator[tuple[str, Place, str, str]]:
    """Shapes are not trusted here: whatever looks as if it runs is listed."""
    settings = document.value
    for place, item in _objects(settings, ()):
        if (command := _command(item)) is None or not place:
            continue
        if place[0] == "hooks":
            event = next((step for step in place if isinstance(step, str) and step != "hooks"), "")
            matcher = document.get(*place[:-2], "matcher")
            yield "hook", place, f"{event} {matcher or ''}".strip(), command
        elif "mcpServers" in place or document.file.name == ".mcp.json":
            yield "mcp-server", place, str(place[-1]), command
        elif "command" in item:
            yield "helper", place, ".".join(map(str, place)), command
    for place, item in _objects(settings, ()):
        for key, value in item.items():
            if isinstance(value, str) and (key in _HELPERS or re.search("Helper$|Wrapper$", key)):
                yield "helper", (*place, key), key, value
    for name, value in table(settings, "env").items():
        yield "environment", ("env", name), "every command and request", f"{name}={value}"
    for name, enabled in table(settings, "enabledPlugins").items():
        if enabled:
            yield "plugin", ("enabledPlugins", name), "enabled", name
    for name, source in table(settings, "extraKnownMarketplaces").items():
        yield "plugin", ("extraKnownMarketplaces", name), f"marketplace {name}", json.dumps(source)
    for section, keys in _PERMITTING.items():
        for key in keys:
            if value := table(settings, section).get(key):
                shown = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
                yield "permission", (section, key), key, shown


def _objects(value: object, place: Place) -> Iterator[tuple[Place, dict[str, Any]]]:
    if isinstance(value, dict):
        yield place, value
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _objects(child, (*place, step))


def _command(item: dict[str, Any]) -> str | None:
    if isinstance(command := item.get("command"), str):
        variables = [f"{name}={shlex.quote(str(v))}" for name, v in table(item, "env").items()]
        arguments = item["args"] if isinstance(item.get("args"), list) else []
        return " ".join([*variables, command, *(shlex.quote(str(each)) for each in arguments)])
    keys = [key for key in ("url", "server", "tool", "prompt") if isinstance(item.get(key), str)]
    keys += [key for key in ("input", "headers") if keys and key in item]
    return " ".join(str(item[key]) for key in keys) or None


def _read_prompts(start: Path) -> Iterator[Runnable]:
    """Skills, commands and subagents can bring hooks, servers, permissions and inline shell."""
    for folder in _folders(start, follow=True):
        for file in sorted(folder.glob("SKILL.md" if start.name == "skills" else "*.md")):
            try:
                text = jsontext.read_text(file)
            except (BrokenFileError, OSError) as error:
                yield Runnable.unreadable(file, error)
                continue
            when = f"when {folder.name if file.name == 'SKILL.md' else file.stem} is used"
            front = _FRONT_MATTER.match(text)
            blocks = _BLOCK.finditer(text, 0, front.end(1)) if front else ()
            matches = [(_ACTIVE_KEYS[each[1]], each[2], each) for each in blocks]
            matches += [
                ("inline-shell", m[1] or m[2] or "", m) for m in _INLINE_SHELL.finditer(text)
            ]
            for kind, command, match in matches:
                line = text.count("\n", 0, match.start()) + 1
                yield Runnable(kind, command.replace("\r\n", "\n").strip(), when, str(file), line)
