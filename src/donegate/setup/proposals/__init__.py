"""The checks that a project's own files call for."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

from donegate.setup.proposals import go, node, python, rust
from donegate.setup.proposals.inputs import Inputs
from donegate.setup.proposals.project import Project, Proposal

_PROPOSERS = {
    "python": (python.LANGUAGE, python.propose),
    "node": (node.LANGUAGE, node.propose),
    "go": (go.LANGUAGE, go.propose),
    "rust": (rust.LANGUAGE, rust.propose),
}


def propose(root: Path) -> list[Proposal]:
    """Each with a name of its own, and with `reads` settled."""
    project = Project(root)
    inputs = Inputs(project, [language for language, _ in _PROPOSERS.values()])
    found = [(key, each) for key, (_, find) in _PROPOSERS.items() for each in find(project)]
    uses = Counter((each.folder, each.name) for _, each in found)
    paths = cache(inputs.of)
    proposals = []
    for key, each in found:
        language = key if uses[each.folder, each.name] > 1 else ""
        name = ":".join(filter(None, (each.folder, language, each.name)))
        reads = paths(each.folder, _PROPOSERS[key][0]) if each.reads is None else each.reads
        proposals.append(replace(each, name=name, reads=reads))
    return proposals
