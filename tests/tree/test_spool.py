"""A listing on disk answers as a list of the same paths would, wherever its blocks end."""

import pytest

from donegate.tree import content, git, snapshot, spool

PATHS = ["a", "a b/é.py", "ab", "b/a", "b/a.py", "c/" + "long" * 20, "line\nbreak", "z"]


@pytest.fixture(params=[1, 7, 64, 2**18])
def paths(repo, monkeypatch, request):
    monkeypatch.setattr(spool, "BLOCK", request.param)
    repo.commit(dict.fromkeys(PATHS, ""))
    return content.list_files(repo.root, snapshot.take(repo.root))


def test_it_can_be_gone_through_twice_at_once(paths):
    assert list(zip(paths, paths, strict=True)) == [(path, path) for path in PATHS]


def test_only_whole_paths_are_in_it(paths):
    assert all(path in paths for path in PATHS)
    assert not any(path in paths for path in ("", "b", "a.py", "long", "line"))


def test_a_search_gives_each_entry_once(paths):
    for text in ("", "a", "long", ".py", "é", "absent", "\0a", "a\0", "\0z\0"):
        assert list(paths.holding(text)) == [path for path in PATHS if text in f"\0{path}\0"]


def test_a_failure_of_git_is_no_empty_listing(repo):
    with pytest.raises(git.GitError, match="ls-tree"):
        spool.Listing(git.run, repo.root, "ls-tree", "-z", "no-such-tree")


def test_changed_files_are_read_in_any_order(repo):
    texts = {"twin": "same", "twin2": "same", "empty": "", "lines": "a\n\nb\n", "binary": "\0"}
    base = snapshot.take(repo.commit({"lines": "old"}).root)
    for path, text in {"huge": "x" * (content.TEXT_LIMIT + 1), **texts}.items():
        repo.write(path, text)
    diff = content.Diff(repo.root, base, snapshot.take(repo.root))
    assert {path: diff.new_text(path) for path in texts} == {**texts, "binary": None}
    assert [diff.new_text("huge"), diff.old_text("twin"), diff.old_text("lines")] == [
        None,
        None,
        "old",
    ]
