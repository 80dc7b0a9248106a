"""Literals that programs agree on: how to spot one, and what its declaration looks like."""

from __future__ import annotations

import re
from collections.abc import Iterator

from donegate.impact import files, mentions, model
from donegate.impact.documents import Document
from donegate.impact.mentions import Mention
from donegate.impact.model import Subject

SQL = re.compile(
    r"(?is)\b(select\s.+\sfrom|insert\s+into|update\s.+\sset|delete\s+from"
    r"|(create|alter)\s+(\w+\s+){0,2}(table|view|index))\s"
)

_QUOTED = re.compile(r"""["'`](?:[A-Z]+ )?([^\s"'`]{3,120})["'`]""")
_PARAMETER = re.compile(r"<[^>]*>|\$?\{[^}]*\}|(?<=/):\w+|%\w|[?#*^$(].*")
_COMPOUND = re.compile(r"[\w/-]+(?:[.:/-]+[\w-]*)*")
_HYPHENATED = re.compile(r"(?<![\w-])(?:--[A-Za-z]\w*(?:-\w+)*|[A-Za-z]\w*(?:-\w+)+)")
_WORD = re.compile(r"(?<!\w)(?<![A-Za-z-]-)[A-Za-z_]\w+\b(?!-[A-Za-z])")

_READS_ENV = re.compile(r"(?i)(env(iron|var)?\w*(\.\w+|::var\w*|!)?)[\[(.\s=:]+[\"']?$")
_ADDS_OPTION = re.compile(
    r"(?i)(add_?(argument|option)|\boption|\blong|flag(s|set)?(\(\))?\.\w+)\s*[(=][^()]*$"
)
_ADDS_ROUTE = re.compile(
    r"(?i)(^|[.@\[\s_])(route|get|post|put|patch|delete|all|use|handle(func)?|path|url(_rule)?"
    r"|nest|mount|group|resource|websocket)\([^()]*$"
)
_CLIENT = re.compile(r"(?i)client|request|axios|fetch|agent|session|await|\bos\.|\$\.")
_NAMES_A_TABLE = re.compile(
    r"(?i)\b(table|view|exists|column|add)\s+[\"`\[]?(\w+\.)?$"
    r"|(__tablename__|db_table|db_column|table_?name)\s*[=:]\s*[\"']$"
)
_CREATES_TABLE = re.compile(
    r"(?i)create\s+(?:\w+\s+)?table\s+(?:if not exists\s+)?[\"`]?(?:\w+\.)?(\w+)"
)
_NAMES_A_BLOCK = re.compile(r"\b(block|macro|define)\s+\"?$")

_N = r"""["`']?(?:\w+\.)?(?P<{}>\w+)["`']?"""
_TABLE, _OLD, _NEW = (_N.format(group) for group in ("table", "old", "new"))
_ALTER = r"alter\s+table\s+(?:if\s+exists\s+|only\s+)?"
_SCHEMA_STEPS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_ALTER}{_TABLE}\s+rename\s+(?:column\s+)?{_OLD}\s+to\s+{_NEW}",
        rf"{_ALTER}{_OLD}\s+rename\s+to\s+{_NEW}",
        rf"{_ALTER}{_TABLE}\s+drop\s+column\s+(?:if\s+exists\s+)?{_OLD}",
        rf"drop\s+table\s+(?:if\s+exists\s+)?{_OLD}",
        rf"alter_column\(\s*{_TABLE},\s*{_OLD},\s*new_column_name={_NEW}",
        rf"drop_column\(\s*{_TABLE},\s*{_OLD}",
        rf"rename_?(?:column|table)\(\s*{_OLD},\s*{_NEW}\s*\)",
    )
]
_UNDOING = re.compile(r"(?i)def downgrade|(exports\.|function |async |goose |migrate[: ])down\b")


def candidates(line: str) -> list[str]:
    """Whatever on a line could be a name or a literal, the most specific first."""
    found = []
    for quoted in _QUOTED.findall(line):
        pieces = _PARAMETER.split(quoted) if "/" in quoted else [quoted]
        found += [piece.rstrip("/") for piece in pieces if _COMPOUND.fullmatch(piece)]
    found += _HYPHENATED.findall(line) + _WORD.findall(line)
    return [each for each in dict.fromkeys(found) if re.search(r"[A-Za-z]\w", each)]


def declared_as(mention: Mention, document: Document) -> str:
    """The kind of literal that this mention brings into being, if it does."""
    if mention.role == mentions.COMMENT:
        return ""
    if _declares_column(mention, document):
        return model.COLUMN
    if document.kind == "source":
        return _declared_in_source(mention)
    starts_line = re.fullmatch(r"""[\s-]*(export |function |ENV |ARG )?["']?""", mention.before)
    if document.kind == "template":
        return model.TARGET if _NAMES_A_BLOCK.search(mention.before) else ""
    if document.kind == "shell" and starts_line:
        is_rule = not mention.before and re.match(r":(?!=)", mention.after)
        if is_rule or mention.after.lstrip().startswith("()") or "function" in mention.before:
            return model.TARGET
    if starts_line and re.match(r"""["']?\s*[:?]?[:=]""", mention.after):
        in_scripts = mention.path.endswith("package.json") and _is_script(mention, document)
        return model.TARGET if in_scripts else model.KEY
    return ""


def table_of(mention: Mention, document: Document) -> str:
    found = _CREATES_TABLE.search(document.statement(mention))
    return found[1] if found and found[1] != mention.name else ""


def _declares_column(mention: Mention, document: Document) -> bool:
    if document.kind != "sql" and mention.role != mentions.STRING:
        return False
    statement = document.statement(mention)
    if _NAMES_A_TABLE.search(mention.before):
        creates = re.search(r"(?i)\b(create|add)\s", statement) and not re.search(
            r"(?i)alter\s+table\s+\S*$", mention.before
        )
        return bool(creates) or mention.string == mention.name
    opens_item = re.search(r"""(^|[(,])\s*["`']?$""", mention.before)
    typed = re.match(r"""["`]?\s+[A-Za-z]""", mention.after)
    return bool(opens_item and typed and _CREATES_TABLE.search(statement))


def _declared_in_source(mention: Mention) -> str:
    if mention.name.isupper() and _READS_ENV.search(mention.before):
        return model.ENV
    if mention.role != mentions.STRING or files.is_test(mention.path):
        return ""
    context = f"{mention.callee}(" if mention.callee else mention.before
    if mention.name.isupper() and _READS_ENV.search(context):
        return model.ENV
    is_option = mention.string.startswith("-") or (
        mention.string == mention.name and re.search(r"(?i)long|flag", context)
    )
    if is_option and mention.name.lstrip("-") != "" and _ADDS_OPTION.search(context):
        return model.OPTION
    is_path = "/" in mention.string and "://" not in mention.string
    if is_path and _ADDS_ROUTE.search(context) and not _CLIENT.search(mention.before + context):
        return model.ROUTE
    return ""


def _is_script(mention: Mention, document: Document) -> bool:
    head = "\n".join(document.lines[: mention.line - 1])
    return re.search(r'"scripts"\s*:\s*\{(?:[^"}]|"(?:[^"\\]|\\.)*")*$', head) is not None


def may_alter_schema(path: str) -> bool:
    return (files.is_migration(path) or path.endswith(".sql")) and not re.search(r"down\b", path)


def schema_steps(path: str, added: str) -> Iterator[Subject]:
    """A new migration removes a column without removing a word from any file."""
    if not may_alter_schema(path):
        return
    forward = _UNDOING.split(added)[0]
    for pattern in _SCHEMA_STEPS:
        for step in pattern.finditer(forward):
            names = step.groupdict()
            brought_back = rf"(?i)\b(to|table|view|exists|column|add)\s+\W?{names['old']}\b"
            if not re.search(brought_back, forward[step.end() :]):
                successor, table = names.get("new") or "", names.get("table") or ""
                yield Subject(names["old"], model.COLUMN, path, successor=successor, owner=table)
