"""Install and uninstall: every edit is planned first, so a broken file stops them all."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, field
from importlib import resources
from pathlib import Path

from donegate import config, process, state
from donegate.clients import jsontext
from donegate.clients.wiring import SettingsFile, Wiring
from donegate.errors import ConfigError, GateError
from donegate.setup import merge, program
from donegate.setup.edits import Edit
from donegate.tree import git, location

_SKILL = "what-could-break/SKILL.md"
_EXCLUDE_NOTE = "# donegate: settings for this machine only\n"


@dataclass
class Plan:
    edits: list[Edit] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    receipts: dict[str, merge.Receipt | None] = field(default_factory=dict)
    command: str = ""  # what the client will run on this machine

    def carry_out(self) -> None:
        for edit in self.edits:
            edit.make()
        for file, receipt in self.receipts.items():
            if receipt:
                state.save(file, asdict(receipt))
            else:
                state.remove(file)

    def change(self, file: Path, old: str, new: str | None) -> None:
        if (new or "") != old:
            self.edits.append(Edit(file, old if file.exists() else None, new))


def plan_install(wiring: Wiring, root: Path | None, *, with_skill: bool = False) -> Plan:
    """For the repository at `root`, or for the user where that is None."""
    plan = Plan()
    settings = _config(root, plan)
    hooks = wiring.hooks(settings)
    here = program.on_this_machine()
    plan.edits += filter(None, [program.mending()])
    files = _files(wiring, root)
    for file in files:
        name = program.NAME if file.scope == "project" else here
        old = jsontext.read_text(file.path)
        document = jsontext.Document(old, file.path)
        was_blank = document.text != old
        receipt = merge.apply(
            document,
            [(hook.event, hook.group(name)) for hook in hooks],
            wiring.rules(settings, file),
            _receipt(wiring, settings, file, document),
        )
        if was_blank:
            receipt.were_empty = []
            receipt.blank = old if file.path.exists() else None
        plan.receipts[_receipt_file(file)] = receipt
        plan.change(file.path, old, document.text)
        plan.warnings += map(str, wiring.malformed(document))
        plan.command = hooks[0].group(name)["hooks"][0]["command"]
        if root and file.scope == "local":
            _hide_from_git(root, file.path, plan)
    if root and with_skill and wiring.skills and not (root / wiring.skills / _SKILL).exists():
        plan.change(root / wiring.skills / _SKILL, "", _skill_text())
    if here != program.NAME:
        plan.warnings.append(
            f"donegate is not on PATH, so this machine's own settings name it as {here}. "
            "Put its folder on PATH: committed hooks and the agent's `donegate claim` need that."
        )
    elif (venv := os.environ.get("VIRTUAL_ENV")) and (process.which(here) or "").startswith(venv):
        plan.warnings.append(
            f"donegate is on PATH only through {venv}. A client that starts without that "
            "environment runs no gate: install donegate with `uv tool install` or pipx."
        )
    return plan


def plan_uninstall(wiring: Wiring, root: Path | None) -> Plan:
    plan = Plan()
    settings = config.load_or_default(str(root) if root else None)
    for file in _files(wiring, root):
        old = jsontext.read_text(file.path)
        document = jsontext.Document(old, file.path)
        if (receipt := _receipt(wiring, settings, file, document)) is None:
            continue
        merge.apply(document, [], {}, receipt)
        ours_alone = not (document.value or [] in receipt.were_empty)
        new = receipt.blank if ours_alone else document.text
        if new is None and file.path.is_symlink():
            ours_alone, new = False, document.text
        plan.change(file.path, old, new)
        plan.receipts[_receipt_file(file)] = None
        if root and file.scope == "local" and ours_alone:
            _show_to_git(root, file.path, plan)
    if root and wiring.skills and (skill := root / wiring.skills / _SKILL).is_file():
        unedited = skill.read_bytes() == _skill_text().encode() and not skill.is_symlink()
        plan.edits += [Edit(skill, _skill_text(), None)] * unedited
    return plan


def _skill_text() -> str:
    return resources.files("donegate.impact").joinpath("skill/SKILL.md").read_text("utf-8")


def _files(wiring: Wiring, root: Path | None) -> list[SettingsFile]:
    """Two names for one file count as the first."""
    files: dict[str, SettingsFile] = {}
    for file in wiring.project_files(root) if root else [wiring.user_file()]:
        files.setdefault(os.path.realpath(file.path), file)
    return list(files.values())


def _config(root: Path | None, plan: Plan) -> config.Config:
    try:
        return config.load(str(root)) if root else config.Config()
    except ConfigError as error:
        plan.warnings.append(f"{error}\nThe defaults were used. Mend the file and install again.")
        return config.Config()


def _receipt_file(file: SettingsFile) -> str:
    return state.path("installs", f"{state.digest(os.path.realpath(file.path))}.json")


def _receipt(
    wiring: Wiring, settings: config.Config, file: SettingsFile, document: jsontext.Document
) -> merge.Receipt | None:
    """None where nothing of ours is in the file. A teammate's install is judged by the config."""
    rules = {".".join(place): list(own) for place, own in wiring.rules(settings, file).items()}
    saved = state.load(_receipt_file(file))
    receipt = merge.Receipt(**saved) if saved else merge.Receipt(rules)
    left = (document.get(*key.split(".")) for key in receipt.rules)
    has_rules = bool(saved) and any("donegate" in str(entries) for entries in left)
    return receipt if merge.our_handlers(document) or has_rules else None


def _checkout_of(root: Path, file: Path) -> Path:
    return root if file.is_relative_to(root) else Path(location.main_checkout(str(root)))


def _exclusion(root: Path, file: Path) -> tuple[Path, str, str]:
    """Git's own list of ignored files, its text, and our lines for it."""
    exclude = Path(location.common_folder(str(root)), "info/exclude")
    text = state.read(str(exclude)).decode(errors="surrogateescape")
    return (
        exclude,
        text,
        f"{_EXCLUDE_NOTE}/{file.relative_to(_checkout_of(root, file)).as_posix()}\n",
    )


def _hide_from_git(root: Path, file: Path, plan: Plan) -> None:
    root = _checkout_of(root, file)
    name = file.relative_to(root).as_posix()
    if git.is_tracked(str(root), name):
        plan.warnings.append(
            f"{name} now names paths of this machine, but git tracks it. "
            f"To keep it to yourself: git rm --cached {name}"
        )
        return
    exclude, text, lines = _exclusion(root, file)
    try:
        git.run(str(root), "check-ignore", "--quiet", name)
    except GateError:
        if lines not in text:
            plan.change(exclude, text, lines + text)


def _show_to_git(root: Path, file: Path, plan: Plan) -> None:
    exclude, text, lines = _exclusion(root, file)
    if not exclude.parent.with_name("worktrees").exists():  # they share the list
        plan.change(exclude, text, text.replace(lines, ""))
