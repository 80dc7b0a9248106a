"""Where a working tree and its git folders are, found without starting git."""

from __future__ import annotations

import os

from donegate import state


def find_root(path: str) -> str | None:
    """The real path of the working tree that holds `path`, which need not exist."""
    folder = os.path.realpath(path)
    while not _is_root(folder):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def _is_root(folder: str) -> bool:
    marker = os.path.join(folder, ".git")
    return os.path.exists(os.path.join(marker, "HEAD")) or os.path.isfile(marker)


def git_folder(root: str) -> str:
    """The folder with this working tree's HEAD and index."""
    marker = os.path.join(root, ".git")
    if os.path.isdir(marker):
        return marker
    return _follow(root, state.read(marker).removeprefix(b"gitdir:"))


def common_folder(root: str) -> str:
    """The folder with the objects and refs, which linked worktrees share."""
    own = git_folder(root)
    return _follow(own, state.read(os.path.join(own, "commondir")))


def main_checkout(root: str) -> str:
    """The checkout that a linked worktree belongs to; for any other, itself."""
    parent, name = os.path.split(common_folder(root))
    return parent if name == ".git" else root


def branch(root: str) -> str:
    """The current branch's name, or "" where HEAD is detached."""
    head = os.fsdecode(state.read(os.path.join(git_folder(root), "HEAD"))).strip()
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""


def _follow(folder: str, link: bytes) -> str:
    return os.path.realpath(os.path.join(folder, os.fsdecode(link.strip())))
