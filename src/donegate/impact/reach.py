"""The tests that reach a file: those that import it, or import something that does."""

from __future__ import annotations

import posixpath
from collections.abc import Collection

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
        self._users: dict[str, list[str]] = {}

    def holds_tests(self, path: str) -> bool:
        if path.endswith(".rs") and "#[test]" in self._repository.document(path).text:
            return True
        is_support = posixpath.basename(path) in ("conftest.py", "__init__.py")
        return files.is_test(path) and files.kind(path) in ("source", "shell") and not is_support

    def load(self, paths: Collection[str]) -> None:
        words = {anchor(_handle(path)) for path in paths} - {"", *self._holders}
        self._holders |= self._repository.files_with(words)

    def of(self, path: str) -> list[str]:
        if path not in self._users:
            holders = filter(files.is_live, self._holders.get(anchor(_handle(path)), ()))
            self._users[path] = [user for user in holders if self._uses(user, path)]
            if path.endswith(".go"):
                folder = posixpath.dirname(path)
                tests = (each for each in self._repository.paths if each.endswith("_test.go"))
                self._users[path] += (test for test in tests if posixpath.dirname(test) == folder)
        return self._users[path]

    def _uses(self, user: str, path: str) -> bool:
        if not files.family(path):
            return self._repository.document(user).count(_handle(path)) > 0
        if files.family(user) != files.family(path):
            return False
        specs = self._modules.imports(user, _handle(path))
        return any(self._modules.leads(spec, user, path) == EXACT for spec in specs)


def _handle(path: str) -> str:
    return files.module_name(path) if files.family(path) else posixpath.basename(path)
