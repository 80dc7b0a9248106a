"""Loads the hook's modules from one file.

Finding and opening twenty `.pyc` files is a third of what a tool hook costs beyond Python's own
start. This keeps their code together beside them. As with any `.pyc`, an entry counts only while
its source has the same size and time, and where it cannot be written everything still works.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec, SourceFileLoader
    from types import CodeType
else:  # the same classes, without importing importlib
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import SourceFileLoader

_PACKAGE = os.path.dirname(__file__)
_FILE = f"{_PACKAGE}/__pycache__/hook.{sys.implementation.cache_tag}.bundle"
_HEADER = 4  # bytes that hold the length of the table of contents


class Bundle:
    """A finder for `sys.meta_path`."""

    def __init__(self) -> None:
        # For each module: its source within the package, that file's stamp, and where its code is.
        self._contents: dict[str, tuple[str, tuple[int, int], int, int]] = {}
        self._missed = False
        if sys.platform == "win32":  # no pread, and an open file cannot be replaced
            return
        try:
            self._descriptor = os.open(_FILE, os.O_RDONLY)  # modules are read as they are needed
            self._start = _HEADER + int.from_bytes(os.pread(self._descriptor, _HEADER, 0))
            table = os.pread(self._descriptor, min(self._start, 2**20), _HEADER)
            self._contents = dict(marshal.loads(table))
        except (OSError, EOFError, ValueError, TypeError):
            pass

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if not name.startswith("donegate."):
            return None
        if not (code := self._code(name)):
            self._missed = True
            return None
        source = _PACKAGE + self._contents[name][0]
        spec = ModuleSpec(name, _Loader(name, source, code), origin=source)
        spec.has_location, spec.cached = True, _FILE
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [source[: -len("/__init__.py")]]
        return spec

    def _code(self, name: str) -> bytes:
        try:
            source, stamp, at, size = self._contents[name]
            if _stamp(_PACKAGE + source) != stamp:
                return b""
            code = os.pread(self._descriptor, size, self._start + at)  # forks share a position
        except (KeyError, OSError):
            return b""
        return code if len(code) == size else b""

    def update(self) -> None:
        """Add the modules that this run had to load the slow way."""
        wanted = self._missed and sys.platform != "win32"
        if not (wanted and os.access(os.path.dirname(_FILE), os.W_OK)):
            return
        kept = {name: (*entry[:2], self._code(name)) for name, entry in self._contents.items()}
        for name, module in list(sys.modules.items()):
            if name.startswith("donegate.") and type(module.__loader__) is SourceFileLoader:
                loader = module.__loader__
                stamp = _stamp(loader.path)
                kept[name] = (
                    loader.path[len(_PACKAGE) :],
                    stamp,
                    marshal.dumps(loader.get_code(name)),
                )
        contents, body = {}, bytearray()
        for name, (source, stamp, code) in kept.items():
            contents[name] = source, stamp, len(body), len(code)
            body += code
        table, aside = marshal.dumps(contents), f"{_FILE}.{os.getpid()}"
        with open(aside, "wb") as stream:
            stream.write(len(table).to_bytes(_HEADER) + table + body)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(aside, _FILE)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, source: str, code: bytes) -> None:
        self.name, self.path, self._code = name, source, code

    def get_code(self, fullname: str) -> "CodeType":
        code: CodeType = marshal.loads(self._code)
        return code


def _stamp(file: str) -> tuple[int, int]:
    status = os.stat(file)
    return status.st_size, status.st_mtime_ns
