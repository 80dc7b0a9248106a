"""Which files belong to the tests, and which hold a tool's settings. Told by name alone."""

from __future__ import annotations

_TEST_FOLDERS = frozenset(
    "test tests e2e __tests__ __test__ __mocks__ __snapshots__ __fixtures__ testdata".split()
)
# Source has such names too, so these count only for files that are not code.
_DATA_WORDS = frozenset(
    "test tests spec specs snap snapshots ambr fixtures golden goldens cassettes expected "
    "approved test_data test-data".split()
)
# A tool's settings: the start of the file's name, less any leading dot.
_SETTINGS = tuple(
    "pyproject.toml setup.cfg tox.ini tox.toml pytest. mypy.ini ruff.toml flake8 pylintrc "
    "coveragerc pyrightconfig. ty.toml pre-commit-config. package.json tsconfig jsconfig. "
    "jest.config. vitest.config. vitest.workspace. vite.config. mocharc playwright.config. "
    "eslint biome. oxlintrc prettierignore nycrc c8rc golangci. staticcheck.conf cargo.toml "
    "clippy.toml nextest.toml".split()
)
PYTEST_SETTINGS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")
SCRIPT_ENDINGS = (".sh", ".bash", ".mk", ".just", ".ps1", ".bat", ".cmd")
CODE_ENDINGS = tuple(
    ".py .pyi .js .jsx .mjs .cjs .ts .mts .cts .tsx .vue .svelte .go .rs .sh .bash".split()
)


def is_test_side(path: str) -> bool:
    """Whether the file belongs to the tests, not to what they test."""
    *folders, name = path.lower().split("/")
    if is_settings(path) or name.startswith(("readme", "requirements")):
        return False
    if name.endswith(".go"):
        return name.endswith("_test.go") or "testdata" in folders
    if not _TEST_FOLDERS.isdisjoint(folders) or folders[:1] in (["testing"], ["spec"]):
        return True
    *words, _ = name.replace("-", ".").replace("_", ".").split(".")
    if name.endswith(".py"):
        return words[0] in ("test", "tests", "conftest") or words[-1] in ("test", "tests")
    if name.endswith(CODE_ENDINGS):
        is_named = bool({"test", "tests", "setuptests", "jest", "vitest"} & {*words})
        return (is_named or ".spec." in name) and not name.endswith(SCRIPT_ENDINGS)
    if name.endswith((".md", ".rst", ".yml", ".yaml", *SCRIPT_ENDINGS)):
        return not _DATA_WORDS.isdisjoint(folders) and not name.endswith((".md", ".rst"))
    return not _DATA_WORDS.isdisjoint((*folders, *words, name.rpartition(".")[2]))


def is_settings(path: str) -> bool:
    name = path.rpartition("/")[2].lower().removeprefix(".")
    return name.startswith(_SETTINGS) or path.endswith((".cargo/config.toml", ".cargo/config"))
