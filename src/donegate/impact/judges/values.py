"""Uses of a literal: a key, column, route, flag, target or environment variable."""

from __future__ import annotations

import re
from functools import cached_property

from donegate.impact import files, literals, mentions, model
from donegate.impact.evidence import Evidence
from donegate.impact.mentions import Mention, is_distinctive
from donegate.impact.model import UNRELATED, Verdict

_OTHER_PROGRAM = re.compile(
    r"\b(git|cargo|npm|npx|pnpm|yarn|docker|curl|wget|pip3?|uv|apt(-get)?|apk|brew|tar|gh|go|"
    r"kubectl|helm|pytest|rsync|grep|sed|rustup)\b(?!.*( -- | run | exec ))"
)
_RUNS_A_TARGET = re.compile(
    r"\b(make|MAKE\)|just|run|yarn|pnpm|run-[sp]|template|block) +(\S+ +)*\"?$"
)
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
        return [mention for mention in self._evidence.live if self._is_whole(mention)]

    @cached_property
    def _still_declared(self) -> bool:
        if self._subject.kind in (model.KEY, model.VALUE):
            return any(
                each.role in (mentions.DEFINITION, mentions.MEMBER) for each in self._remaining
            )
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
        return len(changed) >= (2 if self._subject.kind == model.VALUE else 1)

    def judge(self, mention: Mention) -> Verdict:
        subject, evidence = self._subject, self._evidence
        if not self._is_whole(mention) or evidence.search.is_added(mention):
            return UNRELATED
        in_form = self._is_in_form(mention)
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
            is_exact = mention.role == mentions.TEXT or mention.string == mention.name
            return in_form or (is_exact and not self._is_a_namesake(mention))
        if kind in (model.KEY, model.VALUE):
            return False
        # To set a variable that nothing reads any more is untidy, but it breaks nothing.
        return in_form and (renamed or (kind != model.ENV and self._distinctive))

    def _is_a_namesake(self, mention: Mention) -> bool:
        """Two config files may each have a key or a job of one name, and two tables a column."""
        declared = literals.declared_as(mention, self._document(mention.path))
        if self._subject.kind == model.COLUMN:
            return files.kind(mention.path) == "sql"
        return bool(declared) and not any(files.family(m.path) for m in self._subject.replaced)

    def _is_whole(self, mention: Mention) -> bool:
        """Not `--dry` in `--dry-run`, nor the route `/users` in a file's path."""
        if re.match(r"-[A-Za-z]", mention.after) and mention.role in (
            mentions.STRING,
            mentions.TEXT,
        ):
            return False
        if mention.name.startswith("/"):
            return mention.role != mentions.MODULE and not re.match(r"\.\w", mention.after)
        return not re.search(r"[A-Za-z]-$", mention.before) or mention.name.isupper()

    def _is_alike(self, mention: Mention) -> bool:
        """Does it stand as the name stood where the diff replaced it?"""
        return any(
            (each.before[-4:].strip(), each.after[:1])
            == (mention.before[-4:].strip(), mention.after[:1])
            for each in self._subject.replaced
        )

    def _is_in_form(self, mention: Mention) -> bool:
        """Is it written as that kind of literal is used?"""
        subject, before = self._subject, mention.before
        if mention.role == mentions.COMMENT:
            return False
        if subject.kind == model.ENV:
            if files.kind(mention.path) == "source":
                return mention.string == mention.name or "env" in before[-12:].lower()
            return not before.endswith(("secrets.", "vars."))
        if subject.kind == model.OPTION:
            dashed = mention.name.startswith("-") or re.search(r"(?<![\w-])--?$", before)
            return bool(dashed) and not _OTHER_PROGRAM.search(before) and not _is_css(mention)
        if subject.kind == model.ROUTE:
            other_site = re.search(r"//(?!localhost|127\.|0\.0)[\w-]+\.[\w.-]+[\w/.-]*$", before)
            in_url = mention.name.startswith("/") or before.endswith("/")
            starts_url = re.search(r"""(["'`}\d]|localhost|\$\w+|^\s*|\s)/?$""", before)
            is_text = mention.role in (mentions.STRING, mentions.TEXT)
            return bool(is_text and in_url and (starts_url or self._distinctive) and not other_site)
        if subject.kind == model.TARGET:
            in_script = files.kind(mention.path) == "shell" and (
                self._distinctive and files.kind(subject.path) == "shell"
            )
            return in_script or bool(_RUNS_A_TARGET.search(before[-120:]))
        statement = self._document(mention.path).statement(mention)
        if subject.kind == model.COLUMN:
            if files.kind(mention.path) not in ("source", "sql"):
                statement = mention.text
            if subject.owner:
                return bool(
                    literals.SQL.search(statement) and re.search(rf"\b{subject.owner}\b", statement)
                )
            return bool(literals.SQL.search(statement)) and (
                self._distinctive
                or bool(re.search(r"(?i)\b(from|join|into|update|on)\s+\W?$", before))
            )
        if mention.role == mentions.ATTRIBUTE:  # of an object whose key it was
            receivers = {each.qualifier for each in subject.replaced} | {
                files.module_name(subject.path)
            }
            is_set = any(each.role == mentions.KEY for each in self._remaining)
            return bool(mention.qualifier) and mention.qualifier in receivers and not is_set
        return files.kind(mention.path) == "template" and before.rstrip().endswith(("{{", ".", "{"))


def _is_css(mention: Mention) -> bool:
    return files.kind(mention.path) == "style" or mention.before.endswith(("var(", "var(--"))
