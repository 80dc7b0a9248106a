"""Uses of a method, field or variant. No types are inferred, so the name has to tell."""

from __future__ import annotations

import re
from functools import cached_property

from donegate.impact import files, mentions
from donegate.impact.evidence import Evidence
from donegate.impact.judges.imports import Imports
from donegate.impact.judges.names import BUILT_IN
from donegate.impact.mentions import Mention, is_distinctive, parts
from donegate.impact.model import UNRELATED, Verdict
from donegate.impact.modules import OUTSIDE

# Methods of each language's own types, which projects also like to give to theirs.
_STANDARD = re.compile(
    r"(as|to|into)_(str|string|slice|vec|ref|mut|bytes|iter|inner|owned|path)|is_(empty|some|none|ok|err)"
    r"|(starts|ends)_?[wW]ith|iter_mut|get_mut|to(String|JSON|Array)|forEach|indexOf|IsZero"
    r"|(add|remove)EventListener|(Read|Write)(String|Byte|File|Header|All)|StatusCode|status_code"
)
_COLUMN = re.compile(r".*= *(\w+\.)?(Column|mapped_column|\w+Field)\(")
_FEW_FILES = 3
_KEYS = (mentions.KEY, mentions.UNPACKED)
_SELF = ("self", "this", "cls", "Self")


class Judge:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._subject = evidence, evidence.subject
        self._imports = Imports(evidence.search, evidence.subject.path)
        self._family = files.family(self._subject.path)
        self._distinctive = is_distinctive(self._subject.name)
        self._receivers = {each.qualifier for each in self._subject.replaced} - {None, "", *_SELF}

    @cached_property
    def _others(self) -> list[Mention]:
        subject = self._subject
        return [
            mention
            for mention in self._evidence.found
            if files.family(mention.path) == self._family
            and (mention.role in (mentions.MEMBER, mentions.DEFINITION) or _holds_function(mention))
            and not (subject.signatures and mention.owner == subject.owner)
        ]

    @cached_property
    def _alone(self) -> bool:
        return self._evidence.complete and not self._others

    @cached_property
    def _moved(self) -> bool:
        return any(each.owner == self._subject.owner != "" for each in self._others)

    @cached_property
    def _may_be_inherited(self) -> bool:
        """An override that is deleted leaves the method of the base class in its place."""
        if self._subject.signatures:
            return False
        # Go embeds, and a declaration file only describes what other code provides.
        inherits = self._subject.inherits or self._subject.path.endswith((".go", ".d.ts", ".pyi"))
        if _STANDARD.fullmatch(self._subject.name) and not self._subject.successor:
            return True
        return inherits and not (self._evidence.renamed and self._alone)

    def judge(self, mention: Mention) -> Verdict:
        if mention.role == mentions.TEXT or mention.role == mentions.STRING:
            return self._in_text(mention)
        if files.family(mention.path) != self._family:
            is_read = mention.role in (mentions.ATTRIBUTE, *_KEYS)
            return Verdict(0.35 if is_read and self._distinctive else 0)
        if mention.role == mentions.MEMBER:
            return self._override(mention)
        if mention.role not in (mentions.ATTRIBUTE, mentions.IMPORT, *_KEYS):
            return Verdict(0.1 if mention.role == mentions.USE and self._distinctive else 0)
        if self._imports.qualifier_leads(mention) == OUTSIDE:
            return Verdict(0.2 if self._distinctive and self._evidence.renamed else 0)
        owner = self._subject.owner
        if owner and (
            (mention.qualifier == owner and owner not in BUILT_IN[self._family])
            or (mention.qualifier in _SELF and mention.owner == owner)
            or (mention.role == mentions.KEY and self._constructs(mention))
        ):
            if self._moved:
                return Verdict(0.3)
            return Verdict(0.95, broken=not self._may_be_inherited)
        if owner and self._is_an_instance(mention):
            # The variable may be bound again, and a subclass may have the member itself.
            return Verdict(0.9 if self._alone else 0.7, self._alone and not self._may_be_inherited)
        return self._by_name(mention)

    def _is_an_instance(self, mention: Mention) -> bool:
        """Does the file give the receiver that class: by a constructor, a type or a base?"""
        owner, receiver = re.escape(self._subject.owner), mention.qualifier
        if receiver == "":
            return bool(re.search(rf"\b{owner}\([^()]*\)\.$", mention.before))
        if receiver is None or self._subject.owner in BUILT_IN[self._family]:
            return False
        if receiver in _SELF:
            pattern = rf"class {re.escape(mention.owner)}\b[^:{{\n]*\b{owner}\b"
        else:
            typed = rf"(:?= ?|: ?| )[&*\"']?(new |mut )?(\w+\.)?(New)?{owner}\b(?![.\]])"
            pattern = rf"{re.escape(receiver)}(?<!\w{re.escape(receiver)}) ?{typed}"
        return bool(
            re.search(pattern, self._evidence.search.repository.document(mention.path).text)
        )

    def _override(self, mention: Mention) -> Verdict:
        document = self._evidence.search.repository.document(mention.path)
        if not self._subject.owner or mention.owner == self._subject.owner:
            return UNRELATED
        if mention.inherits and document.count(self._subject.owner):
            return Verdict(0.45, detail="may override it")
        return Verdict(0.12 if self._distinctive else 0)

    def _constructs(self, mention: Mention) -> bool:
        """Does it fill the field by name? A constructor's parameter may outlive the field."""
        owner = self._subject.owner
        if any(m.role == mentions.LOCAL and m.owner == owner for m in self._evidence.found):
            return False
        return mention.callee.rpartition(".")[2] == owner

    def _fits(self, mention: Mention) -> bool:
        """Is the receiver one that the diff updated elsewhere, or named after the class?"""
        receiver = mention.qualifier
        named_after = bool(receiver and self._subject.owner) and (
            parts(receiver or "")[-1:] == parts(self._subject.owner)[-1:]
        )
        return named_after or receiver in self._receivers

    def _by_name(self, mention: Mention) -> Verdict:
        fits, knows = self._fits(mention), self._evidence.knows(mention.path)
        has_its_own = any(each.path == mention.path for each in self._others)
        score = 0.1 + 0.25 * self._alone + 0.2 * self._distinctive + 0.2 * fits + 0.15 * knows
        if has_its_own and not fits:
            score /= 2
        if mention.role in _KEYS:
            return Verdict(score * 0.7)
        if self._evidence.renamed or self._subject.signatures:
            # A name that is left all over the project is more likely a library's.
            is_rare = len({each.path for each in self._evidence.live}) <= _FEW_FILES
            is_own = self._distinctive and not _STANDARD.fullmatch(mention.name)
            shown = (is_own and (is_rare or knows or fits)) or (fits and knows)
        else:
            shown = self._distinctive and fits and not self._may_be_inherited
        return Verdict(score, broken=self._alone and shown)

    def _in_text(self, mention: Mention) -> Verdict:
        kind = files.kind(mention.path)
        is_read = mention.before.endswith(".") and mention.role == mentions.TEXT
        fits = self._fits(mention)
        is_whole = mention.string == mention.name or kind != "source"
        score = 0.05 + 0.15 * self._alone + 0.25 * self._distinctive + 0.25 * fits
        score += 0.2 * (is_read and kind == "template")
        # A field may be renamed while its column or its key in a file keeps the old name.
        shown = self._alone and not self._evidence.kept_on_purpose and self._needs_it(mention)
        return Verdict(score if is_whole else score * 0.6, shown)

    def _needs_it(self, mention: Mention) -> bool:
        kind, renamed = files.kind(mention.path), self._evidence.renamed
        in_source = [each for each in self._evidence.live if files.family(each.path)]
        if kind == "template":
            # Rust's template engines put a struct's fields in scope.
            is_read = mention.before.endswith(".") or self._family == "rust"
            if renamed:
                return is_read and (self._distinctive or self._fits(mention))
            return is_read and self._distinctive and not (in_source or self._may_be_inherited)
        if not (renamed and self._distinctive):
            return False
        if kind == "sql":
            return any(_COLUMN.match(each.after) for each in self._subject.replaced)
        return kind == "config" and not any(each.role == mentions.STRING for each in in_source)


def _holds_function(mention: Mention) -> bool:
    return mention.role == mentions.KEY and bool(
        re.match(r": *(async |function\b|\(.*=>)", mention.after)
    )
