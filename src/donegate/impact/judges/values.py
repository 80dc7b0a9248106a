"""Uses of a literal: a key, column, route, flag, target or environment variable."""

from __future__ import annotations

import re
from functools import cached_property

from donegate.impact import files, literals, mentions, model
from donegate.impact.evidence import Evidence
from donegate.impact.judges import forms
from donegate.impact.mentions import Mention, is_distinctive, parts
from donegate.impact.model import UNRELATED, Verdict

_FIELDS = (mentions.KEY, mentions.UNPACKED, mentions.ATTRIBUTE, mentions.MEMBER)
_BINDINGS = (mentions.DEFINITION, mentions.LOCAL)
_FEW_FILES = 2  # a rename that was left out of more files than this was not meant for them


class Judge:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._subject = evidence, evidence.subject
        self._document = evidence.search.repository.document
        self._distinctive = is_distinctive(self._subject.name)

    @cached_property
    def _remaining(self) -> list[Mention]:
        return [mention for mention in self._evidence.live if _is_whole(mention)]

    @cached_property
    def _still_declared(self) -> bool:
        subject = self._subject
        if subject.kind == model.OPTION and subject.path.endswith(".rs") and not subject.successor:
            fields = self._document(subject.path).mentions("_".join(parts(subject.name)))
            if any(each.role == mentions.MEMBER for each in fields):
                return True  # clap derives the flag from the field
        if subject.kind in (model.KEY, model.VALUE):
            return any(m.role in (mentions.DEFINITION, mentions.MEMBER) for m in self._remaining)
        return any(self._declares(each) for each in self._remaining if not files.is_test(each.path))

    def _declares(self, mention: Mention) -> bool:
        document = self._document(mention.path)
        if literals.declared_as(mention, document) != self._subject.kind:
            return False
        if self._subject.kind == model.COLUMN:
            same_table = literals.table_of(mention, document) == self._subject.owner
            return same_table and not files.is_migration(self._subject.path)
        return True

    @cached_property
    def _renamed_all_over(self) -> bool:
        """Did the diff rename it in more places than it left? Then it meant to reach them all."""
        changed = {each.path for each in self._subject.replaced if not files.is_test(each.path)}
        left = {each.path for each in self._remaining}
        if not (self._evidence.renamed and self._distinctive and len(left) <= _FEW_FILES):
            return False
        # One use that changes may only be choosing another value, or another variable.
        is_a_choice = self._subject.kind == model.VALUE or self._still_declared
        return len(changed) >= (2 if is_a_choice else 1)

    def judge(self, mention: Mention) -> Verdict:
        subject, evidence = self._subject, self._evidence
        if not _is_whole(mention) or evidence.search.is_added(mention):
            return UNRELATED
        in_form = forms.fits(mention, evidence)
        is_literal = mention.role in (mentions.STRING, mentions.TEXT) or in_form
        is_field = mention.role in _FIELDS
        score = 0.15 + 0.3 * self._distinctive + 0.2 * in_form + 0.1 * self._is_alike(mention)
        score += 0.2 * evidence.renamed
        if subject.kind == model.WORD:
            return Verdict(score * (0.1 if mention.role in _BINDINGS else 0.4))
        if not is_literal:
            score *= 0.7 if is_field else 0.3
        elif " " in mention.string and not in_form:
            score *= 0.6
        if subject.kind == model.VALUE:
            score *= 0.8 if evidence.renamed else 0.4
        if self._still_declared:
            score *= 0.8 if evidence.renamed else 0.4
        if evidence.kept_on_purpose or not evidence.complete:
            return Verdict(score * 0.7)
        return Verdict(score, broken=is_literal and self._is_shown(mention, in_form))

    def _is_shown(self, mention: Mention, in_form: bool) -> bool:
        kind, renamed = self._subject.kind, self._evidence.renamed
        if self._still_declared:
            return kind == model.ENV and in_form and self._renamed_all_over
        if kind in (model.KEY, model.VALUE, model.COLUMN) and self._renamed_all_over:
            is_exact = mention.role == mentions.TEXT or mention.string.lstrip("#") == mention.name
            return in_form or (is_exact and not self._is_a_namesake(mention))
        if kind in (model.KEY, model.VALUE):
            return False
        # To set a variable that nothing reads any more is untidy, but it breaks nothing.
        return in_form and (renamed or (kind != model.ENV and self._distinctive))

    def _is_a_namesake(self, mention: Mention) -> bool:
        """Two config files may each have a key or a job of one name, and two tables a column."""
        if files.kind(mention.path) == "style":  # a class beside the id of that name
            return mention.before[-1:] not in {m.before[-1:] for m in self._subject.replaced}
        declared = literals.declared_as(mention, self._document(mention.path))
        if self._subject.kind == model.COLUMN:
            return files.kind(mention.path) == "sql"
        return bool(declared) and not any(files.family(m.path) for m in self._subject.replaced)

    def _is_alike(self, mention: Mention) -> bool:
        """Does it stand as the name stood where the diff replaced it?"""
        return _surroundings(mention) in map(_surroundings, self._subject.replaced)


def _surroundings(mention: Mention) -> tuple[str, str]:
    return mention.before[-4:].strip(), mention.after[:1]


def _is_whole(mention: Mention) -> bool:
    """Not `--dry` in `--dry-run`, nor the route `/users` in a file's path."""
    is_text = mention.role in (mentions.STRING, mentions.TEXT)
    if is_text and re.match(r"-[A-Za-z]", mention.after):
        return False
    if mention.name.startswith("/"):
        return mention.role != mentions.MODULE and not re.match(r"\.\w", mention.after)
    return not re.search(r"[A-Za-z]-$", mention.before) or mention.name.isupper()
