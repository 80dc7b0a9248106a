"""Is the gate really wired here?"""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from donegate import config, process, state
from donegate.clients import wiring
from donegate.clients.findings import Finding
from donegate.clients.jsontext import BrokenFileError, Document
from donegate.clients.wiring import Hook, SettingsFile, Wiring
from donegate.config import inputs, source
from donegate.errors import ConfigError
from donegate.session import trust
from donegate.setup import merge, program
from donegate.setup.proposals.inputs import Inputs
from donegate.setup.proposals.project import Project
from donegate.tree import git, location


@dataclass
class Diagnosis:
    facts: dict[str, str] = field(default_factory=dict)  # what was looked at, and what was seen
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class _Installed:
    """One of our handlers, as it stands in a file."""

    file: SettingsFile
    line: int
    event: str
    matcher: object
    fields: dict[str, Any]

    def serves(self, hook: Hook) -> bool:
        arguments = self.fields["command"].rpartition(" hook")[2].strip()
        return (self.event, arguments) == (hook.event, hook.arguments)


def examine(folder: Path, client: str) -> Diagnosis:
    found = location.find_root(str(folder))
    root = Path(found) if found else None
    description = wiring.of(client)
    again = "donegate install" + f" --client {client}" * (client != wiring.DEFAULT_CLIENT)
    survey = description.survey(root)
    files = [description.user_file(), *(description.project_files(root) if root else ())]
    installed = [each for file in files for each in _installed(file)]
    scopes = [*dict.fromkeys(each.file.scope for each in installed), *["plugin"] * survey.by_plugin]
    diagnosis = Diagnosis(findings=survey.findings)
    diagnosis.facts = {
        "client": f"{description.title} {survey.version or '(version not found)'}",
        "read": ", ".join(map(str, survey.files)) or "no settings",
        "wired in": ", ".join(scopes) or "nothing",
        "program": process.which(program.NAME) or "not on PATH",
    }
    settings = _check_repository(root, folder, scopes, diagnosis)
    if not scopes:
        message = f"No hook of {description.title} starts donegate here."
        diagnosis.findings.append(Finding("not-installed", message, f"Run `{again}`."))
    elif installed:
        diagnosis.findings += _check_hooks(
            description, settings, installed, survey.by_plugin, again
        )
    wired = dict.fromkeys(each.file for each in installed)
    diagnosis.findings += _check_rules(description, settings, list(wired), again)
    if scopes == ["project"] and any(file.scope == "local" for file in files):
        message = "A session that starts in a subfolder skips the committed settings."
        diagnosis.findings.append(Finding("subfolder-ungated", message, f"Run `{again}`."))
    _check_program(root or folder, installed, survey.by_plugin, again, diagnosis)
    return diagnosis


def _installed(file: SettingsFile) -> Iterator[_Installed]:
    try:
        document = Document.read(file.path)
    except BrokenFileError:
        return
    for place in merge.our_handlers(document):
        matcher = document.get("hooks", *place[:2], "matcher")
        handler = ("hooks", *place)
        yield _Installed(file, document.line(handler), place[0], matcher, document.get(*handler))


def _check_repository(
    root: Path | None, folder: Path, scopes: list[str], diagnosis: Diagnosis
) -> config.Config:
    def found(kind: str, message: str, fix: str) -> config.Config:
        diagnosis.findings.append(Finding(kind, message, fix))
        return config.Config()

    if root is None:
        return found("no-repository", "The gate judges only git repositories.", "Go to one.")
    if trust.is_paused(str(root)):
        found("paused", "The gate is paused in this repository.", "Run `donegate resume`.")
    if not trust.is_granted(str(root)) and {"user", "plugin"} & set(scopes):
        message = "A user-wide install runs no command of a repository that is not trusted."
        found("untrusted", message, "Read `donegate audit`, then run `donegate trust`.")
    try:
        setup = source.find(str(root), str(folder), location.main_checkout(str(root)))
    except ConfigError as error:
        return found("bad-config", str(error), "Mend it. Until then every request ends `broken`.")
    if setup is None:
        return found("no-checks", "There is no donegate.toml or check.sh.", "Run `donegate init`.")
    checks = [check.name for check in setup.config.check if check.enabled]
    diagnosis.facts["checks"] = ", ".join(checks) or "none"
    diagnosis.facts["mode"] = setup.config.gate.mode
    if not checks:
        message, fix = "No check is switched on.", "Add a [[check]], or enable one."
        diagnosis.findings.append(
            Finding("no-checks", message, fix, file=setup.file, certain=False)
        )
    diagnosis.findings += _check_paths(root, setup)
    diagnosis.findings += _check_patterns(root, setup)
    return setup.config


def _check_paths(root: Path, setup: source.Setup) -> Iterator[Finding]:
    """Code may have come to read prose that `init` once took out of a check's inputs."""
    narrowed = [each for each in setup.config.check if each.enabled and "*" in each.paths]
    inputs = Inputs(Project(root), []) if narrowed else None
    for check in narrowed:
        if inputs and (files := inputs.prose_left_out(check.paths)):
            message = (
                f"The code may read {files[0]}, but a change to it does not rerun {check.name}."
            )
            yield Finding(
                "narrow-paths", message, "Add it to `paths`.", "", setup.file, certain=False
            )


def _check_patterns(root: Path, setup: source.Setup) -> Iterator[Finding]:
    """A misspelt folder leaves the real one out of a check's inputs."""
    for check in (each for each in setup.config.check if each.enabled):
        for pattern in inputs.missing_folders(str(root), check):
            message = f"`{pattern}` in the paths of {check.name} names no folder here."
            yield Finding("dead-paths", message, "Mend it, or take it out.", "", setup.file)


def _check_hooks(
    description: Wiring,
    settings: config.Config,
    installed: list[_Installed],
    by_plugin: bool,
    again: str,
) -> Iterator[Finding]:
    fix = f"Run `{again}`."
    for hook in description.hooks(settings):
        serving = [each for each in installed if each.serves(hook)]
        if not serving and not by_plugin:
            message = f"`donegate hook {hook.arguments}".strip() + "` is not wired for this event."
            yield Finding("missing-hook", message, fix, hook.event)
        for each in serving:
            place = (hook.event, str(each.file.path), each.line)
            timeout = each.fields.get("timeout")
            if isinstance(timeout, int | float) and timeout < hook.timeout:
                message = f"The timeout is {timeout}, not {hook.timeout}; a late answer is dropped."
                yield Finding("short-timeout", message, fix, *place)
            wider = each.matcher in (None, "", "*", hook.matcher)
            if not wider or "if" in each.fields or each.fields.get("async"):
                message = "A changed `matcher`, `if` or `async` keeps the gate from some events."
                yield Finding("narrowed-hook", message, fix, *place)


def _check_rules(
    description: Wiring, settings: config.Config, files: list[SettingsFile], again: str
) -> Iterator[Finding]:
    """The client applies its own rules first, so `[guard]` counts only as far as they follow it."""
    for file in files:
        document = Document.read(file.path)
        usual = description.rules(config.Config(), file)
        for place, wanted in description.rules(settings, file).items():
            present = [str(each) for each in merge.entries(document, *place)]
            lacking = [each for each in wanted if each not in (*usual[place], *present)]
            left = [each for each in usual[place] if each in present and each not in wanted]
            if file.scope != "user" and (lacking or left):
                message, fix = "The permission rules do not follow `[guard]`.", f"Run `{again}`."
            elif left or (lacking and settings.guard.allow):
                message = "No repository's `[guard]` lifts these user-wide rules."
                fix = f"Take out the rule in the way, or use `{again}` in place of `--user`."
            else:
                continue
            at = (str(file.path), document.line(place))
            # A rule that is left may be the person's own.
            certain = file.scope != "user" and bool(lacking)
            yield Finding("stale-rules", message, fix, "", *at, certain)


def _came_with_repository(file: Path) -> bool:
    checkout = file.parents[1]
    return git.is_tracked(
        str(checkout), file.parent.name if file.parent.is_symlink() else str(file)
    )


def _check_program(
    folder: Path, installed: list[_Installed], by_plugin: bool, again: str, diagnosis: Diagnosis
) -> None:
    commands = [f"{program.NAME} hook"] * by_plugin
    for file in dict.fromkeys(each.file for each in installed):
        command = next(each.fields["command"] for each in installed if each.file == file)
        # A path that came with the repository could be any program.
        own = file.scope == "user" or (
            file.scope == "local" and not _came_with_repository(file.path)
        )
        if own or command.startswith(f"{program.NAME} "):
            commands.append(command)
    if script := program.mending():
        message = f"The system cannot read the path of Python in the first line of {script.file}."
        fix = f"Run `{shlex.quote(sys.executable)} -m {again}`, which mends it."
        diagnosis.findings.append(Finding("cannot-start", message, fix))
        commands = []
    for command in dict.fromkeys(commands):
        if problem := program.probe(command, folder):
            fix = "Put donegate on the PATH that the client starts with, and install again."
            diagnosis.findings.append(Finding("cannot-start", f"{problem}.", fix))
        else:
            diagnosis.facts["test event"] = f"answered by `{command}`"
    home = Path(state.home())
    if not os.access(next(each for each in (home, *home.parents) if each.exists()), os.W_OK):
        fix = "Mend its permissions, or set DONEGATE_HOME."
        diagnosis.findings.append(Finding("no-state", f"{home} cannot be written.", fix))
