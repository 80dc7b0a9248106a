"""One name for a repository, whichever machine and folder it was cloned to."""

from __future__ import annotations

import os
import re
from functools import cache

from donegate.tree import git, location

_URL = re.compile(r".*?://(?:.*@)?(?P<host>[^/:?#]*)[^/]*(?P<path>[^?#]*)")
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/:\\]{2,}):(?P<path>.*)")


@cache
def team_name(repository: str) -> str:
    """The address of `origin` (or else of the first remote), or else the folder's name."""
    url = _remote_url(repository)
    return name_in(url) if url else os.path.basename(repository)


def name_in(url: str) -> str:
    """The same for https and ssh, and without credentials. A local path gives its last part."""
    if (found := _URL.match(url) or _SCP.match(url)) and found["host"]:
        path = found["path"].strip("/").removesuffix(".git")
        return f"{found['host']}/{path}".rstrip("/").lower()
    return os.path.basename(url.rstrip("/").removesuffix(".git").rstrip("/"))


def _remote_url(repository: str) -> str:
    if location.find_root(repository) != repository:
        return ""
    try:
        remotes = os.fsdecode(git.run(repository, "remote")).split()
        if not remotes:
            return ""
        remote = "origin" if "origin" in remotes else remotes[0]
        return os.fsdecode(git.run(repository, "remote", "get-url", "--", remote)).strip()
    except git.GitError:
        return ""
