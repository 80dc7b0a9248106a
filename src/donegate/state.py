"""The state folder, and the few ways in which files there are written.

    ledger.db, inbox/      the ledger, and entries that wait to be folded into it
    sessions/<id>/         one client session's journal
    checkouts/<key>/       one working tree's snapshots, passes, logs and crops

All of it is readable by its owner only.
"""

from __future__ import annotations

import os
import sys
import time
from _blake2 import blake2b  # hashlib would load OpenSSL

from donegate import fastjson
from donegate.errors import GateError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Self


def home() -> str:
    if chosen := os.environ.get("DONEGATE_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "win32":
        platform_folder = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        platform_folder = "~/Library/Application Support"
    else:
        platform_folder = os.environ.get("XDG_STATE_HOME") or "~/.local/state"
    return f"{os.path.expanduser(platform_folder)}{os.sep}donegate"


def path(*parts: str) -> str:
    return os.sep.join((home(), *parts))


def checkout_path(root: str, *parts: str) -> str:
    """A place among the state of the working tree at `root`."""
    return path("checkouts", digest(root), *parts)


def digest(*parts: object) -> str:
    """A short, stable name for plain values."""
    return digest_bytes(ascii(parts).encode())


def digest_bytes(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()


def unique_name() -> str:
    """A name that no other process picks, and that sorts by time."""
    return f"{time.time_ns():016x}{os.urandom(4).hex()}"


def signature(file: str) -> list[int]:
    """What changes whenever the file is written. Empty where there is no file."""
    try:
        status = os.stat(file)
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def size(file: str) -> int:
    return next(iter(signature(file)), 0)


def make_folder(folder: str) -> str:
    """Unlike `os.makedirs`, this makes the parents private too."""
    if not os.path.isdir(folder):
        make_folder(os.path.dirname(folder))
        os.makedirs(folder, 0o700, exist_ok=True)
    return folder


def _open(file: str, flags: int) -> int:
    flags |= os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        return os.open(file, flags, 0o600)
    except FileNotFoundError:
        make_folder(os.path.dirname(file))
        return os.open(file, flags, 0o600)


def nameless_file() -> int:
    """The descriptor of an empty file that is gone once it is closed, however the process ends."""
    file = path("running", unique_name())
    if sys.platform == "win32":
        return _open(file, os.O_RDWR | os.O_TEMPORARY)
    descriptor = _open(file, os.O_RDWR)
    remove(file)
    return descriptor


def write(file: str, data: bytes | Iterator[bytes]) -> None:
    """The file appears whole or not at all."""
    aside = f"{file}.{os.urandom(4).hex()}.tmp"
    try:
        with open(_open(aside, os.O_WRONLY), "wb") as stream:
            stream.writelines([data] if isinstance(data, bytes) else data)
        os.replace(aside, file)
    except OSError:
        remove(aside)
        raise


def remove(file: str) -> None:
    try:
        os.unlink(file)
    except (FileNotFoundError, NotADirectoryError):
        pass


def read(file: str, offset: int = 0) -> bytes:
    """A missing file reads as empty."""
    try:
        with open(file, "rb", 0) as stream:
            if offset:
                stream.seek(offset)
            return stream.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""


def save(file: str, value: object) -> None:
    write(file, fastjson.dumps(value).encode())


def load(file: str) -> dict[str, Any]:
    """A saved object. A missing or damaged one is empty, like a cache that was never filled."""
    return _decode(read(file))


def append(file: str, entry: object) -> None:
    """Add a line in one write. It starts with a newline, so a torn line spoils only itself."""
    with open(_open(file, os.O_WRONLY | os.O_APPEND), "wb") as stream:
        stream.write(f"\n{fastjson.dumps(entry)}".encode())


def entries(file: str, offset: int = 0) -> list[dict[str, Any]]:
    """What `append` wrote, less any damaged line."""
    return [entry for line in read(file, offset).split(b"\n") if (entry := _decode(line))]


def _decode(data: bytes) -> dict[str, Any]:
    try:
        return dict(fastjson.loads(data.decode())) if data.startswith(b"{") else {}
    except ValueError:
        return {}


class LockTimeoutError(GateError):
    """Another process held a lock for too long."""


class Lock:
    """Excludes other processes and threads. The system frees it when its holder dies."""

    def __init__(self, file: str, timeout: float = 60) -> None:
        self.file, self.timeout = file, timeout

    def __enter__(self) -> Self:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def acquire(self) -> Self:
        self._descriptor = _open(self.file, os.O_RDWR)
        deadline = time.monotonic() + self.timeout
        while not self._try():
            if time.monotonic() >= deadline:
                os.close(self._descriptor)
                raise LockTimeoutError(f"another donegate process still holds {self.file}")
            time.sleep(0.01)
        return self

    def release(self) -> None:
        os.close(self._descriptor)

    def _try(self) -> bool:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(self._descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        return True
