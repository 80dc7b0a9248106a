"""What is remembered of folders never hides a secret file."""

import os

import pytest

from donegate import suspects
from donegate.config import Guard


@pytest.fixture
def search(repo, monkeypatch):
    """Gives what was found, and how many folders had to be listed for it."""
    monkeypatch.setattr(suspects, "WORTH_SAVING", 0)
    monkeypatch.setattr(suspects, "SETTLED", -(10**9))
    repo.commit({"a/b/c/code.py": "", "a/.env": "", "d/notes.txt": ""})
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))

    def run(**rules):
        listed.clear()
        return sorted(suspects.Search(repo.root, repo.root, Guard(**rules), 1000).found), len(
            listed
        )

    assert run() == (["a/.env"], 5)
    return run


def test_unchanged_folders_are_not_listed_again(search):
    assert search() == (["a/.env"], 0)


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ("touch a/b/c/id_rsa", ["a/.env", "a/b/c/id_rsa"]),
        ("touch -r d ../t; mv d/notes.txt d/x.pem; touch -r ../t d", ["a/.env", "d/x.pem"]),
        ("mkdir -p d/e/f; touch d/e/f/.env", ["a/.env", "d/e/f/.env"]),
        ("mv a z; mv d a", ["z/.env"]),
        ("ln -s ../a/.env d/link; rm a/.env", ["d/link"]),
    ],
)
def test_a_name_that_comes_or_goes_is_seen(repo, search, change, found):
    repo.sh(f"sleep 0.05; {change}")
    assert search()[0] == found


def test_other_rules_start_afresh(search):
    assert search(protect=["d/*"]) == (["a/.env", "d/notes.txt"], 5)


def test_a_folder_that_has_just_changed_is_not_taken_on_trust(repo, search, monkeypatch):
    monkeypatch.setattr(suspects, "SETTLED", 600 * 10**9)
    repo.sh("sleep 0.05; touch d/new")
    assert [search()[1] for _ in "12"] == [1, 1]
