"""The tests that reach a file: those that import it, or import something that does."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from functools import cache, cached_property

from donegate import syntax
from donegate.impact import files
from donegate.impact.modules import EXACT, Modules
from donegate.impact.repository import Repository, anchor

HOPS = 3
TESTS_A_FILE = 5
_USERS_A_HOP = 10


def tests_for(repository: Repository, paths: Collection[str]) -> dict[str, list[str]]:
    """For each file the nearest tests. One search of the repository a hop serves all files."""
    graph = _Users(repository)
    tests = {path: [path] if graph.holds_tests(path) else [] for path in paths}
    frontiers = {path: [path] for path in paths if not files.is_test(path)}
    for _ in range(HOPS):
        graph.load({step for frontier in frontiers.values() for step in frontier})
        for path, frontier in list(frontiers.items()):
            users = sorted({user for step in frontier for user in graph.of(step)} - {path})
            name = files.module_name(path)
            found = sorted(filter(graph.holds_tests, users), key=lambda test: name not in test)
            tests[path] = [*tests[path], *found][:TESTS_A_FILE]
            frontiers[path] = users[:_USERS_A_HOP]
            if tests[path] or not users:
                del frontiers[path]
    return tests


class _Users:
    """Who imports a module, or names any other file. It reads lines and parses nothing."""

    def __init__(self, repository: Repository) -> None:
        self._repository, self._modules = repository, Modules(repository)
        self._holders: dict[str, list[str]] = {}
        self._imports = cache(self._modules.imports)
        self._users: dict[str, list[str]] = {}

    def holds_tests(self, path: str) -> bool:
        if path.endswith(".rs") and "#[test]" in self._repository.document(path).text:
            return True
        is_support = posixpath.basename(path) in ("conftest.py", "__init__.py")
        return files.is_test(path) and files.kind(path) in ("source", "shell") and not is_support

    def load(self, paths: Collection[str]) -> None:
        words = {anchor(_handle(path)) for path in paths if path not in self._users} - {""}
        families = {files.family(path) for path in paths}
        endings = [ending for ending in syntax.LANGUAGES if files.family(f"a{ending}") in families]
        if "" in families:
            endings = [*syntax.LANGUAGES, *files.ENDINGS["template"].split(), ".sh", ".bats"]
        self._holders |= self._repository.files_with(words, endings)

    def of(self, path: str) -> list[str]:
        if path not in self._users:
            holders = filter(files.is_live, self._holders.get(anchor(_handle(path)), ()))
            self._users[path] = [user for user in holders if self._uses(user, path)]
            self._users[path] += self._without_naming(path)
        return self._users[path]

    def _without_naming(self, path: str) -> list[str]:
        """Go's tests share their package, and a Node package's tests load it as `..`."""
        folder = posixpath.dirname(path)
        if path.endswith(".go"):
            return [t for t in self._tests if t.endswith(".go") and posixpath.dirname(t) == folder]
        if not folder and files.family(path) == "javascript":
            manifest = self._repository.document("package.json").text
            if not _handle(path) or re.search(rf'"main":\s*"(\./)?{re.escape(path)}"', manifest):
                tests = (t for t in self._tests if files.family(t) == "javascript")
                return [t for t in tests if any(not s.strip("./") for s in self._imports(t))]
        return []

    @cached_property
    def _tests(self) -> list[str]:
        return list(filter(files.is_test, self._repository.paths))

    def _uses(self, user: str, path: str) -> bool:
        if not files.family(path):
            return self._repository.document(user).count(_handle(path)) > 0
        if files.family(user) != files.family(path):
            return False
        name = _handle(path)
        specs = (spec for spec in self._imports(user) if name in spec)
        return any(self._modules.leads(spec, user, path) == EXACT for spec in specs)


def _handle(path: str) -> str:
    return files.module_name(path) if files.family(path) else posixpath.basename(path)
