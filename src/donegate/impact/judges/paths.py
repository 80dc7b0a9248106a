"""Uses of a file that was moved or deleted."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property

from donegate.impact import files, mentions
from donegate.impact.evidence import Evidence
from donegate.impact.mentions import Mention
from donegate.impact.model import UNRELATED, Verdict
from donegate.impact.modules import EXACT

_NEVER_NEEDS_ITS_FILES = re.compile(r"ignore$|\.gitattributes$|CODEOWNERS$")


class Judge:
    def __init__(self, evidence: Evidence) -> None:
        self._subject, self._search = evidence.subject, evidence.search
        self._family = files.family(self._subject.path)

    @cached_property
    def _module_is_gone(self) -> bool:
        return bool(self._family) and not self._search.modules.exists(self._subject.path)

    def judge(self, mention: Mention) -> Verdict:
        if self._module_is_gone and self._imports_it(mention):
            return Verdict(1, broken=True)
        if mention.role not in (mentions.STRING, mentions.TEXT, mentions.MODULE):
            return UNRELATED
        head = re.search(r"[\w./@-]*$", mention.before[-200:])
        tail = re.match(r"[\w./-]*", mention.after)
        assert head is not None and tail is not None
        written = (head[0] + mention.name + tail[0]).rstrip(".")
        if self._module_is_gone and self._family == "python" and self._is_dotted(written):
            return Verdict(0.95, broken=True)
        return self._as_path(written, mention)

    def _imports_it(self, mention: Mention) -> bool:
        if files.family(mention.path) != self._family:
            return False
        if self._family == "rust":  # what counts is the `mod` line: without it, the name is gone
            declares = mention.role == mentions.DEFINITION and mention.after.startswith(";")
            spec = f"self::{mention.name}" if declares and "mod " in mention.before else ""
        elif mention.role == mentions.IMPORT and self._family == "python":
            spec = f"{mention.module.removesuffix('.')}.{mention.name}"
            if self._is_now_a_name():
                return False
        else:
            spec = mention.module if mention.role == mentions.MODULE else ""
        return bool(spec) and self._leads_only_to_it(spec, mention.path)

    def _leads_only_to_it(self, spec: str, importer: str) -> bool:
        """A package may move whole, and two projects may each have a module of one name."""
        leads = self._search.modules.leads
        return leads(spec, importer, self._subject.path) == EXACT and not any(
            leads(spec, importer, twin) == EXACT for twin in self._twins
        )

    @cached_property
    def _twins(self) -> list[str]:
        alike = self._search.repository.paths.holding(self._subject.name)
        paths = (path for path in alike if files.family(path) == self._family)
        return [path for path in paths if files.module_name(path) == self._subject.name]

    def _is_now_a_name(self) -> bool:
        """`from package import x` also works where the package itself defines x."""
        package = "/".join((*files.module_parts(self._subject.path)[:-1], "__init__.py"))
        found = self._search.repository.bindings(package, self._subject.name)
        return any(each.role == mentions.DEFINITION or " as " in each.before for each in found)

    def _is_dotted(self, written: str) -> bool:
        module = written.partition(f".{self._subject.name}")[0] + f".{self._subject.name}"
        whole = f"{written}.".startswith(f"{module}.")
        return whole and self._leads_only_to_it(module, "")

    def _as_path(self, written: str, mention: Mention) -> Verdict:
        path = self._subject.path
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(mention.path), written))
        suffix = "/" + re.sub(r"^(\.{0,2}/)+", "", written)
        if not (beside == path or f"/{path}".endswith(suffix) or suffix.endswith(f"/{path}")):
            named = written.endswith(posixpath.basename(path))
            return Verdict(0.2 if named else 0)
        paths = self._search.repository.paths
        if beside in paths or (
            beside != path and (suffix[1:] in paths or any(paths.holding(f"{suffix}\0")))
        ):
            return Verdict(0.1)
        # A bare name may be that of a file which the program makes, or looks for elsewhere.
        is_placed = "/" in written or (files.kind(path) == "template" and "." in written)
        shown = (
            is_placed
            and "//" not in written
            and not _NEVER_NEEDS_ITS_FILES.search(mention.path)
            and not self._search.is_added(mention)
            and not self._search.repository.is_on_disk(path)
        )
        return Verdict(0.9 if is_placed else 0.6, broken=shown)
