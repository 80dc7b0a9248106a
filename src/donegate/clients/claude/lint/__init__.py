"""Finds hooks that cannot work, from a settings file and the scripts it names. Runs nothing."""

from __future__ import annotations

from pathlib import Path

from donegate.clients.claude.lint import blocking, matchers, paths, shape, variables
from donegate.clients.claude.lint.handler import Handler
from donegate.clients.findings import Finding
from donegate.clients.jsontext import BrokenFileError, Document


def check_file(file: Path, project: Path | None, plugin: Path | None = None) -> list[Finding]:
    try:
        document = Document.read(file)
    except BrokenFileError as error:
        fix = "Mend the file. Until then none of its hooks run."
        return [Finding("bad-shape", error.cause, fix, file=str(file), line=error.line)]
    found = shape.check(document)
    for group in shape.groups(document):
        found += matchers.check_group(group)
        for spot in shape.handlers(group):
            handler = Handler(spot, str(group.value.get("matcher") or ""), project, plugin)
            scripts = paths.read_scripts(handler)
            found += matchers.check_condition(handler)
            found += paths.check(handler)
            found += variables.check(handler, scripts)
            found += blocking.check(handler, scripts)
    return sorted(dict.fromkeys(found), key=lambda finding: finding.line)


def check_alone(file: Path) -> list[Finding]:
    """For a file that the person names: its scripts count only if its repository is there."""
    folder = file.absolute().parent
    around = folder.parent
    present = folder.name == ".claude" and (around / ".git").exists()
    present = present and any(each.name not in (".git", ".claude") for each in around.iterdir())
    plugin = around if file.name == "hooks.json" else None
    return check_file(file, around if present else None, plugin)
