"""Can a server that the gate did not start be shown to serve the tree that is being judged?"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import psutil

from donegate import shell
from donegate.config import App
from donegate.tree import content


def serves_the_tree(app: App, port: int, diff: content.Diff) -> bool:
    """Yes if it comes from `app.start`, run in the app's folder after the tree's last change."""
    folder = os.path.realpath(os.path.join(diff.root, app.cwd))
    try:
        starts = [_start_of(each, app.start, folder) for each in _listeners(port)]
    except psutil.Error:
        return False
    return bool(starts) and min(starts) > _last_change(diff)


def _listeners(port: int) -> Iterator[psutil.Process]:
    for each in psutil.process_iter():
        with suppress(psutil.Error):  # it has ended, or is another user's
            sockets = each.net_connections("tcp")
            if any(s.status == psutil.CONN_LISTEN and s.laddr[1] == port for s in sockets):
                yield each


def _start_of(listener: psutil.Process, start: str, folder: str) -> float:
    """When `start` was run for it. 0 if it came about in another way."""
    for each in (listener, *listener.parents()):
        if _runs(" ".join(each.cmdline()).split(), start):
            return _started(each) if each.cwd() == folder else 0
    return 0


def _runs(words: list[str], start: str) -> bool:
    """A line of several commands, such as a build and a start, must have been run whole."""
    commands = list(shell.parse(start).simple_commands())
    wanted = (" ".join(commands[0].argv) if len(commands) == 1 else start).split()
    if not 0 < len(wanted) <= len(words):
        return False
    # An interpreter may stand before it, and `python` may be /usr/bin/python3.
    program, *arguments = words[-len(wanted) :]
    named = os.path.basename(program).lower().startswith(os.path.basename(wanted[0]).lower())
    return named and arguments == wanted[1:]


def _started(process: psutil.Process) -> float:
    if sys.platform != "linux":
        return process.create_time()
    # psutil adds the time of the boot, which it knows only to the second.
    booted = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return booted + process.create_time() - psutil.boot_time()


def _last_change(diff: content.Diff) -> float:
    paths = chain(content.list_files(diff.root, diff.now), (each.path for each in diff.changes))
    return max((_changed(os.path.join(diff.root, path)) for path in paths), default=0)


def _changed(path: str) -> float:
    """A removal shows in the time of its folder."""
    try:
        status = os.lstat(path)
    except OSError:
        return _changed(os.path.dirname(path))
    return max(status.st_mtime, status.st_ctime)
