"""Running git, and small questions about the user's own repository."""

from __future__ import annotations

import os

from donegate import process, spawning, state
from donegate.errors import GateError
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

TIMEOUT = 90  # seconds; a clean filter can hang

_ALWAYS = (
    f"core.hooksPath={os.devnull}",  # writing any index fires post-index-change
    "core.safecrlf=false",
    "color.ui=false",
    "submodule.recurse=false",
    "protocol.allow=never",  # a partial clone would fetch what it lacks
)
_PRIVATE = (
    "core.sharedRepository=0600",
    "core.splitIndex=false",  # it would leave sharedindex files in .git
    "core.ignoreStat=false",
    "core.checkStat=default",
    "core.trustctime=true",
    "core.untrackedCache=true",
    "core.fsync=none",
    "core.looseCompression=1",
    "checkout.workers=0",  # one for each core
    "index.sparse=false",
    "index.skipHash=true",
    "status.showUntrackedFiles=all",  # the untracked cache serves only the configured mode
)
_LOST = ("corrupt", "is empty", "bad object", "bad tree", "unable to read", "unable to unpack")


class GitError(GateError):
    """Git failed, so the answer is unknown. That is never the same as "unchanged"."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code

    @property
    def is_lost_object(self) -> bool:
        """Something that a snapshot needs is damaged or gone, as after a power cut."""
        return any(sign in str(self).lower() for sign in _LOST)


def run(
    root: str,
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    settings: Iterable[str] = (),
    ok: Iterable[int] = (0,),
    into: int | None = None,
    meanwhile: Callable[[], object] | None = None,
) -> bytes:
    """Standard output, unless it goes `into` a file. `meanwhile` is called while git works.

    Raises GitError, with git's own words, for an exit code not in `ok`.
    """
    options = [word for setting in (*_ALWAYS, *settings) for word in ("-c", setting)]
    full_env = {**process.environment(), "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})}
    try:
        program = spawning.Program(["git", "-C", root, *options, *args], full_env, into=into)
    except FileNotFoundError as error:
        raise GitError("git is not on PATH") from error
    try:
        program.feed(stdin)
        if meanwhile:
            meanwhile()
        code = program.wait(TIMEOUT)
        if code is None or not program.has_printed_all(TIMEOUT):
            raise GitError(f"git {args[0]} did not finish in {TIMEOUT} s")
    except BaseException:
        program.kill()
        raise
    output, errors = (capture.take() for capture in program.captures)
    if code not in ok:
        said = errors.decode(errors="replace").strip()[-1000:]
        raise GitError(f"git {args[0]} failed in {root}: {said}", code)
    return output


def private(root: str, *args: str, index: str = "", borrow: bool = True, **how: Any) -> bytes:
    """`run`, on our own object folder and, if given, our own index.

    With `borrow` the user's objects can be read as well. Commands that write objects go without:
    git would rely on the user's copy, which `git gc` may delete, and would touch its file.
    """
    env = {"GIT_OBJECT_DIRECTORY": state.make_folder(state.checkout_path(root, "objects"))}
    if borrow:
        objects = os.path.join(location.common_folder(root), "objects")
        escaped = objects.replace("\\", "\\\\").replace('"', '\\"')
        env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = f'"{escaped}"'
    # Even `diff-tree` would read the user's whole index, so it is given one that does not exist.
    env["GIT_INDEX_FILE"] = index or state.checkout_path(root, "no-index")
    env["GIT_OPTIONAL_LOCKS"] = "1" if index else "0"
    return run(root, *args, env=env, settings=_PRIVATE, **how)


def join_paths(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def split_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def resolve(root: str, rev: str) -> str | None:
    """The id that a revision names, or None."""
    found = run(root, "rev-parse", "--quiet", "--verify", "--end-of-options", rev, ok=(0, 1))
    return found.decode().strip() or None


def merge_base(root: str, one: str, other: str) -> str | None:
    return run(root, "merge-base", one, other, ok=(0, 1, 128)).decode().strip() or None


def is_tracked(root: str, path: str) -> bool:
    return bool(run(root, "ls-files", "-z", "--", f":(literal){path}"))
