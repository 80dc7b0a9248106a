"""Stand-ins for installed dependencies. What a run installs or caches lands in the stand-in."""

from __future__ import annotations

import glob
import os
import shutil

from donegate import state
from donegate.runs.execute import INJECTED
from donegate.runs.scratch.paths import Moves

_SCRIPT_LIMIT = 2**16  # bytes
_SHARED_DOT_FOLDERS = (".bin", ".pnpm", ".prisma", ".bun", ".deno", ".store")  # the rest are caches


def is_virtualenv(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


def layer_virtualenv(real: str, layer: str) -> None:
    """An empty environment that can import from the real one.

    Its .pth file also starts our watcher where a script has replaced PYTHONPATH.
    """
    sites = glob.glob(os.path.join(glob.escape(real), "lib", "*", "site-packages"))
    if not sites:  # Windows, whose launchers hold their path in binary
        os.symlink(real, layer, target_is_directory=True)
        return
    os.makedirs(os.path.join(layer, "bin"))
    shutil.copy(os.path.join(real, "pyvenv.cfg"), layer)
    watcher = os.path.join(INJECTED, "python")
    for site in sites:
        start = (
            f"import site, sys; site.addsitedir({site!a}); sys.path.append({watcher!a}); "
            "__import__('_donegate_scratch').install(); sys.path.pop()\n"
        )
        state.write(
            os.path.join(layer, os.path.relpath(site, real), "donegate.pth"), start.encode()
        )
    for entry in os.scandir(os.path.join(real, "bin")):
        copy = os.path.join(layer, "bin", entry.name)
        is_small = entry.is_file() and entry.stat().st_size < _SCRIPT_LIMIT
        text = state.read(entry.path) if is_small else b""
        if b"\0" in text or not text:
            os.symlink(os.path.realpath(entry.path), copy)
            continue
        if text.startswith(b"#!") and b"python" in text.partition(b"\n")[0]:
            # A first line can hold no blank and only 127 bytes.
            launch = "#!/bin/sh\n'''exec' \"$(dirname -- \"$0\")/python\" \"$0\" \"$@\"\n' '''\n"
            text = launch.encode() + text.partition(b"\n")[2]
        state.write(copy, text.replace(os.fsencode(real), os.fsencode(layer)))
        os.chmod(copy, 0o700)
    for name in ("share", "etc", "include"):
        if os.path.isdir(os.path.join(real, name)):
            os.symlink(os.path.join(real, name), os.path.join(layer, name))


def mirror_node_modules(real: str, mirror: str, moves: Moves) -> None:
    """A link for each package. Those of workspaces lead to the scratch checkout."""
    os.makedirs(mirror, exist_ok=True)
    for entry in os.scandir(real):
        copy = os.path.join(mirror, entry.name)
        if os.path.lexists(copy):
            continue
        if entry.is_symlink():
            moves.copy_link(entry.path, copy)
        elif entry.is_dir() and (entry.name == ".bin" or entry.name.startswith("@")):
            mirror_node_modules(entry.path, copy, moves)
        elif not entry.is_dir():
            shutil.copy2(entry.path, copy)
        elif not entry.name.startswith(".") or entry.name in _SHARED_DOT_FOLDERS:
            os.symlink(entry.path, copy, target_is_directory=True)
