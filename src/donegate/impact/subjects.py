"""What a diff removed, renamed or reshaped."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from donegate.impact import files, literals, may_declare, mentions, model, signatures
from donegate.impact.changes import Changes
from donegate.impact.documents import Document
from donegate.impact.edits import Edit
from donegate.impact.mentions import Mention, is_distinctive, parts
from donegate.impact.model import Subject

_SITES_A_NAME = 6
_PORTION = 5000  # mentions and subjects that are held at a time
_CODE_KINDS = {
    mentions.DEFINITION: model.NAME,
    mentions.MEMBER: model.MEMBER,
    mentions.LOCAL: model.LOCAL,
}
_BINDS = (mentions.DEFINITION, mentions.IMPORT, mentions.MODULE)
_LITERALS = (
    model.COLUMN,
    model.ENV,
    model.OPTION,
    model.ROUTE,
    model.TARGET,
    model.KEY,
    model.VALUE,
    model.WORD,
)
_EXPORTS = re.compile(
    r"^export (?:async )?(?:function|const|let|class|type|interface|enum) (\w+)"
    r"|^(?:export |module\.exports = )\{([\w\s,]*)\}(?! from)",
    re.MULTILINE,
)
_LOOKS_UP = re.compile(
    r"""([\w\])]\[|\b(get|pop|setdefault|[gs]etattr)\w*\(.*|\w:|name ?= ?)["']$"""
)
_MACRO = re.compile(r"^\s*(\w+! ?[({]\s*|(pub )?(static( ref)?|const|struct) )$")
_VERSION = re.compile(r"\d\.\d|[0-9a-f]{12}|^v\d+$")


def in_portions(changes: Changes) -> Iterator[list[Subject]]:
    """All of an ordinary change at once, and a vast one a few files at a time."""
    found: list[Subject] = []
    sites: dict[str, list[Mention]] = {}
    held = 0
    for edit in changes.that_take_away():
        lost = _lost_mentions(edit)
        for mention in lost:
            sites.setdefault(mention.name, []).append(mention)
        found += _of_edit(edit, lost)
        held += len(lost)
        if held + len(found) > _PORTION:
            yield _distinct(found, sites)
            found, sites, held = [], {}, 0
    yield _distinct(found, sites)


def _counts(edit: Edit) -> bool:
    return files.is_live(edit.old.path) or files.is_migration(edit.old.path)


def _lost_mentions(edit: Edit) -> list[Mention]:
    return [
        mention
        for name, numbers in (edit.lost.items() if _counts(edit) else ())
        for number in _telling_lines(edit.old, name, numbers)
        for mention in edit.old.mentions_on(number, name)
    ]


def _of_edit(edit: Edit, lost: list[Mention]) -> Iterator[Subject]:
    path = edit.old.path
    if edit.is_gone:
        successor = edit.new.path if edit.new.path != path else ""
        name = files.module_name(path) if files.family(path) else posixpath.basename(path)
        yield Subject(name, model.FILE, path, successor=successor)
    if edit.added:
        yield from literals.schema_steps(edit.new.path, edit.added_text)
    for mention in lost:
        if subject := _subject(edit, mention):
            yield subject
            yield from _other_spellings(subject, edit)
    if _counts(edit):
        yield from signatures.changed(edit)
        yield from _no_longer_exported(edit)


def _telling_lines(document: Document, name: str, numbers: list[int]) -> list[int]:
    """Of many lines, the first few, and a few that may define the name or that quote it."""
    if len(numbers) <= _SITES_A_NAME:
        return numbers
    defining = [n for n in numbers if may_declare(document.lines[n - 1], name)]
    quoting = [n for n in numbers if any(q + name in document.lines[n - 1] for q in "'\"")]
    return sorted({n for some in (numbers, defining, quoting) for n in some[:_SITES_A_NAME]})


def _subject(edit: Edit, mention: Mention) -> Subject | None:
    name, path = mention.name, edit.new.path
    subject = Subject(name, model.WORD, path, mention.line, edit.successor(mention.line, name))
    if kind := model.NAME if _passes_on(mention) else _CODE_KINDS.get(mention.role, ""):
        owner = mention.owner if kind == model.MEMBER else ""
        # Locals and the fields of unnamed types come and go with the code around them.
        is_unowned = kind == model.MEMBER and not owner and mention.qualifier in (None, "this")
        is_passing = kind == model.LOCAL or is_unowned
        if not _is_gone(mention, kind, edit) or (is_passing and not subject.successor):
            return None
        return replace(subject, kind=kind, owner=owner, inherits=mention.inherits)
    if _VERSION.search(name) or mention.role == mentions.MODULE:
        return None
    if kind := literals.declared_as(mention, edit.old):
        owner = literals.table_of(mention, edit.old) if kind == model.COLUMN else ""
        return replace(subject, kind=kind, owner=owner)
    if mention.role == mentions.KEY or _is_key(mention):
        subject.kind = model.KEY
    elif mention.role in (mentions.STRING, mentions.TEXT):
        subject.kind = model.VALUE
    is_whole = mention.string == name or subject.kind == model.KEY
    is_telling = is_whole and is_distinctive(name) and edit.new.text and not files.is_test(path)
    return subject if subject.successor or is_telling else None


def _other_spellings(subject: Subject, edit: Edit) -> Iterator[Subject]:
    """Argument parsers turn a flag into an attribute, and clap a field into a flag."""

    def respelt(kind: str, spell: Callable[[list[str]], str]) -> Subject:
        name, successor = (
            each and spell(parts(each)) for each in (subject.name, subject.successor)
        )
        return replace(subject, kind=kind, name=name, successor=successor, owner="")

    family = files.family(subject.path)
    if subject.kind == model.OPTION and family == "python":
        yield respelt(model.KEY, "_".join)
    elif subject.kind == model.OPTION and family == "javascript":
        yield respelt(model.KEY, lambda words: words[0] + "".join(map(str.title, words[1:])))
    elif subject.kind == model.MEMBER and family == "rust":
        attribute = edit.old.lines[subject.line - 2]
        if re.search(r"#\[(arg|clap|structopt)\(.*\blong\s*[,)]", attribute):
            yield respelt(model.OPTION, lambda words: f"--{'-'.join(words)}")


def _no_longer_exported(edit: Edit) -> Iterator[Subject]:
    """A JavaScript module can take a name from its importers and keep it for itself."""
    if files.family(edit.old.path) != "javascript" or not edit.new.text:
        return
    listed = " ".join(part for found in _EXPORTS.findall(edit.old.text) for part in found)
    removed = "\n".join(edit.old.lines[line - 1] for line in edit.removed)
    for name in sorted(set(re.findall(r"\w+", listed)) & set(re.findall(r"\w+", removed))):
        own = [each for each in edit.mentions_now(name) if each.role == mentions.DEFINITION]
        if own and not _is_exported(name, edit.new):
            yield Subject(name, model.NAME, edit.new.path, own[0].line)


def _is_exported(name: str, document: Document) -> bool:
    """Errs towards yes: any statement that exports something and holds the name counts."""
    return bool(re.search(rf"\bexports?\b(.*|[^\n(]*\{{[^;]*?)\b{name}\b", document.text))


def _passes_on(mention: Mention) -> bool:
    """Is it an import that is there for other modules to import?"""
    return mention.role == mentions.IMPORT and (
        mention.path.endswith("__init__.py")
        or mention.before.lstrip().startswith(("export ", "pub use "))
    )


def _is_gone(old: Mention, kind: str, edit: Edit) -> bool:
    others = edit.mentions_now(old.name)
    if old.path.endswith(".rs") and any(
        _MACRO.search(m.before) for m in others if m.line in edit.added
    ):
        return False  # a macro may define it now
    if kind != model.MEMBER:
        roles = (*_BINDS, mentions.LOCAL, mentions.UNPACKED) if kind == model.LOCAL else _BINDS
        return not any(each.role in roles and not each.string for each in others)
    if old.owner and not edit.new.count(old.owner):
        # The whole class went, which is one cause. It may have been renamed, though.
        lines = edit.lost.get(old.owner, ())
        if not any(edit.successor(line, old.owner) for line in lines[:_SITES_A_NAME]):
            return False
        return not any(each.role == mentions.MEMBER for each in others)
    return not any(each.role == mentions.MEMBER and each.owner == old.owner for each in others)


def _is_key(mention: Mention) -> bool:
    """Text that looks something up or labels it: a subscript, a struct tag, an element's id."""
    if mention.role != mentions.STRING:
        return mention.role == mentions.TEXT and mention.before.endswith(' id="')
    is_label = mention.name.isupper() or re.match(r"""["']\s*:""", mention.after)
    return bool(_LOOKS_UP.search(mention.before) or (mention.string == mention.name and is_label))


def _distinct(found: list[Subject], sites: dict[str, list[Mention]]) -> list[Subject]:
    """A literal counts once, as the most telling kind that it was seen as."""

    def rank(subject: Subject) -> tuple[int, bool, bool]:
        place = _LITERALS.index(subject.kind) if subject.kind in _LITERALS else -1
        return place, not subject.successor, files.is_test(subject.path)

    defined = {each.name for each in found if each.kind in (model.NAME, model.MEMBER)}
    paths = {(each.path, each.line): each.name for each in found if "/" in each.name}
    kept: dict[tuple[object, ...], Subject] = {}
    for subject in sorted(found, key=rank):
        place = () if subject.kind in _LITERALS else (subject.kind, subject.path, subject.owner)
        segments = paths.get((subject.path, subject.line), "").split("/")
        is_segment = subject.kind in _LITERALS and subject.name in segments
        if not is_segment and (subject.kind != model.WORD or subject.name not in defined):
            kept.setdefault((subject.name, *place), subject)
    for subject in kept.values():
        subject.replaced = sites.get(subject.name, [])
    return [subject for subject in kept.values() if subject.name]
