"""Snapshots of real repositories, held against a plain `git add -A` on a copied index."""

import os
import random
from pathlib import Path

import pytest
from support.repo import Repo

from donegate import state
from donegate.tree import content, git, snapshot


def plain_tree(repo):
    """The slow, obvious method, in a copy of the repository."""
    copy = repo.path.with_name("copy")
    script = f"rm -rf '{copy}'; cp -a . '{copy}'; cd '{copy}'; git add -A; git write-tree"
    return repo.sh(script).stdout.strip()


def git_folder(repo):
    files = (file for file in (repo.path / ".git").rglob("*") if file.is_file())
    # Any git command that reads a split index renews the time of its shared part.
    return {
        file: (file.read_bytes(), "sharedindex" in file.name or file.stat().st_mtime_ns)
        for file in files
    }


def changed_by(repo, command):
    before = snapshot.take(repo.root)
    repo.sh(command)
    return [change.path for change in content.changes(repo.root, before, snapshot.take(repo.root))]


@pytest.fixture
def repo(repo):
    return repo.commit({"a.txt": "one\n", "dir/b.txt": "two\n", ".gitignore": "*.log\n"})


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_the_plain_method_through_random_steps(repo, seed):
    chance = random.Random(seed)
    steps = [
        "mkdir -p $(dirname {f}) && echo {n} > {f}",
        "mkdir -p $(dirname {f}) && echo {n} > {f}",
        "rm -rf {f}",
        "rm -rf {f} && ln -s a.txt {f}",
        "chmod +x {f}",
        "git add -f {f}",
        "git rm -rq --cached {f}",
        "git add -A && git commit -qm x",
        "git stash -q",
        "echo {f} >> .gitignore",
        "echo '*.log' > .gitignore",
        "echo {f} > .git/info/exclude",
    ]
    for _ in range(30):
        name = chance.choice(["a.txt", "dir", "dir/b.txt", "dir/c", "dir/c/d", "x.log", "new"])
        step = chance.choice(steps).format(f=name, n=chance.randrange(10))
        repo.sh(step, check=False)
        assert snapshot.take(repo.root).tree == plain_tree(repo), step


@pytest.mark.parametrize("options", ["", "--object-format=sha256"])
def test_a_few_edits_are_patched_in_and_many_are_indexed(tmp_path, options):
    repo = Repo(tmp_path / "repo", f"git init -q {options} .").commit(
        {"a/b": "", "a.b": "", "a0": ""}
    )
    snapshot.take(repo.root)
    for names in (
        ["a/b", "a-", "a/c/d/e", "a/c.d"],
        [f"many/{number}" for number in range(40)],
        ["a0"],
    ):
        for name in names:
            repo.write(name, name)
        assert snapshot.take(repo.root).tree == plain_tree(repo)


def test_nothing_in_the_git_folder_is_written_or_touched(repo):
    repo.sh("git config core.splitIndex true && git update-index --split-index")
    repo.write(".git/hooks/post-index-change", "#!/bin/sh\ntouch .git/fired\n")
    before = git_folder(repo)
    assert changed_by(repo, "echo new > untracked; echo two > a.txt") == ["a.txt", "untracked"]
    assert changed_by(repo, "rm untracked; echo one > a.txt") == ["a.txt", "untracked"]
    assert git_folder(repo) == before


@pytest.mark.parametrize(
    "preparation",
    [
        "touch .git/index.lock",
        "git update-index --assume-unchanged a.txt",
        "git update-index --skip-worktree a.txt",
        "git config core.ignoreStat true",
        "git config core.checkStat minimal",
        "git config status.showUntrackedFiles no",
        "git config diff.external false && git config color.ui always",
        "git config core.autocrlf true && git config core.safecrlf true",
        "git switch -q --detach",
        "echo a.txt >> .gitignore",
        "git update-index --index-version 4",
    ],
)
def test_same_size_edits_within_a_second_are_seen(repo, preparation):
    repo.sh(preparation)
    assert changed_by(repo, "echo two > a.txt") == ["a.txt"]
    assert changed_by(repo, "echo six > a.txt; echo x > new") == ["a.txt", "new"]


@pytest.mark.parametrize("options", ["", "--object-format=sha256"])
def test_an_unborn_branch(tmp_path, options):
    fresh = Repo(tmp_path / "fresh", f"git init -q {options} .")
    assert snapshot.take(fresh.root) == snapshot.empty(fresh.root)
    assert changed_by(fresh, "echo x > first") == ["first"]


def test_intent_to_add_and_a_merge_in_progress(repo):
    repo.sh(
        "git switch -qc side && echo side > a.txt && git commit -qam side && git switch -q main"
    )
    repo.sh("echo main > a.txt && git commit -qam main; git merge side; echo x > n; git add -N n")
    before = repo.sh("git status --porcelain").stdout
    assert snapshot.take(repo.root).tree == plain_tree(repo)
    assert repo.sh("git status --porcelain").stdout == before


@pytest.mark.parametrize("options", ["", "--sparse-index"])
def test_a_sparse_checkout_keeps_absent_files_and_sees_new_ones(repo, options):
    repo.commit({"kept/c.txt": "c\n"}).sh(f"git sparse-checkout set {options} kept")
    assert snapshot.take(repo.root) == snapshot.of_commit(repo.root, "HEAD")
    assert changed_by(repo, "mkdir dir; echo x > dir/b.txt; echo y > dir/n") == [
        "dir/b.txt",
        "dir/n",
    ]


def test_a_tracked_but_ignored_file_that_comes_back(repo):
    repo.sh("echo 1 > kept.log && git add -f kept.log")
    assert changed_by(repo, "rm kept.log") == ["kept.log"]
    assert changed_by(repo, "echo 2 > kept.log") == ["kept.log"]


def test_edits_inside_submodules_and_nested_repositories(repo, tmp_path):
    library = Repo(tmp_path / "library").commit({"lib.py": "1\n"})
    repo.sh(f"git submodule -q add '{library.root}' lib && git commit -qm lib")
    repo.sh("git config submodule.lib.ignore all")
    assert snapshot.take(repo.root) == snapshot.of_commit(repo.root, "HEAD")
    assert changed_by(repo, "echo 2 > lib/lib.py") == ["lib"]
    assert set(changed_by(repo, "git -C lib commit -qam two")) == {"lib"}
    assert changed_by(repo, "git init -q nested") == ["nested"]
    assert changed_by(repo, "echo x > nested/file") == ["nested"]


def test_a_worktree_is_a_checkout_of_its_own(repo):
    assert changed_by(repo, "git worktree add -q .claude/worktrees/w") == []
    side = Repo(repo.path / ".claude/worktrees/w", init=None)
    assert changed_by(side, "echo side > a.txt") == ["a.txt"]
    assert snapshot.take(repo.root) == snapshot.of_commit(repo.root, "HEAD")


def test_inherited_variables_do_not_point_it_elsewhere(repo, tmp_path, monkeypatch):
    other = Repo(tmp_path / "other").commit({"other": ""})
    expected = plain_tree(repo)
    monkeypatch.setenv("GIT_DIR", f"{other.root}/.git")
    monkeypatch.setenv("GIT_INDEX_FILE", f"{other.root}/.git/index")
    assert snapshot.take(repo.root).tree == expected


def test_odd_names_and_kinds_of_file(repo):
    names = ["HEAD", "-rf", ":(glob)*", "new\nline", "tab\there", os.fsdecode(b"\xff\xfe"), "é ü"]
    before = snapshot.take(repo.root)
    for name in names:
        repo.write(name, "x")
    repo.sh("mkfifo pipe; mkdir empty; rm a.txt; mkfifo a.txt")
    changes = content.changes(repo.root, before, snapshot.take(repo.root))
    assert {change.path for change in changes} == {*names, "a.txt"}


def test_a_failing_filter_means_unknown_not_unchanged(repo):
    repo.sh("git config filter.x.clean false && git config filter.x.required true")
    snapshot.take(repo.root)
    repo.sh("echo 'a.txt filter=x' > .gitattributes; echo changed > a.txt")
    with pytest.raises(git.GitError, match="filter"):
        snapshot.take(repo.root)


def test_a_hanging_filter_is_ended(repo, monkeypatch):
    monkeypatch.setattr(git, "TIMEOUT", 2)
    repo.sh("git config filter.x.clean 'sleep 60'; echo 'n filter=x' > .gitattributes; echo 1 > n")
    with pytest.raises(git.GitError, match="did not finish"):
        snapshot.take(repo.root)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_gits_advice_on_another_owner_is_passed_on(repo):
    repo.sh("chown -R nobody .")
    with pytest.raises(git.GitError, match=r"safe\.directory"):
        snapshot.take(repo.root)


def test_an_edit_to_line_endings_alone_is_counted(repo):
    repo.commit({".gitattributes": "* text=auto\n"})
    before = snapshot.take(repo.root)
    repo.write("a.txt", "one\r\n")
    after = snapshot.take(repo.root)
    assert (after.tree, after.hidden_edits) == (before.tree, before.hidden_edits + 1)


def test_secrets_and_dependencies_are_kept_as_hashes_only(repo):
    repo.write(".env", "TOKEN=dummy-8c1d2e3f\n")
    repo.write("node_modules/left-pad/index.js", "1\n")
    now = snapshot.take(repo.root)
    for path in (".env", "node_modules/left-pad/index.js"):
        assert content.read_file(repo.root, now, path) is None
    assert changed_by(repo, "echo TOKEN=other > .env") == [".env"]


def test_a_huge_file_is_not_hashed_but_its_change_is_seen(repo):
    assert changed_by(repo, "truncate -s 50G disk.img") == ["disk.img"]
    assert changed_by(repo, "echo x >> disk.img") == ["disk.img"]


def test_a_base_survives_the_users_garbage_collection(repo):
    snapshot.take(repo.root)
    repo.sh("echo staged > a.txt && git add a.txt")
    base = snapshot.take(repo.root)
    repo.sh("echo later > a.txt && git add a.txt && git gc -q --prune=now")
    assert content.Diff(repo.root, base, snapshot.take(repo.root)).old_text("a.txt") == "staged\n"


@pytest.mark.parametrize("damage", ["index", "index.json", "index.lock"])
def test_damaged_state_is_rebuilt(repo, damage):
    snapshot.take(repo.root)
    Path(state.checkout_path(repo.root, damage)).write_bytes(b"\0garbage")
    repo.write("a.txt", "changed\n")
    assert snapshot.take(repo.root).tree == plain_tree(repo)


def test_a_file_system_monitor_is_used_where_there_is_one(repo):
    repo.write(".git/monitor", "#!/bin/sh\ntouch .git/asked\nprintf 'token\\0/\\0'\n")
    repo.sh("git config core.fsmonitor .git/monitor")
    snapshot.take(repo.root)
    repo.sh("rm -f .git/asked")
    assert changed_by(repo, "echo two > a.txt") == ["a.txt"]
    assert (repo.path / ".git/asked").exists()


def test_an_export_is_the_old_tree(repo, tmp_path):
    repo.write(".env", "TOKEN=dummy-8c1d2e3f\n")
    base = snapshot.take(repo.root)
    repo.sh("echo new > a.txt; rm dir/b.txt; touch added")
    content.export(repo.root, base, str(tmp_path / "old"))
    assert (tmp_path / "old/a.txt").read_text() == "one\n"
    assert (tmp_path / "old/dir/b.txt").exists() and not (tmp_path / "old/added").exists()
    assert (tmp_path / "old/.env").resolve() == repo.path / ".env"
