"""Which formatter a file's own project uses. This runs at every edit, so it parses nothing."""

from __future__ import annotations

import os

PRE_COMMIT = ".pre-commit-config.yaml"
RUSTFMT_FILES = ("rustfmt.toml", ".rustfmt.toml")

_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_BIOME_FIRST = (*_SCRIPTS, ".json", ".jsonc", ".css", ".graphql", ".gql")
_PRETTIER_FIRST = (
    *(".md", ".mdx", ".yaml", ".yml", ".html", ".vue", ".svelte", ".astro"),
    *(".scss", ".less", ".json5", ".hbs"),
)
_BIOME_FILES = ("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc")
_RUFF_FILES = (".ruff.toml", "ruff.toml")
_TASK_FILES = ("Makefile", "justfile", "Justfile", "tox.ini", "pyproject.toml", "donegate.toml")
_OTHER_PYTHON_FORMATTERS = ("tool.yapf", "tool.autopep8", "tool.blue", "tool.pyink")


class Folder:
    def __init__(self, path: str) -> None:
        self.path = path
        self.names = frozenset(os.listdir(path))
        self._texts: dict[str, str] = {}

    def has(self, *names: str) -> bool:
        return not self.names.isdisjoint(names)

    def text(self, name: str) -> str:
        """Empty for a file that is not there."""
        if name in self.names and name not in self._texts:
            with open(os.path.join(self.path, name), "rb") as stream:
                self._texts[name] = stream.read().decode(errors="replace").removeprefix("\ufeff")
        return self._texts.get(name, "")

    def lines(self, name: str) -> list[str]:
        return [line.partition("#")[0].strip() for line in self.text(name).splitlines()]

    def tables(self, name: str) -> list[str]:
        """The headers of a TOML file."""
        return [line.strip("[] ") for line in self.lines(name) if line.startswith("[")]

    def hooks(self) -> list[str]:
        """The ids of its pre-commit hooks."""
        lines = (line.lstrip("- ") for line in self.lines(PRE_COMMIT))
        return [line[3:].strip(" \"'") for line in lines if line.startswith("id:")]


def folders_above(root: str, path: str) -> list[Folder]:
    """From the file's own folder up to the root of the repository."""
    parts = path.split("/")
    return [Folder(os.path.join(root, *parts[:end])) for end in reversed(range(len(parts)))]


def formatters(root: str, path: str) -> list[tuple[str, str]]:
    """Each formatter that the project sets up for this file, with the folder that does so.

    The first that takes the file is the one to use.
    """
    ending = os.path.splitext(path)[1]
    if ending in (".py", ".pyi"):
        return _python(folders_above(root, path))
    if ending == ".go":
        return _nearest("gofmt", folders_above(root, path), "go.mod")
    if ending == ".rs":
        return _nearest("rustfmt", folders_above(root, path), "Cargo.toml", *RUSTFMT_FILES)
    if ending in _BIOME_FIRST or ending in _PRETTIER_FIRST:
        return _web(folders_above(root, path), biome_first=ending in _BIOME_FIRST)
    return []


def _nearest(name: str, folders: list[Folder], *markers: str) -> list[tuple[str, str]]:
    return [(name, folder.path) for folder in folders if folder.has(*markers)][:1]


def _web(folders: list[Folder], biome_first: bool) -> list[tuple[str, str]]:
    found: dict[str, str] = {}
    for folder in folders:
        here = ["biome"] * folder.has(*_BIOME_FILES) + ["prettier"] * _uses_prettier(folder)
        for name in here if biome_first else reversed(here):
            found.setdefault(name, folder.path)
    return list(found.items())


def _uses_prettier(folder: Folder) -> bool:
    return (
        any(name.startswith((".prettierrc", "prettier.config.")) for name in folder.names)
        or '"prettier":' in folder.text("package.json")
        or "prettier" in folder.hooks()
    )


def _python(folders: list[Folder]) -> list[tuple[str, str]]:
    """Settings for ruff may be for its linter alone, so a named formatter comes before them."""
    ruff: list[tuple[str, str]] = []
    for folder in folders:
        tables = folder.tables("pyproject.toml")
        if name := _named_python_formatter(folder, tables):
            return [(name, folder.path)]
        if folder.has(".style.yapf") or any(table in _OTHER_PYTHON_FORMATTERS for table in tables):
            return []
        if _sets_up_more_than_ruffs_linter(folder, tables):
            ruff = ruff or [("ruff", folder.path)]
        if ruff and folder.has("pyproject.toml"):
            break
    return ruff


def _named_python_formatter(folder: Folder, tables: list[str]) -> str:
    hooks = folder.hooks()
    if "ruff-format" in hooks:
        return "ruff"
    if "black" in hooks or "black-jupyter" in hooks:
        return "black"
    if "tool.ruff.format" in tables or any("format" in folder.tables(n) for n in _RUFF_FILES):
        return "ruff"
    if any("ruff format" in folder.text(name) for name in _TASK_FILES):
        return "ruff"
    return "black" if "tool.black" in tables or _depends_on_black(folder) else ""


def _depends_on_black(folder: Folder) -> bool:
    lists = [name for name in folder.names if "requirements" in name and name.endswith(".txt")]
    for name in ("pyproject.toml", "Pipfile", *lists):
        for line in folder.lines(name) if "black" in folder.text(name) else ():
            if line.replace(" ", "").startswith(("profile=", "name=", "keywords=")):
                continue  # isort has a profile of that name
            for item in line.replace("'", '"').split('"'):
                if item.startswith("black") and item[5:6] in " =<>~![;":
                    return True
    return False


def _sets_up_more_than_ruffs_linter(folder: Folder, tables: list[str]) -> bool:
    for name in _RUFF_FILES:
        if folder.has(name):
            first = next(filter(None, folder.lines(name)), "")
            return not first.startswith("[lint")
    return "tool.ruff" in tables
