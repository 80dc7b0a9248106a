"""The hooks and permission rules that put the gate into Claude Code."""

from __future__ import annotations

import re
from pathlib import Path

from donegate import protected
from donegate.clients.claude import host, reference, sources
from donegate.clients.claude.lint import shape
from donegate.clients.findings import Finding
from donegate.clients.jsontext import Document
from donegate.clients.wiring import Hook, Rules, SettingsFile, Wiring, stop_seconds
from donegate.config import Config
from donegate.globs import path_matches
from donegate.tree import git, location

_USUAL_SECRETS = (".env", ".env.local")
_MOST_FILES = 50  # a folder of test certificates must not flood the settings
_SHELLS = "Bash|Monitor|PowerShell"
_WRITERS = f"{_SHELLS}|Edit|Write|MultiEdit|NotebookEdit|Agent|Task|mcp__.*"


def _user_file() -> SettingsFile:
    return SettingsFile(Path(host.user_folder(), "settings.json"), "user")


def _project_files(root: Path) -> list[SettingsFile]:
    """A session that starts in a subfolder reads only the second. Equal commands run once."""
    main = Path(location.main_checkout(str(root)))  # its local settings serve every worktree
    return [
        SettingsFile(root / ".claude/settings.json", "project"),
        SettingsFile(main / ".claude/settings.local.json", "local"),
    ]


def _hooks(config: Config) -> list[Hook]:
    stop = stop_seconds(config)
    hooks = [
        Hook("SessionStart", 60),
        Hook("UserPromptSubmit", 60),
        Hook("PreToolUse", 120, lenient_keys=reference.COPILOT_FIELDS),  # may take a snapshot
        Hook("PostToolUse", 60, _WRITERS),
        Hook("PostToolUseFailure", 60, _SHELLS),
        Hook("Stop", stop),
        Hook("SubagentStop", stop, ".+"),  # compaction stops a subagent that has no type
        Hook("TaskCompleted", stop),
        Hook("ConfigChange", 60),
        Hook("Notification", 60, "permission_prompt|idle_prompt"),
    ]
    if any(check.background and check.enabled for check in config.check):
        hooks.append(Hook("Stop", 3600, arguments="--background", options={"asyncRewake": True}))
    return hooks


def _rules(config: Config, file: SettingsFile) -> Rules:
    return {
        ("permissions", "allow"): ["Bash(donegate claim *)", "Bash(donegate judge *)"],
        ("permissions", "deny"): _deny_rules(config, file) if config.guard.enabled else [],
    }


def _deny_rules(config: Config, file: SettingsFile) -> list[str]:
    """A file named with `@` in a prompt reaches no hook, so only these rules can stop it."""
    guard = config.guard
    # In the guard's order: the last match counts, and `!` lifts only relative rules.
    own = [*guard.protect, *(each[1:] if each[:1] == "!" else f"!{each}" for each in guard.allow)]
    patterns = [
        *(each for each in protected.DENY_PATTERNS if not path_matches(guard.allow, each)),
        *(f"!{each}" for each in protected.TEMPLATE_PATTERNS),
        "!.env/",  # a virtual environment
        *(spelling for each in own for spelling in _spellings(each)),
    ]
    if file.scope == "local":
        patterns += _outside_subfolders(file.path.parents[1], config)
    elif file.scope == "user":
        patterns += (f"//**/{name}" for name in _USUAL_SECRETS)
    return [f"Read({each})" for each in dict.fromkeys(patterns)]


def _spellings(pattern: str) -> list[str]:
    """The client anchors a rule with `./` and an exemption with `/`.

    Exempting a folder does not exempt the files in it, so those are named too.
    """
    if not pattern.startswith("!"):
        return [re.sub("^/", "./", pattern)]
    name = re.sub(r"^\./", "/", pattern[1:])
    folder = re.sub(r"/(\*\*)?$", "", name)
    inside = f"!{'' if '/' in name.rstrip('/') else '**/'}{folder}/**/*"
    return [inside] if folder != name else [f"!{name}", inside]


def _outside_subfolders(root: Path, config: Config) -> list[str]:
    """Relative rules start at the session's folder, so they miss `@../.env`.

    An absolute rule has no exemptions. So these name single files: the usual ones and those
    that are there now.
    """
    listed = git.run(str(root), "ls-files", "-z", "--cached", "--others", "--directory")
    names = [*_USUAL_SECRETS, *sorted(git.split_paths(listed))]
    secrets = [
        name
        for name in dict.fromkeys(names)
        if protected.is_secret_name(name, config.guard)
        and protected.is_secret(name, str(root), config.guard)
    ]
    secrets = sorted(secrets, key=lambda name: name.count("/"))[:_MOST_FILES]
    start = re.sub(r"^(\w):", lambda drive: f"/{drive[1].lower()}", root.as_posix())
    return [re.sub(r"[\\*?\[\]]", r"\\\g<0>", f"/{start}/{name}") for name in secrets]


def _malformed(document: Document) -> list[Finding]:
    return [each for each in shape.check(document) if each.kind in ("bad-shape", "bad-setting")]


WIRING = Wiring(
    title="Claude Code",
    project_files=_project_files,
    user_file=_user_file,
    hooks=_hooks,
    rules=_rules,
    malformed=_malformed,
    survey=sources.survey,
    skills=".claude/skills",
)
