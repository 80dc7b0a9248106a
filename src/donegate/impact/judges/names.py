"""Uses of a function, class, type or variable that its module no longer has."""

from __future__ import annotations

import builtins
import posixpath
import re
from collections.abc import Callable
from functools import cached_property

from donegate.impact import files, mentions, model
from donegate.impact.evidence import Evidence
from donegate.impact.judges.imports import Imports, imported_name
from donegate.impact.mentions import Mention, is_distinctive
from donegate.impact.model import UNRELATED, Verdict
from donegate.impact.modules import EXACT, INSIDE, OUTSIDE

# Names that a file may use with no import, and that projects often define for themselves.
BUILT_IN = {
    "python": frozenset(dir(builtins)),
    "go": frozenset(("min", "max", "any", "clear", "error", "len", "new", "copy", "close")),
    "rust": frozenset(("Result", "Option", "String", "Vec", "Box", "Default", "From", "drop")),
    "javascript": frozenset(
        "URL URLSearchParams Request Response Headers Buffer Promise Error Event Map Set "
        "AbortController FormData Blob File TextEncoder TextDecoder Record Omit Awaited fetch "
        "crypto performance process structuredClone setTimeout clearTimeout name event location "
        "window document console require describe it test expect before after".split()
    ),
}
_FILE_ENDING = re.compile(
    r"/|\.([cm]?[jt]sx?|py|go|rs|html?|json|ya?ml|toml|txt|md|css|sh)\b(?!\()"
)
_TAKES_EVERYTHING = re.compile(r"import \*\s*(#|$)|export \* from|pub\S* use .*::\*", re.MULTILINE)


class Judge:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._subject = evidence, evidence.subject
        self._imports = Imports(evidence.search, evidence.subject.path)
        self._family = files.family(self._subject.path)
        self._distinctive = is_distinctive(self._subject.name)
        self._document = evidence.search.repository.document

    @cached_property
    def _others(self) -> list[Mention]:
        """Whatever else gives that name a meaning in a module of the same language."""
        own = self._subject.path if self._subject.signatures else None
        return [
            mention
            for mention in self._evidence.found
            if files.family(mention.path) == self._family
            and mention.path != own
            and not mention.after.startswith("::*")
            and (
                mention.role == mentions.DEFINITION
                or (mention.module and self._imports.leads(mention.module, mention.path) == OUTSIDE)
            )
        ]

    @cached_property
    def _alone(self) -> bool:
        # `from package import x` and `use package::x` may mean a module of that name.
        modules = self._evidence.search.modules
        is_module = self._family in ("python", "rust") and modules.has(self._subject.name)
        return self._evidence.complete and not self._others and not is_module

    @cached_property
    def _still_reachable(self) -> bool:
        """Has it moved within its Go package, or does its module take it from elsewhere?"""
        subject = self._subject
        if subject.signatures:
            return False
        if self._family == "go":
            folder = posixpath.dirname(subject.path)
            return any(posixpath.dirname(each.path) == folder for each in self._others)
        wanted = files.module_parts(subject.path)
        submodule = "/".join((*wanted, subject.name))
        paths = self._evidence.search.repository.paths
        if f"{submodule}.py" in paths or f"{submodule}/__init__.py" in paths:
            return True
        homes = {m.path for m in self._evidence.found if files.module_parts(m.path) == wanted}
        text = self._document(subject.path).text
        return (
            any(self._imports.binding(home, subject.name) for home in homes - {subject.path})
            or (bool(_TAKES_EVERYTHING.search(text)) and not self._alone)
            or ("\ndef __getattr__" in text and subject.path in homes)
        )

    def judge(self, mention: Mention) -> Verdict:
        if self._subject.kind != model.NAME or not self._still_reachable:
            return self._by_role(mention)
        # A rename may have missed a twin, such as a stub file or another platform's variant.
        return Verdict(self._by_role(mention).score / 2) if self._evidence.renamed else UNRELATED

    def _by_role(self, mention: Mention) -> Verdict:
        if files.family(mention.path) != self._family or mention.role == mentions.STRING:
            return self._in_text(mention)
        if mention.module:
            return self._imported(mention)
        if mention.role == mentions.USE:
            return self._bare(mention)
        if mention.role == mentions.ATTRIBUTE:
            return self._qualified(mention)
        if mention.role == mentions.LOCAL and self._asks_for_the_fixture(mention):
            return Verdict(0.8, broken=self._alone and self._distinctive and self._evidence.renamed)
        if mention.role in (mentions.KEY, mentions.UNPACKED):
            return Verdict(0.3 if self._alone and self._distinctive else 0.03)
        return UNRELATED

    def _asks_for_the_fixture(self, mention: Mention) -> bool:
        """pytest passes a fixture to whichever test has a parameter of its name."""
        folder, name = posixpath.split(self._subject.path)
        is_parameter = re.match(r"\s*((async )?def .*)?$", mention.before) and not re.match(
            r"\s*=", mention.after
        )
        return name == "conftest.py" and mention.path.startswith(folder) and bool(is_parameter)

    def _imported(self, bound: Mention) -> Verdict:
        """An alias, or the name given to a default import, is the importer's own choice."""
        if imported_name(bound) != bound.name:
            return UNRELATED
        if bound.role == mentions.IMPORT or (self._subject.signatures and not bound.string):
            return self._through(bound.module, bound.path)
        is_child = self._family == "rust" and bound.path == self._subject.path
        return self._through("self", bound.path) if is_child else UNRELATED

    def _through(self, spec: str, importer: str) -> Verdict:
        lead = self._imports.leads(spec, importer)
        if lead == EXACT:
            return self._exact(lambda twin: twin.leads(spec, importer))
        if lead == OUTSIDE:
            return Verdict(0.5 if self._distinctive and self._evidence.renamed else 0)
        passes_on = self._imports.reaches(spec, importer)
        if not self._alone:
            return Verdict(0.6 if passes_on else 0.25)
        # Any other module may hand on a library's name of the same spelling.
        return Verdict(0.95, broken=passes_on or (self._distinctive and self._evidence.renamed))

    def _exact(self, lead: Callable[[Imports], str]) -> Verdict:
        """In a monorepo, one import path can fit a file in each of two projects."""
        homes = {each.path for each in self._others if each.role == mentions.DEFINITION}
        homes.discard(self._subject.path)
        if any(lead(Imports(self._evidence.search, home)) == EXACT for home in homes):
            return Verdict(0.6)
        return Verdict(1, broken=True)

    def _bare(self, mention: Mention) -> Verdict:
        subject = self._subject
        bound = self._imports.binding(mention.path, mention.name, mention)
        at_home = mention.path == subject.path or (
            self._family == "go"
            and posixpath.dirname(mention.path) == posixpath.dirname(subject.path)
        )
        if bound is not None and bound.module:
            return self._imported(bound)
        if bound is not None:
            is_the_subject = at_home and bound.role == mentions.DEFINITION and subject.signatures
            if is_the_subject:
                return Verdict(1, broken=True)
            return UNRELATED if bound.role == mentions.DEFINITION else Verdict(0.1)
        if mention.name in BUILT_IN[self._family] or (self._family == "go" and not at_home):
            return Verdict(0.4 if at_home else 0.02)
        # Rust's patterns and macros bind names in more ways than a syntax tree shows.
        maybe_local = self._family == "rust" and mention.name.islower()
        if maybe_local and not mention.after.startswith(("(", "::", "!")):
            return Verdict(0.6 if self._distinctive and self._alone else 0.15)
        text = self._document(mention.path).text
        if at_home:
            has_glob = "::*" in text or _TAKES_EVERYTHING.search(text)
            return Verdict(1, broken=self._alone or not has_glob)
        if not self._alone:
            return Verdict(0.5 if self._evidence.knows(mention.path) else 0.2)
        changes = self._evidence.search.changes
        shown = self._distinctive or (
            self._evidence.renamed
            and mention.path in changes
            and mention.name in changes.edit(mention.path).lost  # with its import
        )
        return Verdict(0.9, broken=shown)

    def _qualified(self, mention: Mention) -> Verdict:
        lead = self._imports.qualifier_leads(mention)
        if lead == EXACT:
            return self._exact(lambda twin: twin.qualifier_leads(mention))
        is_member = any(each.role == mentions.MEMBER for each in self._evidence.found)
        alone = self._alone and not is_member
        if mention.qualifier == files.module_name(self._subject.path):
            # Such as Django's `settings`, which stands in for the project's own module.
            shown = alone and self._distinctive and self._evidence.renamed
            return Verdict(0.6, broken=shown and self._family != "go")
        if lead == OUTSIDE:
            return Verdict(0.2 if self._distinctive and self._evidence.renamed else 0)
        if alone and self._distinctive and self._family != "go":
            is_global = mention.qualifier in ("window", "globalThis", "exports")
            return Verdict(0.8, broken=(lead == INSIDE or is_global) and self._evidence.renamed)
        return Verdict(0.45 if alone and lead == INSIDE else 0.2 if alone else 0.04)

    def _in_text(self, mention: Mention) -> Verdict:
        """In a string, a template, a script or a config file, nothing checks a name."""
        subject = self._subject
        if subject.kind == model.LOCAL:
            return UNRELATED
        if mention.role not in (mentions.STRING, mentions.TEXT):
            return Verdict(0.2 if self._distinctive and self._alone else 0)
        if mention.before.endswith("/") or _FILE_ENDING.match(mention.after):
            return Verdict(0.05)  # a file may share its name with what it defines
        module = re.escape(files.module_name(subject.path))
        if module and re.search(rf"\b{module}(\.py)?(\.|::?| import (\w+, )*)$", mention.before):
            is_path = self._family == "python" or self._distinctive
            return Verdict(0.95, broken=is_path and self._names_it(mention))
        if mention.path == subject.path and mention.string == mention.name:
            exported = "__all__" in self._document(mention.path).text
            return Verdict(0.8, broken=exported and not self._evidence.search.is_added(mention))
        if not self._alone:
            return Verdict(0.25 if self._distinctive else 0.04)
        kind = files.kind(mention.path)
        is_called = kind == "template" and (
            mention.after.startswith("(") or re.search(r"(\||\{%-?|\{\{-?) ?$", mention.before)
        )
        if not self._distinctive:
            return Verdict(0.5 if is_called else 0.3 if mention.string == mention.name else 0.15)
        in_sentence = " " in mention.string
        # A constant often shares its name with an environment variable or a key.
        spelt_out = any(each.role == mentions.STRING for each in self._evidence.live)
        shown = self._evidence.renamed and (is_called or not spelt_out)
        return Verdict(0.4 if in_sentence else 0.75, broken=bool(shown))

    def _names_it(self, mention: Mention) -> bool:
        """Is the dotted path before the name that of the subject's module?"""
        path = re.search(r"([\w.]+?)(?:\.py)?(?:[.:]+| import .*)$", mention.before)
        if path is None or self._family != "python":
            return self._alone
        if "." in path[1]:
            return self._imports.leads(path[1], mention.path) == EXACT
        return mention.before.endswith((":", " ")) or (self._alone and self._distinctive)
