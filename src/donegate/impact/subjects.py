"""What a diff removed, renamed or reshaped."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from donegate.impact import files, literals, may_declare, mentions, model, signatures
from donegate.impact.documents import Document
from donegate.impact.edits import Edit
from donegate.impact.mentions import Mention, is_distinctive
from donegate.impact.model import Subject
from donegate.impact.repository import Repository
from donegate.tree.content import Change

_SITES_A_NAME = 6  # of the removed lines that hold a name, this many are looked at
_CODE_KINDS = {
    mentions.DEFINITION: model.NAME,
    mentions.MEMBER: model.MEMBER,
    mentions.LOCAL: model.LOCAL,
}
_BINDS = (mentions.DEFINITION, mentions.IMPORT, mentions.MODULE)
_VERSION = re.compile(r"\d\.\d|[0-9a-f]{12}|^v\d+$")


def read_edits(repository: Repository) -> list[Edit]:
    """One for each changed file. A deleted file is paired with the one that it was moved to."""
    diff = repository.diff
    changes = [change for change in diff.changes if not change.opaque]
    texts = {c.path: (diff.old_text(c.path) or "", diff.new_text(c.path) or "") for c in changes}
    added = [change for change in changes if not change.old]
    edits = []
    for change in changes:
        repository.check_time()
        if not change.old:
            continue
        moved = None if change.new else _destination(change, added, texts)
        if moved:
            added.remove(moved)
        now = (moved or change).path
        edits.append(
            Edit(Document(change.path, texts[change.path][0]), Document(now, texts[now][1]))
        )
    return edits + [Edit(Document(c.path, ""), Document(c.path, texts[c.path][1])) for c in added]


def _destination(
    gone: Change, added: list[Change], texts: dict[str, tuple[str, str]]
) -> Change | None:
    lines = set(texts[gone.path][0].splitlines())

    def likeness(change: Change) -> tuple[float, bool]:
        same_name = posixpath.basename(change.path) == posixpath.basename(gone.path)
        if change.new == gone.old:
            return 1, same_name
        others = set(texts[change.path][1].splitlines()) if same_name or len(added) < 30 else set()
        return len(lines & others) / max(len(lines | others), 1), same_name

    best = max(added, key=likeness, default=None)
    return best if best and likeness(best)[0] >= 0.5 else None


def find(repository: Repository, edits: list[Edit]) -> list[Subject]:
    deleted = {change.path for change in repository.diff.changes if not change.new}
    found: list[Subject] = []
    sites: dict[str, list[Mention]] = {}
    for edit in edits:
        repository.check_time()
        path = edit.old.path
        if path in deleted:
            successor = edit.new.path if edit.new.path != path else ""
            name = files.module_name(path) if files.family(path) else posixpath.basename(path)
            found.append(Subject(name, model.FILE, path, successor=successor))
        if edit.added:
            found += literals.schema_steps(edit.new.path, edit.added_text)
        if files.is_live(path) or files.is_migration(path):
            found += _lost(edit, sites)
            found += signatures.changed(edit)
    for subject in found:
        subject.replaced = sites.get(subject.name, [])
    return _distinct(found)


def _lost(edit: Edit, sites: dict[str, list[Mention]]) -> Iterator[Subject]:
    for name, numbers in edit.lost.items():
        if len(numbers) > _SITES_A_NAME:
            numbers.sort(key=lambda n: not may_declare(edit.old.lines[n - 1], name))
        for number in numbers[:_SITES_A_NAME]:
            mention = edit.old.mention_on(number, name)
            if mention is None or mention.role == mentions.COMMENT:
                continue
            sites.setdefault(name, []).append(mention)
            if subject := _subject(edit, mention):
                yield subject


def _subject(edit: Edit, mention: Mention) -> Subject | None:
    name, path = mention.name, edit.old.path
    declared = literals.declared_as(mention, edit.old)
    kind = model.NAME if _passes_on(mention) else _CODE_KINDS.get(mention.role, "")
    if kind:
        if _still_defined(mention, kind, edit.new):
            return None
    elif not declared and mention.role not in (mentions.STRING, mentions.TEXT, mentions.KEY):
        return None
    successor = edit.successor(mention.line, name)
    if kind:
        owner = mention.owner if kind == model.MEMBER else ""
        if kind == model.LOCAL and not successor:
            return None
        return Subject(name, kind, path, mention.line, successor, owner, mention.inherits)
    if _VERSION.search(name):
        return None
    if declared:
        owner = literals.table_of(mention, edit.old) if declared == model.COLUMN else ""
        return Subject(name, declared, path, mention.line, successor, owner)
    whole = mention.string == name
    if successor or (whole and is_distinctive(name) and edit.new.text and not files.is_test(path)):
        keyed = mention.role == mentions.KEY or _is_key(mention)
        return Subject(name, model.KEY if keyed else model.VALUE, path, mention.line, successor)
    return None


def _passes_on(mention: Mention) -> bool:
    """Is it an import that is there for other modules to import?"""
    return mention.role == mentions.IMPORT and (
        mention.path.endswith("__init__.py")
        or mention.before.lstrip().startswith(("export ", "pub use "))
    )


def _still_defined(old: Mention, kind: str, now: Document) -> bool:
    others = now.mentions(old.name)
    if kind == model.MEMBER:
        return any(each.role == mentions.MEMBER and each.owner == old.owner for each in others)
    roles = (*_BINDS, mentions.LOCAL) if kind == model.LOCAL else _BINDS
    return any(each.role in roles for each in others)


def _is_key(mention: Mention) -> bool:
    """A string that looks something up, labels something, or is a struct tag."""
    if mention.role != mentions.STRING:
        return False
    return bool(
        re.search(
            r"""([\w\])]\[|\b(get|pop|setdefault|[gs]etattr)\w*\(.*|\w:|name ?= ?)["']$""",
            mention.before,
        )
        or (mention.string == mention.name and re.match(r"""["']\s*:""", mention.after))
    )


def _distinct(found: list[Subject]) -> list[Subject]:
    """A literal counts once, as the most telling kind that it was seen as."""
    order = (
        model.COLUMN,
        model.ENV,
        model.OPTION,
        model.ROUTE,
        model.TARGET,
        model.KEY,
        model.VALUE,
    )

    def rank(subject: Subject) -> tuple[int, bool, bool]:
        place = order.index(subject.kind) if subject.kind in order else -1
        return place, not subject.successor, files.is_test(subject.path)

    kept: dict[tuple[object, ...], Subject] = {}
    for subject in sorted(found, key=rank):
        is_literal = subject.kind in order
        place = () if is_literal else (subject.kind, subject.path, subject.owner)
        kept.setdefault((subject.name, *place), subject)
    return list(kept.values())
