"""Checks for JavaScript and TypeScript, from the scripts of each package.json."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from donegate import shell
from donegate.clients import table
from donegate.clients.jsontext import Document
from donegate.setup.proposals.project import Language, Project, Proposal, is_below, upward

LANGUAGE = Language(
    sources=("*.js", "*.jsx", "*.?js", "*.ts", "*.tsx", "*.?ts", "*.vue", "*.svelte", "*.astro"),
    manifests=("package.json",),
)
_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
# For each check, the scripts that may serve as it, the best first.
_SCRIPTS = {
    "lint": ("lint", "lint:check", "lint:ci", "eslint"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "test:types"),
    "tests": ("test", "test:ci", "test:run", "test:unit"),
}
_WATCH = re.compile(r" (--watch(All)?(=true)?|watch|--ui)(?=\s|$)")
_SHORT_WATCH = re.compile(r"\b(tsc|mocha|vitest|ava)\b[^&|;]* -w\b|\bnodemon\b|\bvitest dev\b")
_REWRITES = re.compile(
    r"--(fix|write|apply|update\w*)(?![\w-]|=false)|\b(jest|vitest)\b.* -u\b|\bprettier\b.* -w\b"
)
_FANS_OUT = re.compile(r"\b(turbo|lerna|nx|workspaces?)\b|\s(-r|--recursive|--filter|-ws)\b")
# These ask or tell a server, and say nothing about the change.
_ONLINE = re.compile(r"(npx )?(aud|npm(@\S+|@'[^']*')? audit|codecov|coveralls)\b[^&|;]*")
_PLACEHOLDERS = ("echo", "exit", "true", ":")
# These read prose only where some setting or source file says so.
_LINTERS = ("eslint", "oxlint", "biome", "xo", "standard", "stylelint", "tsc", "vue-tsc", "tsgo")
_RUNNERS = ("vitest", "jest", "mocha", "ava", "tap", "tape", "uvu", "node", "c8", "nyc", "bun")


def propose(project: Project) -> Iterator[Proposal]:
    packages = {folder: _package(project, folder) for folder in project.workspaces(LANGUAGE)}
    found = [each for folder in packages for each in _own(project, folder, packages)]
    for proposal, text in found:
        members = (o for o, _ in found if is_below(o.folder, proposal.folder))
        if not (_FANS_OUT.search(text) and any(o.name == proposal.name for o in members)):
            yield proposal


def _package(project: Project, folder: str) -> dict[str, Any]:
    return dict(Document.read(project.root / folder / "package.json").value)


def _own(
    project: Project, folder: str, packages: dict[str, dict[str, Any]]
) -> Iterator[tuple[Proposal, str]]:
    """Each proposal, with all the script text that it runs."""
    scripts = {name: str(text) for name, text in table(packages[folder], "scripts").items()}
    managers = dict.fromkeys([_manager(project, folder, packages), "npm"])
    for name, choices in _SCRIPTS.items():
        usable = [each for each in choices if each in scripts and _can_judge(scripts, each)]
        if script := next((each for each in usable if not _watches(_text(scripts, each))), None):
            text = _text(scripts, script)
            lines = [_run_script(manager, scripts, script) for manager in managers]
        elif usable and re.fullmatch(r"(jest|vitest|mocha|tsc) [^&|;]*", scripts[usable[0]]):
            text = _WATCH.sub("", scripts[usable[0]]).replace(" -w", "")
            lines = [_installed(project, folder, text + _run_once(text))]
        elif name == "types" and _has_plain_tsconfig(project, folder):
            text = "tsc --noEmit"
            lines = [_installed(project, folder, text)]
        else:
            continue
        programs = _programs(text, scripts)
        reads = None if programs <= {*_LINTERS, *_RUNNERS} else ()
        emits = re.search(r"tsc\b(?![^&|;\n]*--noEmit)", text)
        pure = name != "tests" and not emits and programs <= {*_LINTERS, "prettier"}
        yield Proposal(name, folder, lines, name == "tests", pure, reads), text


def _run_script(manager: str, scripts: dict[str, str], name: str) -> str:
    once = _run_once(scripts[name])
    if manager != "npm":
        return f"{manager} run {name}{once}"
    before = skip = ""
    # The flag reaches nested runs too, so none of those may have a script before or after it.
    nested = any(re.match("pre|post", each) for each in _reached(scripts, name, own_hooks=False))
    if _ONLINE.fullmatch(scripts.get(f"post{name}", "")) and not nested:
        before, skip = f"npm run pre{name} && " * (f"pre{name}" in scripts), " --ignore-scripts"
    return f"{before}npm run {name}{skip}{' --' * bool(once)}{once}"


def _manager(project: Project, folder: str, packages: dict[str, dict[str, Any]]) -> str:
    for each in upward(folder):
        named = str(packages.get(each, {}).get("packageManager", "")).partition("@")[0]
        locked = (manager for lock, manager in _MANAGERS.items() if project.has(each, lock))
        if manager := named if named in ("npm", *_MANAGERS.values()) else next(locked, ""):
            return manager
        if project.has(each, "package-lock.json"):
            break
    return "npm"


def _text(scripts: dict[str, str], name: str) -> str:
    """A script, with those that it calls and those that run before and after it."""
    return "\n".join(scripts[each] for each in _reached(scripts, name))


def _reached(scripts: dict[str, str], name: str, *, own_hooks: bool = True) -> list[str]:
    reached = [name]
    for each in reached:
        words = [f"pre{each}", f"post{each}"] if own_hooks or each != name else []
        for call in re.findall(
            r"\b(?:p?npm|yarn|bun|run-[sp]|npm-run-all)\b[^&|;]*", scripts[each]
        ):
            words += re.findall(r"[\w:.*-]+", call)
        starts = tuple(word.rstrip("*") for word in words if word.endswith(":*"))
        called = (other for other in scripts if other in words or other.startswith(starts))
        reached += [other for other in called if other not in reached]
    return reached


def _programs(text: str, scripts: dict[str, str]) -> set[str]:
    """What the text starts, less placeholders and calls of its own scripts."""
    found = set()
    for command in shell.parse(text).simple_commands():
        operands = [word for word in command.argv[1:] if word != "run"]
        if command.program not in ("npm", *_MANAGERS.values()) or not operands:
            found.add(command.program)
        elif command.argv[:2] == ["bun", "test"]:
            found.add("bun")
        elif operands[0] not in scripts:
            found.add(operands[0])
    return found - {"", *_PLACEHOLDERS}


def _can_judge(scripts: dict[str, str], name: str) -> bool:
    """It is no placeholder, and does not mend what it should report."""
    text = _text(scripts, name)
    return bool(_programs(text, scripts)) and not _REWRITES.search(text)


def _watches(text: str) -> bool:
    return bool(_WATCH.search(text) or _SHORT_WATCH.search(text))


def _run_once(script: str) -> str:
    """The argument that keeps a runner from watching, where that is its default."""
    last = re.split("&&|;", script)[-1]
    if re.search(r"\bvitest(?!\S)", last) and not re.search(r"\brun\b|watch", last):
        return " --run"
    return " --watch=false" if re.search(r"\bng test\b", last) and "watch" not in last else ""


def _installed(project: Project, folder: str, line: str) -> str:
    """Not through npx, which downloads what is missing."""
    program, _, arguments = line.partition(" ")
    path = f"node_modules/.bin/{program}"
    return f"{project.nearest(folder, path) or path} {arguments}".strip()


def _has_plain_tsconfig(project: Project, folder: str) -> bool:
    """With `references`, `tsc --noEmit` may check no file at all."""
    settings = project.text(folder, "tsconfig.json")
    has_members = len(project.under(folder, ["package.json"])) > 1 and '"include"' not in settings
    return bool(settings) and '"references"' not in settings and not has_members
