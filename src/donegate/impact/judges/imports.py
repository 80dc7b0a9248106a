"""What a name or a qualifier means in the file where it stands."""

from __future__ import annotations

import re

from donegate.impact import files, mentions
from donegate.impact.evidence import Search
from donegate.impact.mentions import Mention
from donegate.impact.modules import EXACT, OUTSIDE

_INLINE_LOAD = re.compile(r"""require\(['"]([^'"]+)['"]\)\.$""")


class Imports:
    """Follows a file's imports towards one target file."""

    def __init__(self, search: Search, target: str) -> None:
        self._search, self._target = search, target

    def leads(self, spec: str, importer: str) -> str:
        return self._search.modules.leads(spec, importer, self._target)

    def binding(self, path: str, name: str, seen_from: Mention | None = None) -> Mention | None:
        """The definition or import that gives a bare name its meaning at a place in a file."""
        found = self._search.repository.bindings(path, name)
        visible = [m for m in found if seen_from is not None and _is_visible(m, seen_from)]
        imported = [m for m in found if m.role in (mentions.IMPORT, mentions.MODULE) and _binds(m)]
        defined = [m for m in found if m.role == mentions.DEFINITION]
        return next(iter(visible + imported + defined), None)

    def reaches(self, spec: str, importer: str) -> bool:
        """Is it a package that holds the target, and so likely to pass its names on?"""
        *folders, name = self._target.split("/")
        front = {"python": "__init__.py", "rust": "mod.rs"}.get(files.family(name), "index.js")
        fronts = ("/".join((*folders[:end], front)) for end in range(len(folders) + 1))
        return any(self._search.modules.leads(spec, importer, path) == EXACT for path in fronts)

    def qualifier_leads(self, mention: Mention) -> str:
        """Where the `a.b` of `a.b.name` leads. Empty if it is no module."""
        if inline := _INLINE_LOAD.search(mention.before):
            return self.leads(inline[1], mention.path)
        if not (chain := mention.chain):
            return ""
        family = files.family(mention.path)
        separator = "::" if family == "rust" else "."
        if not mention.before.endswith(separator):
            return ""
        first, *rest = chain.split(separator)
        bound = self.binding(mention.path, first, None if family == "rust" else mention)
        if bound is None or not bound.module:
            return self.leads(chain, mention.path) if family == "rust" else ""
        if family in ("go", "javascript"):
            lead = self.leads(bound.module, mention.path)
            return lead if lead == OUTSIDE or (bound.role == mentions.MODULE and not rest) else ""
        if bound.role == mentions.IMPORT:
            base = [bound.module, imported_name(bound)]
        else:
            base = [bound.module if bound.before.endswith(" as ") else first]
        spec = separator.join([*base, *rest])
        if family == "python" and not bound.module.strip("."):
            spec = spec[1:]  # from . import module
        return self.leads(spec, mention.path)


def _is_visible(local: Mention, place: Mention) -> bool:
    if local.role == mentions.MEMBER:  # in the body of a Python class
        return local.path.endswith(".py") and local.owner == place.owner and not local.qualifier
    return local.role in (mentions.LOCAL, mentions.UNPACKED) and local.scope in (0, place.scope)


def _binds(mention: Mention) -> bool:
    if mention.role == mentions.IMPORT:
        return not re.match(r" as |::(?!\{self)", mention.after)
    if mention.string:
        return mention.path.endswith(".go") and bool(re.match(r'(/v\d+)?"', mention.after))
    return not mention.text.lstrip().startswith("from ") and not mention.before.endswith(".")


def imported_name(bound: Mention) -> str:
    original = re.search(r"(\w+) as $", bound.before)
    return original[1] if original else bound.name
