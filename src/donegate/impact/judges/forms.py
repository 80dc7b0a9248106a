"""How each kind of literal is written where it is really used."""

from __future__ import annotations

import posixpath
import re

from donegate.impact import files, literals, mentions, model
from donegate.impact.evidence import Evidence
from donegate.impact.mentions import Mention, is_distinctive

_OTHER_PROGRAM = re.compile(
    r"\b(git|cargo|npm|npx|pnpm|yarn|docker|curl|wget|pip3?|uv|apt(-get)?|apk|brew|tar|gh|go|"
    r"kubectl|helm|pytest|rsync|grep|sed|rustup)\b(?!.*( -- | run | exec ))"
)
_OTHER_SITE = re.compile(r"//(?!localhost|127\.|0\.0)[\w-]+\.[\w.-]+[\w/.-]*$")
_STARTS_A_PATH = re.compile(r"""(["'`}\d\s]|localhost|\$\w+|^)/?$""")
_RUNS_A_RULE = re.compile(r"\b(make|MAKE\)|just)( +[\w=./-]+)* +$")
_RUNS_A_SCRIPT = re.compile(r"\b(npm|pnpm|yarn|bun|run-[sp])( +(run|run-script|-\S+))* +$")
_PREREQUISITE = re.compile(r"[\w-]+:[\w ./-]*")


def fits(mention: Mention, evidence: Evidence) -> bool:
    form = _FORMS.get(evidence.subject.kind, _key)
    return mention.role != mentions.COMMENT and form(mention, evidence)


def _variable(mention: Mention, _: Evidence) -> bool:
    if files.kind(mention.path) == "source":
        return mention.string == mention.name or "env" in mention.before[-12:].lower()
    return not mention.before.endswith(("secrets.", "vars."))  # those are named elsewhere


def _option(mention: Mention, _: Evidence) -> bool:
    before = mention.before
    is_dashed = mention.name.startswith("-") or bool(re.search(r"(?<![\w-])--?$", before))
    is_css = files.kind(mention.path) == "style" or before.endswith(("var(", "var(--"))
    return is_dashed and not is_css and not _OTHER_PROGRAM.search(before)


def _route(mention: Mention, _: Evidence) -> bool:
    before = mention.before
    return (
        mention.role in (mentions.STRING, mentions.TEXT)
        and (mention.name.startswith("/") or before.endswith("/"))
        and (is_distinctive(mention.name) or bool(_STARTS_A_PATH.search(before)))
        and not _OTHER_SITE.search(before)
    )


def _target(mention: Mention, evidence: Evidence) -> bool:
    home, before = evidence.subject.path, mention.before[-120:]
    if files.kind(home) == "template":
        return bool(re.search(r'\b(template|block) +"?$', before)) or mention.after[:1] == "("
    if posixpath.basename(home) == "package.json":
        return bool(_RUNS_A_SCRIPT.search(before))
    if re.search(r"(?i)(make|just)file|\.mk$", home):
        is_needed = mention.path == home and _PREREQUISITE.fullmatch(before)
        return bool(is_needed or _RUNS_A_RULE.search(before))
    return files.kind(mention.path) == "shell" and is_distinctive(mention.name)


def _column(mention: Mention, evidence: Evidence) -> bool:
    document = evidence.search.repository.document(mention.path)
    statement = document.statement(mention) if document.kind in ("source", "sql") else mention.text
    if not literals.SQL.search(statement):
        return False
    if table := evidence.subject.owner:
        return bool(re.search(rf"\b{table}\b", statement))
    names_a_table = re.search(r"(?i)\b(from|join|into|update|on)\s+\W?$", mention.before)
    return is_distinctive(mention.name) or bool(names_a_table)


def _key(mention: Mention, evidence: Evidence) -> bool:
    if mention.role != mentions.ATTRIBUTE:
        is_read = mention.before.rstrip().endswith((".", "{"))
        return files.kind(mention.path) == "template" and is_read
    subject = evidence.subject
    objects = {files.module_name(subject.path), *(each.qualifier for each in subject.replaced)}
    is_still_set = any(each.role == mentions.KEY for each in evidence.live)
    is_its_object = bool(mention.qualifier) and mention.qualifier in objects
    is_sent_there = files.family(subject.path) not in ("", files.family(mention.path))
    return (is_its_object or is_sent_there) and not is_still_set


_FORMS = {
    model.ENV: _variable,
    model.OPTION: _option,
    model.ROUTE: _route,
    model.TARGET: _target,
    model.COLUMN: _column,
}
