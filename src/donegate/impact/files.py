"""What kind of file a path names, and whether what it says still has to be true."""

from __future__ import annotations

import posixpath
import re
from functools import cache

from donegate import syntax
from donegate.impact import PROSE

ENDINGS = {
    "sql": ".sql .psql .pgsql .prisma",
    "template": ".html .htm .xhtml .jinja .jinja2 .j2 .njk .hbs .handlebars .mustache .ejs .erb "
    ".tmpl .tpl .gotmpl .gohtml .templ .tera .liquid .twig .pug .mako .vue .svelte .astro",
    "shell": ".sh .bash .zsh .fish .ps1 .bat .cmd .mk .nu .bats",
    "style": ".css .scss .sass .less",
    "prose": " ".join(PROSE),
    "data": ".csv .tsv .svg .snap .map .lock .sum .log .patch .diff .jsonl .ipynb .golden",
}
_KINDS = {ending: kind for kind, endings in ENDINGS.items() for ending in endings.split()}
_SHELL_NAMES = re.compile(r"(?i)(gnu)?makefile|justfile|(docker|container)file.*|procfile")
_PROSE_NAMES = re.compile(r"(?i)(readme|licen[cs]e|authors|contributors|notice|copying|todo)\b.*")
_PAST = re.compile(
    r"(?i)(^|/)(change(log|s)|history|news|release[-_]?notes)([-_.][^/]*)?$"
    r"|(^|/)(\.changeset|changelog(\.d)?|newsfragments)/"
)
_FOREIGN = re.compile(
    r"(^|/)(_?vendor|third[-_]party|node_modules|dist|generated|locales?|translations|i18n|intl"
    r"|testdata|fixtures?|__snapshots__|snapshots)/|[.-]min\.\w+$|-lock\.(json|yaml)$|\.bundle\.js$"
    r"|(^|/)[a-z]{2}[-_][A-Z]{2}\.\w+$"
)
_MIGRATION = re.compile(r"(?i)(^|[/_-])(migrat(e|ions?)|alembic/versions)(/|\.\w+$|_)")
_TEST = re.compile(
    r"(^|/)(tests?|__tests__|spec|e2e|cypress)/|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|[._-](test|spec|test-d|tst)\.\w+$"
)
_FOLDER_MODULES = ("__init__", "index", "mod")


@cache
def kind(path: str) -> str:
    """source, sql, template, shell, style, prose, data, or config for any other."""
    name = posixpath.basename(path).removesuffix(".in")
    ending = posixpath.splitext(name)[1].lower()
    if syntax.language_of(path):
        return "source"
    if ending == ".txt" and "templates/" in path:
        return "template"
    if _SHELL_NAMES.fullmatch(name):
        return "shell"
    if _PROSE_NAMES.fullmatch(name) or _PAST.search(path):
        return "prose"
    if re.search(r"(^|/)docs?/", path) and ending.startswith(".htm"):
        return "prose"
    return _KINDS.get(ending, "config" if ending or name.startswith(".") else "shell")


@cache
def is_live(path: str) -> bool:
    """Is it the project's own, and run or read by a program as it stands today?"""
    if path.startswith(("doc/", "docs/")) and kind(path) not in ("source", "shell"):
        return False
    return not (kind(path) in ("prose", "data") or _FOREIGN.search(path) or is_migration(path))


def is_changelog(path: str) -> bool:
    return kind(path) == "prose" and bool(_PAST.search(path))


@cache
def is_migration(path: str) -> bool:
    return bool(_MIGRATION.search(path)) and not is_test(path)


@cache
def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


@cache
def family(path: str) -> str:
    """Files of one family can import from each other. Empty for what is not source."""
    language = syntax.language_of(path) or ""
    return "javascript" if language in ("typescript", "tsx") else language


@cache
def module_parts(path: str) -> tuple[str, ...]:
    """The folders and the name by which other files import this one."""
    *folders, name = path.split("/")
    stem = posixpath.splitext(name)[0].removesuffix(".d")
    crate_root = name in ("lib.rs", "main.rs")
    if name.endswith(".go") or stem in _FOLDER_MODULES or crate_root:
        return tuple(folders)
    return (*folders, stem)


def module_name(path: str) -> str:
    return next(reversed(module_parts(path)), "")
