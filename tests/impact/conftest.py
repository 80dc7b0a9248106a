import math

import pytest

from donegate import impact
from donegate.impact import listing
from donegate.tree import content, snapshot


class Outcome:
    def __init__(self, repo):
        base = snapshot.of_commit(repo.root, "HEAD")
        self.diff = content.Diff(repo.root, base, snapshot.take(repo.root))
        self.flags = impact.find_flags(self.diff, math.inf)

    @property
    def rows(self):
        return listing.rows(self.diff)[0]


@pytest.fixture
def change(repo):
    """Commit `files`, then edit some: by (old, new), with a whole text, or None to delete."""

    def run(files, edits):
        if files:
            repo.commit(files)
        for name, edit in edits.items():
            file = repo.path / name
            if edit is None:
                file.unlink()
                repo.sh(
                    "find . -name .git -prune -o -type d -empty -exec rmdir -p {} +", check=False
                )
            elif isinstance(edit, tuple):
                text = file.read_bytes().decode()
                assert edit[0] in text
                repo.write(name, text.replace(*edit))
            else:
                repo.write(name, edit)
        return Outcome(repo)

    return run
