"""In a run on old code: imports go to the scratch checkout, and what still escapes is noted.

`scratch/evidence.py` reads the notes.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

REAL = os.environ.get("DONEGATE_REAL", "") + os.sep
SCRATCH = os.environ.get("DONEGATE_SCRATCH", "") + os.sep
NOTES = os.environ.get("DONEGATE_NOTES", "")
HERE = os.path.dirname(os.path.abspath(__file__))

_EVENTS = frozenset(("open", "os.chdir", "subprocess.Popen", "socket.connect", "sqlite3.connect"))
_noted = set()  # type: set[tuple[str, str]]
# Taken now: tests may mock them.
_open, _write, _close, _getcwd = os.open, os.write, os.close, os.getcwd
_join, _normpath, _realpath = os.path.join, os.path.normpath, os.path.realpath


def _note(kind: str, what: str) -> None:
    if (kind, what) not in _noted:
        _noted.add((kind, what))
        notes = _open(NOTES, os.O_WRONLY | os.O_APPEND)
        _write(notes, os.fsencode(f"{kind} {what}\0"))
        _close(notes)


def _audit(event: str, args: "Any") -> None:
    if event not in _EVENTS:
        return
    try:
        if event == "socket.connect":
            if isinstance(args[1], tuple):
                _note("server", f"{args[1][0]}:{args[1][1]}")
        elif event in ("os.chdir", "subprocess.Popen"):
            folder = args[0 if event == "os.chdir" else 2] or ""
            if _twin(_join(_getcwd(), os.fsdecode(folder))):
                _note("folder", os.fsdecode(folder))
        elif not isinstance(args[0], int):
            file = _normpath(_join(_getcwd(), os.fsdecode(args[0])))
            if event == "sqlite3.connect":
                _note("database", file)
            elif (file.startswith(REAL) or "-packages" in file) and not file.startswith(HERE):
                _note("file", file)
    except Exception:  # it would be raised in the code under test
        pass


def _twin(path: str) -> str:
    """Where a path of the user's checkout is in the scratch one; empty for any other."""
    real = _realpath(path) + os.sep
    if not real.startswith(REAL) or real.startswith(HERE) or "site-packages" in real[len(REAL) :]:
        return ""
    return (
        "" if real.startswith(sys.base_prefix + "/lib/python") else SCRATCH + real[len(REAL) : -1]
    )


class _Redirect:
    """Editable installs come as path entries, link trees and finders. All end in a spec."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name in ("pytest", "unittest") and ("watched", "python") in _noted:
            _note("watched", name)
        if path is None:
            _redirect_path()
        after = sys.meta_path[sys.meta_path.index(self) + 1 :]
        finders = [each for each in after if hasattr(each, "find_spec")]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        origin = str(spec.origin) if spec and spec.has_location else SCRATCH
        if origin.startswith(SCRATCH) or not _twin(origin):
            return spec
        if not os.path.exists(_twin(origin)):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, _twin(origin))


def _redirect_path() -> None:
    for at, entry in enumerate(sys.path):
        if isinstance(entry, str) and (entry + os.sep).startswith(REAL):
            twin = _twin(entry)
            sys.path[at] = _normpath(twin) if os.path.isdir(twin) else entry


def install() -> None:
    if not NOTES or any(isinstance(each, _Redirect) for each in sys.meta_path):
        return
    __import__("importlib.util")
    sys.meta_path.insert(0, _Redirect())
    if hasattr(sys, "addaudithook"):  # since Python 3.8
        _note("watched", "python")
        sys.addaudithook(_audit)
