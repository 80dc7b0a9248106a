"""A check's `paths`. They start from everything, and lose only what no code or setting names."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from functools import cache, cached_property

from donegate.globs import path_matches
from donegate.setup.proposals.project import Language, Project, is_below, upward

_PROSE = ("md", "rst")
_PROSE_FOLDERS = ("docs", "doc")
_SETTINGS = ("*.toml", "*.cfg", "*.ini", "*.json", "*.yaml", "*.yml", "*.sh", "*.mod", "*.work")
# Files that name others without making a check read them.
_INERT = (
    *("*.md", "*.rst", "*.lock", "*-lock.*", "*.sum", "*LICENSE*", "*CODEOWNERS", "*ignore"),
    *(".git*", ".claude/*", "*.editorconfig", ".pre-commit-config.yaml", ".readthedocs.y*"),
    *("*MANIFEST.in", "*PKG-INFO", "*.egg-info/*", "*mkdocs.y*", "doc*/conf.py", "doc*/*ake*"),
    *("*compose.y*", "README*", "CHANGE*", "*node_modules/*", "donegate.toml"),
)
# Most of a manifest is about packaging. Only its part about checks can make one read prose.
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "noxfile.py")
_PYTEST_PART = re.compile(r"(?ms)^\[(?:tool[.:])?pytest.*?(?=^\[(?!tool.pytest)|\Z)|pytest-[\w-]+")
_NODE_PART = re.compile(
    r'(?m)^.*"(?:pre|post)?(?:test|lint|type)[^"]*"\s*:\s*".*|"[^"]*eslint[^"]*"'
)
# Signs that some prose file is read, whichever it is.
_ANY_PROSE = re.compile(
    r"""[*"'`\\}]\.(md|rst)\b|\.[{(][\w,|]*\b(md|rst)\b|(ext|suffix|ends_?with).*["'](md|rst)["']"""
    r"|doctest.glob|sybil|mktestdocs|phmdoctest"
    r"|pytest.(examples|markdown|codeblocks|doctestplus)|eslint[\w/-]*(markdown|mdx)|skeptic"
    r"|ls-files|go:embed.*[ :][*.](\s|$)|codespell_lib",
    re.IGNORECASE,
)
_CLUES = (
    r"md\b|rst\b|docs?\b|doctest|sybil|markdown|mdx|codeblocks|pytest.examples|skeptic|ls-files"
    r"|go:embed|codespell_lib"
)
_ONLY_TALK = re.compile(
    r"^\s*(#(?!!?\[)|//(?!go:embed)|/?\*\s|\"?(readme|long.description\w*|license.files?)\"?\s*[=:]).*"
    r"|\w+://\S+|``[^`]+``",
)
_NO_PROSE_FILE = r"[\w/.-]+\.(py|txt|json|ya?ml|png|svg|css)\b"
_QUOTED_PART = r"""["'][\w/.-]+["']"""
# A command that builds the docs, an option that leaves a path out, and what in docs/ is no prose.
_READS_NO_PROSE = re.compile(
    r"^[\s@-]*((uv|poetry|pdm) run |python3? -m )?(sphinx[\w-]*|mkdocs|\$\(SPHINX\w+\)) [^&|;\n]*"
    r"|(\bmake|\$\(MAKE\)) -C ?docs?\b/?|\bcd docs?/? *(&&|;) *(make|\$\(MAKE\))"
    r"|--(extend-)?(exclude|ignore)(-glob)?[= ]\S+"
    rf"|\bdocs?/(_?build\b|{_NO_PROSE_FILE})"
    # The same file, named in parts. Elsewhere a comma may part the words of a command.
    rf"""|["']docs?["']\)?( ?/ ?{_QUOTED_PART})*? ?/ ?["']{_NO_PROSE_FILE}["']"""
    r"""|(?<!["']\.)\b([jJ]oin|joinpath|Path|resolve)\(([\w.]+(\([\w.]*\))?, ?|["'][./]+["'], ?)*"""
    rf"""["']docs?["'](, ?{_QUOTED_PART})*?, ?["']{_NO_PROSE_FILE}["']\)""",
    re.MULTILINE,
)
_LOCKS = ("go.mod", "Cargo.lock", "uv.lock", "poetry.lock", "package-lock.json", "yarn.lock")
_WORKSPACE_SIGNS = ("go.work", "pnpm-workspace.yaml", "uv.lock", "tsconfig.base.json")


class Inputs:
    def __init__(self, project: Project, languages: list[Language]) -> None:
        self._project = project
        self._workspaces = {language: project.workspaces(language) for language in languages}
        self._holds = cache(lambda folder, language: bool(project.under(folder, language.sources)))
        self._is_named_by = cache(self._names_workspace)

    def of(self, folder: str, language: Language) -> list[str]:
        """Empty stands for everything."""
        others = sorted({each for folders in self._workspaces.values() for each in folders})
        apart = [each for each in others if self._may_be_apart(each, folder, language)]
        # What a reached workspace names is reached too: a test may start a server that embeds it.
        spoken = {language}
        while named := {e for e in apart for each in spoken if self._is_named_by(e, each)}:
            apart = [each for each in apart if each not in named]
            spoken |= {each for each, own in self._workspaces.items() if named.intersection(own)}
        kept = set(others) - set(apart)
        apart = [each for each in apart if not any(is_below(other, each) for other in kept)]
        outermost = [each for each in apart if not any(is_below(each, other) for other in apart)]
        left_out = [*self._prose, *(f"!/{each}/" for each in outermost)]
        return ["*", *left_out] if left_out else []

    def prose_left_out(self, paths: Sequence[str]) -> list[str]:
        """Prose that some code names by now, but that `paths` still leaves out."""
        prose = self._project.under("", _places(_PROSE_FOLDERS))
        unread = (file for file in prose if not path_matches(paths, file))
        return [file for file in unread if path_matches(["*", *self._prose], file)]

    @cached_property
    def _links(self) -> list[str]:
        files = (os.path.join(self._project.root, file) for file in self._project.files)
        return [f'"{os.readlink(file)}"' for file in files if os.path.islink(file)]

    def _mentions(self, pattern: str, among: list[str]) -> str:
        """The lines that may make a program open a file: no comments, addresses or metadata."""
        inert = (f":!{each}" for each in _INERT)
        lines = [*self._project.grep(pattern, [*among, *inert]), *self._links]
        return "\n".join(_ONLY_TALK.sub("", line) for line in lines)

    @cached_property
    def _prose(self) -> list[str]:
        """Takes out the prose at the top and in the docs, then puts back each named file."""
        project = self._project
        stems = {file.split(".")[0] for file in project.under("", _places(()))}
        capitals = [stem for stem in stems if re.fullmatch("[A-Z_]+", stem)]
        manifests = (f":!*{name}" for name in (*_PYTHON_MANIFESTS, "package.json"))
        lines = [
            self._mentions("|".join([_CLUES, *capitals]), [".", *manifests]),
            *_PYTEST_PART.findall(project.text("", *project.under("", _PYTHON_MANIFESTS))),
            *_NODE_PART.findall(project.text("", *project.under("", ["package.json"]))),
        ]
        text = _READS_NO_PROSE.sub("", "\n".join(lines))
        if _ANY_PROSE.search(text):
            return []
        folders = [
            folder
            for folder in _PROSE_FOLDERS
            if project.has("", folder)
            and not project.under(folder, ["package.json", "conftest.py", "test_*", "*.go"])
            and not re.search(
                rf"""["'`/]{folder}["'`/]|\b{folder}/|(paths|opts|embed|pytest)\b.*\b{folder}\b""",
                text,
            )
        ]
        patterns = [each for each in _places(folders) if project.under("", [each])]
        named = [file for file in project.under("", patterns) if _is_named(file, text)]
        return [*(f"!{each}" for each in patterns), *(f"/{file}" for file in named)]

    def _may_be_apart(self, other: str, folder: str, language: Language) -> bool:
        """Could checks in `folder` reach the workspace `other` only by naming it?

        Not a sibling in one language's workspace: an import of it could be added any day.
        """
        if other in upward(folder) or not re.fullmatch(r"[\w./-]+", other):
            return False
        if self._holds(other, language):
            shared = is_below(other, folder) or self._has_shared_root(other, folder, language)
            return not shared and self._is_locked(folder)
        # A crate within a package may be its native extension.
        return not (is_below(other, folder) and self._project.has(other, "Cargo.toml"))

    def _names_workspace(self, other: str, language: Language) -> bool:
        name = posixpath.basename(other)
        text = self._mentions(name, [*language.sources, *_SETTINGS, f":!{other}"])
        as_path = r"""["'`/]{0}["'`/]|[\s=]{0}/|(cd|-C|--\w+) {0}\b"""
        pattern = r"\b{0}\b" if self._holds(other, language) else as_path
        return re.search(pattern.format(re.escape(name)), text) is not None

    def _has_shared_root(self, other: str, folder: str, language: Language) -> bool:
        above = set(upward(other)) & set(upward(folder))
        return any(
            self._project.has(each, *language.manifests, *_WORKSPACE_SIGNS) for each in above
        )

    def _is_locked(self, folder: str) -> bool:
        """With an environment of its own, it cannot import a sibling without a path to it."""
        return self._project.has(folder, *_LOCKS)


def _places(folders: Sequence[str]) -> list[str]:
    starts = ["/", *(f"/{folder}/**/" for folder in folders)]
    return [f"{start}*.{kind}" for start in starts for kind in _PROSE]


def _is_named(file: str, text: str) -> bool:
    name = posixpath.basename(file)
    stem = re.escape(name.split(".")[0])
    return name.lower() in text.lower() or re.search(rf"""["'`/]{stem}["'`*]""", text) is not None
