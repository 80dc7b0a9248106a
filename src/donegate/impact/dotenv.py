"""Secret dotenv files that still set a variable. Only the name and the line number leave here."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator

from donegate import protected
from donegate.impact import model
from donegate.impact.mentions import Mention
from donegate.impact.model import Place, Subject, Verdict
from donegate.impact.repository import Repository

# Never a flag: the agent may not edit such a file, so only the person could answer it.
_VERDICT = Verdict(0.6, detail="sets it, in a secret file that the person has to update")


def places(repository: Repository, subjects: list[Subject]) -> Iterator[Place]:
    renamed = {each.name: each for each in subjects if each.kind == model.ENV and each.successor}
    if not renamed:
        return
    # The root's own listing as well, because such a file is usually ignored.
    for path in sorted({*repository.paths.holding(".env"), *os.listdir(repository.root)}):
        if ".env" in posixpath.basename(path) and protected.is_secret_name(path, repository.guard):
            text = protected.read_text(os.path.join(repository.root, path))
            for number, line in enumerate(text.split("\n"), 1):
                name = line.partition("=")[0].removeprefix("export ").strip()
                if name in renamed:
                    yield Place(renamed[name], Mention(path, number, "", name, ""), _VERDICT)
