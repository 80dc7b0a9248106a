"""Where Claude Code finds hooks on this machine, and what among that switches the gate off."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from donegate import process
from donegate.clients import table
from donegate.clients.claude import host, lint, reference
from donegate.clients.findings import Finding, Survey
from donegate.clients.jsontext import BrokenFileError, Document
from donegate.tree import location


def survey(root: Path | None) -> Survey:
    """Every settings file and plugin that counts in the repository at `root`."""
    managed = Path(host.MANAGED_FOLDER)
    main = root and Path(location.main_checkout(str(root)))
    files = [  # a later one overrides an earlier one
        Path(host.user_folder(), "settings.json"),
        *([root / ".claude/settings.json"] if root else []),
        *(folder / ".claude/settings.local.json" for folder in (main, root) if folder),
        managed / "managed-settings.json",
        *sorted(managed.glob("managed-settings.d/*.json")),
    ]
    files = [file for file in dict.fromkeys(files) if file.exists()]
    documents = [document for file in files if (document := _readable(file))]
    found = Survey(files=files)
    for file in files:
        found.findings += lint.check_file(file, root)
    found.findings += _switches(documents, managed)
    for name, folder in _plugins(documents, [str(root), str(main)]):
        for file in (folder / "hooks/hooks.json", folder / ".claude-plugin/plugin.json"):
            if file.exists() and not _only_names_files(file):
                found.files.append(file)
                found.findings += lint.check_file(file, root, folder)
        found.by_plugin |= name.startswith("donegate@")
    found.version = _version()
    found.findings += _check_version(found.version)
    return found


def _readable(file: Path) -> Document | None:
    try:
        return Document.read(file)
    except BrokenFileError:
        return None


def _only_names_files(manifest: Path) -> bool:
    document = _readable(manifest)
    if manifest.name != "plugin.json" or document is None:
        return False
    return not isinstance(document.get("hooks"), dict) or "hooks" in document.get("hooks")


def _switches(documents: list[Document], managed: Path) -> Iterator[Finding]:
    policy = [each for each in documents if each.file.is_relative_to(managed)]
    for key, among, fix in (
        ("disableAllHooks", documents, "Take it out."),
        ("allowManagedHooksOnly", policy, "Ask your administrator to wire `donegate hook` there."),
    ):
        last = next((each for each in reversed(among) if key in each.value), None)
        if last and last.get(key) is True:
            message = f"`{key}` switches your hooks off, the gate too."
            yield Finding("hooks-disabled", message, fix, "", str(last.file), last.line([key]))


def _plugins(documents: list[Document], projects: list[str]) -> Iterator[tuple[str, Path]]:
    """The name and folder of each that is installed and enabled here."""
    enabled: dict[str, Any] = {}
    for document in documents:
        enabled |= table(document.value, "enabledPlugins")
    record = _readable(Path(host.user_folder(), "plugins/installed_plugins.json"))
    for name, installs in table(record.value if record else {}, "plugins").items():
        folders = [
            each["installPath"]
            for each in (installs if isinstance(installs, list) else [])
            if "installPath" in each and each.get("projectPath") in (None, *projects)
        ]
        if folders and enabled.get(name) is True:
            yield name, Path(folders[0])


def _version() -> str:
    """Read from where the program is installed, so that it need not be started."""
    if (found := process.which("claude")) is None:
        return ""
    program = Path(found).resolve()
    for folder in program.parents[:2]:
        package = _readable(folder / "package.json")
        if package and "claude-code" in str(package.get("name")):
            return str(package.get("version"))
    named = re.search(r"(?:versions|claude-code)/(\d+\.\d+\.\d+)(?:/claude)?$", program.as_posix())
    return named[1] if named else ""


def _check_version(version: str) -> Iterator[Finding]:
    if version and tuple(map(int, re.findall(r"\d+", version))) < reference.OLDEST_VERSION:
        oldest = ".".join(map(str, reference.OLDEST_VERSION))
        message = f"Claude Code {version} is older than {oldest}, so some sessions go ungated."
        yield Finding("old-client", message, "Run `claude update`.")
