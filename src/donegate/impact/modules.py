"""Where an import leads, judged by paths alone."""

from __future__ import annotations

import posixpath
import re
import sys
from functools import cache, cached_property

from donegate.impact import files
from donegate.impact.repository import Repository

EXACT = "exact"  # to the file in question
INSIDE = "inside"  # to another module of this repository, which may pass the name on
OUTSIDE = "outside"

_SCRIPT_ENDING = re.compile(r"\.[cm]?[jt]sx?$")
_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from (\S+) )?import (\([^)]*|.*)", re.MULTILINE)
_SCRIPT_IMPORT = re.compile(r"""(?:from |import ?\(?|require\()["']([^"'\s]+)["']""")
_GO_IMPORT = re.compile(r'^(?:import |\t)(?:\S+ )?"([^"\s]+)"', re.MULTILINE)
_RUST_PATH = re.compile(r"\b(?:\w+::)+\w+|(?<=mod )\w+")
_NPM_NAME = re.compile(r'"name"\s*:\s*"([^"]+)"')
_GO_MODULE = re.compile(r"^module\s+(\S+)", re.MULTILINE)
_CRATE_NAME = re.compile(r'^name\s*=\s*"([^"]+)"', re.MULTILINE)


class Modules:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.has = cache(self._has)

    def _has(self, name: str) -> bool:
        """Is there a Python or Rust module, package or crate of that name?"""
        alike = self._repository.paths.holding(max(name.split("_"), key=len))
        parts = (files.module_parts(path) for path in alike if path.endswith((".py", ".rs")))
        return any(part.replace("-", "_") == name for each in parts for part in each)

    def leads(self, spec: str, importer: str, target: str) -> str:
        """How the module that `importer` calls `spec` relates to the file `target`."""
        resolve = {"python": self._python, "go": self._go, "rust": self._rust}
        return resolve.get(files.family(target), self._script)(spec, importer, target)

    def imports(self, importer: str) -> set[str]:
        """What a file seems to import, read from its text without a parse."""
        text = self._repository.document(importer).text
        if importer.endswith(".rs"):
            chains = [chain.split("::") for chain in set(_RUST_PATH.findall(text))]
            return {"::".join(chain[: end + 1]) for chain in chains for end in range(len(chain))}
        if importer.endswith(".go"):
            return set(_GO_IMPORT.findall(text))
        if files.family(importer) == "javascript":
            return set(_SCRIPT_IMPORT.findall(text))
        specs = set()
        for source, names in _PYTHON_IMPORT.findall(text):
            prefix = source and f"{source.removesuffix('.')}."
            specs |= {source, *(prefix + name for name in re.findall(r"[\w.]+", names))}
        return specs

    def exists(self, target: str) -> bool:
        """Does any file answer to the same import as `target`?"""
        wanted = (files.module_parts(target), files.family(target))
        stem = "/".join(wanted[0])
        return any(
            (files.module_parts(path), files.family(path)) == wanted
            for path in self._repository.paths.holding(f"\0{stem}")
        )

    def _python(self, spec: str, importer: str, target: str) -> str:
        wanted = files.module_parts(target)
        parts = tuple(filter(None, spec.split(".")))
        if dots := len(spec) - len(spec.lstrip(".")):
            return EXACT if (*importer.split("/")[:-dots], *parts) == wanted else INSIDE
        if not parts:
            return OUTSIDE
        folder = "/".join(wanted[: -len(parts)])
        if wanted[-len(parts) :] == parts and (
            len(parts) > 1
            or not folder
            or (f"{folder}/__init__.py" not in self._repository.paths and self._is_own(parts[0]))
        ):
            return EXACT
        if parts[1:] == wanted and "__init__.py" in self._repository.paths:
            return EXACT  # the repository is itself the package
        own = parts[0] in self._python_roots or parts[0] in wanted[:-1]
        return INSIDE if own and self._is_own(parts[0]) else OUTSIDE

    @staticmethod
    def _is_own(name: str) -> bool:
        return name not in sys.stdlib_module_names

    @cached_property
    def _python_roots(self) -> set[str]:
        sources = (path for path in self._repository.paths if path.endswith(".py"))
        return {path.removeprefix("src/").partition("/")[0].removesuffix(".py") for path in sources}

    def _script(self, spec: str, importer: str, target: str) -> str:
        wanted = files.module_parts(target)
        spec = _SCRIPT_ENDING.sub("", spec).removesuffix("/index")
        if spec.startswith("."):
            joined = posixpath.normpath(posixpath.join(posixpath.dirname(importer), spec))
            return EXACT if joined == ("/".join(wanted) or ".") else INSIDE
        first, *rest = spec.split("/")
        if first in ("@", "~", "#", "$lib") or (rest and first.lstrip("@#~") in wanted):
            return EXACT if rest and list(wanted[-len(rest) :]) == rest else INSIDE
        package, folder = self._manifest(target, "package.json", _NPM_NAME)
        if not package or not f"{spec}/".startswith(f"{package}/"):
            return OUTSIDE
        inner = "".join(f"/{part}" for part in wanted[len(folder.split("/")) if folder else 0 :])
        inner = inner.removeprefix("/src")
        return EXACT if spec.removeprefix(package) == inner else INSIDE

    def _go(self, spec: str, importer: str, target: str) -> str:
        module, folder = self._manifest(target, "go.mod", _GO_MODULE)
        package = posixpath.dirname(target)
        if not module:
            return EXACT if package and spec.endswith(f"/{package}") else OUTSIDE
        exact = spec == posixpath.normpath(f"{module}/{package.removeprefix(folder)}")
        return EXACT if exact else OUTSIDE

    def _rust(self, spec: str, importer: str, target: str) -> str:
        wanted = files.module_parts(target)
        first, *rest = spec.split("::")
        crate, folder = self._manifest(target, "Cargo.toml", _CRATE_NAME)
        source = (*filter(None, folder.split("/")), "src")
        same_crate = self._manifest(importer, "Cargo.toml", _CRATE_NAME)[1] == folder
        if first == crate.replace("-", "_") or (first == "crate" and same_crate):
            named_last = rest and wanted[-len(rest) :] == tuple(rest)
            return EXACT if (*source, *rest) == wanted or named_last else INSIDE
        place = list(files.module_parts(importer))
        for part in (first, *rest):
            place = place[:-1] if part == "super" else [*place, *([part] * (part != "self"))]
        if tuple(place) == wanted:
            return EXACT
        return INSIDE if first in ("crate", "super", "self") or self.has(first) else OUTSIDE

    def _manifest(self, path: str, name: str, pattern: re.Pattern[str]) -> tuple[str, str]:
        """The package's name in the nearest manifest above `path`, and that manifest's folder."""
        while path:
            path = posixpath.dirname(path)
            if found := pattern.search(self._repository.document(posixpath.join(path, name)).text):
                return found[1], path
        return "", ""
