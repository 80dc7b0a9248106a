"""Which files belong to the tests rather than to what they test."""

from __future__ import annotations

from donegate import globs

_PATTERNS = (
    *(
        "test/",
        "tests/",
        "spec/",
        "e2e/",
        "__tests__/",
        "__mocks__/",
        "__snapshots__/",
        "testdata/",
    ),
    *("test_*", "*_test.*", "*_tests.*", "tests.py", "tests.rs", "conftest.py", "*.test.*"),
    *("*.spec.*", "*_spec.*", "*.bats", "*.snap"),
)


def is_test(path: str) -> bool:
    return globs.path_matches(_PATTERNS, path)
