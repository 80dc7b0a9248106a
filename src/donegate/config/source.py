"""Where a repository's checks come from: `donegate.toml`, else a hand-written script."""

from __future__ import annotations

import os

from donegate import config, state
from donegate.errors import ConfigError
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SCRIPT = ".claude/check.sh"


class Setup(Record):
    """A config together with its origin, in a form that can be stored."""

    file: str
    tables: dict[str, Any]
    script_digest: str = ""  # set where `file` is the script

    @property
    def config(self) -> config.Config:
        return config.build(self.tables)


def find(root: str, folder: str, main_checkout: str) -> Setup | None:
    """The setup on disk for work in `folder`. Raises ConfigError."""
    if (tables := config.read_tables(root)) is not None:
        return Setup(file=os.path.join(root, config.FILE_NAME), tables=tables)
    inside = os.path.relpath(os.path.realpath(folder), root).split(os.sep)
    inside = [] if inside[0] in (os.curdir, os.pardir) else inside
    for top in dict.fromkeys((root, main_checkout)):
        for depth in range(len(inside), -1, -1):
            file = os.path.join(top, *inside[:depth], SCRIPT)
            if os.path.isfile(file):
                return from_script(file, state.read(file), "/".join(inside[:depth]) or ".")
    return None


def readable(root: str, folder: str, main_checkout: str) -> Setup | None:
    try:
        return find(root, folder, main_checkout)
    except ConfigError:
        return None


def from_script(file: str, content: bytes, cwd: str, inline: bool = False) -> Setup:
    """The script is started through its interpreter, so it needs no run bit.

    With `inline`, `content` is run even where the file on disk says something else.
    """
    first_line = content.partition(b"\n")[0].decode("utf-8-sig", "replace").strip()
    words = first_line[2:].split() if first_line.startswith("#!") else ["bash"]
    interpreter, path = " ".join(map(quote, words)), quote(file)
    run = f"{interpreter} {path}"
    if inline and content != state.read(file):
        text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        run = f"{interpreter} -c {quote(text)} {path}"
    elif b"\r\n" in content or content.startswith(b"\xef\xbb\xbf"):  # as Windows saves it
        run = f"""{interpreter} -c "$(sed $'1s/^\\xef\\xbb\\xbf//;s/\\r$//' {path})" {path}"""
    if cwd != ".":
        run = f'CHECK_ROOT="$PWD" {run}'
    tables = {"gate": {"proofs": "off"}, "check": [{"name": "check.sh", "run": run, "cwd": cwd}]}
    return Setup(file=file, tables=tables, script_digest=state.digest_bytes(content))


def quote(word: str) -> str:
    """`shlex.quote`, without importing `re`."""
    if word and all(character.isalnum() or character in "/._-=" for character in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"
