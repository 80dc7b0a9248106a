"""Recorded passes. One holds for the inputs, command, surroundings and checkout that it ran in."""

from __future__ import annotations

import os

from donegate import globs, process, state
from donegate.tree import git, location
from donegate.tree.snapshot import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from donegate.config import Check
    from donegate.runs.results import Results
    from donegate.tree.content import Change

ANCHOR_DRIFT = 5000  # changed paths after which the anchor is moved
LARGEST_SCRIPT = 2**18  # bytes

# These differ between terminals, or between a hook and the agent's shell, and narrow no run.
_INCIDENTAL = (
    *("_", "PWD", "OLDPWD", "SHLVL", "SHELL", "COLUMNS", "LINES", "COLORTERM", "COLORFGBG"),
    *("EDITOR", "VISUAL", "LESS", "LESSOPEN", "LESSCLOSE", "PS1", "PROMPT_COMMAND", "MANPATH"),
    *("AI_AGENT", "GIT_EDITOR", "COREPACK_ENABLE_AUTO_PIN", "NoDefaultCurrentDirectoryInExePath"),
    *("WINDOWID", "GPG_TTY", "STY", "LS_COLORS", "PAGER", "GIT_PAGER", "GH_PAGER", "PATH"),
)
_INCIDENTAL_PREFIXES = (
    *("CLAUDE", "DONEGATE_", "TERM", "ITERM_", "TMUX", "SSH_", "XDG_SESSION", "VSCODE_"),
    *("KITTY_", "WT_", "WEZTERM_", "GNOME_TERMINAL", "OTEL_", "TRACEPARENT"),
)
_SCRIPT_ENDINGS = (
    *(".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".mk"),
    *(".toml", ".ini", ".cfg", ".yaml", ".yml"),
)
# A runner finds these by itself, so one that git ignores could narrow a run unseen.
_RUNNER_SETTINGS = ("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py", "tox.ini", ".npmrc")
_INSTALLED = (
    "node_modules/.package-lock.json",
    "node_modules/.modules.yaml",
    "node_modules/.yarn-integrity",
    "node_modules/.yarn-state.yml",
)


class Keys:
    """The key of each check's pass on one snapshot."""

    def __init__(self, root: str, snapshot: Snapshot) -> None:
        self.root, self.snapshot = root, snapshot
        self._anchored: tuple[str, list[Change]] | None = None

    def of(self, check: Check, surroundings: str = "") -> str:
        """`surroundings` is an earlier `fingerprint`, where that one should count."""
        inputs: object = self.snapshot.id
        if check.paths:
            anchor, changes = self._since_anchor()
            inputs = anchor, [(c.path, c.new_mode, c.new) for c in changes if is_input(check, c)]
        how = (check.run, check.cwd, check.junit, list(check.paths), self.snapshot.hidden_edits)
        return state.digest(inputs, how, surroundings or fingerprint(self.root, check))

    def _since_anchor(self) -> tuple[str, list[Change]]:
        """Naming inputs by how they differ from one fixed snapshot spares listing every file."""
        if self._anchored is None:
            from donegate.tree import content

            file = state.checkout_path(self.root, "anchor.json")
            anchor = Snapshot(**saved) if (saved := state.load(file)) else self.snapshot
            changes = content.changes(self.root, anchor, self.snapshot)
            if not saved or len(changes) > ANCHOR_DRIFT:
                anchor, changes = self.snapshot, []
                state.save(file, anchor)
            self._anchored = anchor.id, changes
        return self._anchored


def is_input(check: Check, change: Change) -> bool:
    return change.opaque or is_input_path(check, change.path)


def is_input_path(check: Check, path: str) -> bool:
    if not check.paths:
        return True
    only_exclusions = all(pattern.startswith("!") for pattern in check.paths)
    patterns = ["**", *check.paths] if only_exclusions else check.paths
    # In a workspace, `src/**` may well be meant from the check's own folder.
    inside = os.path.relpath(path, check.cwd).replace(os.sep, "/")
    return globs.path_matches(patterns, path) or (
        not only_exclusions and not inside.startswith("..") and globs.path_matches(patterns, inside)
    )


def fingerprint(root: str, check: Check) -> str:
    """What a result depends on outside the snapshot, as far as that can be known.

    The whole environment counts, since any variable may narrow a run.
    """
    env = process.environment()
    variables = sorted(
        (name, value)
        for name, value in env.items()
        if name not in _INCIDENTAL and not name.startswith(_INCIDENTAL_PREFIXES)
    )
    folder = os.path.normpath(os.path.join(root, check.cwd))
    # A client adds its plugins' folders to the PATH of the agent's shell.
    search = [each for each in dict.fromkeys(process.search_folders()) if "/plugins/" not in each]
    programs, files = _named_by(root, check)
    found = [process.which(program) for program in programs if "/" not in program]
    named = [os.path.join(folder, os.path.expanduser(name)) for name in files]
    named += (os.path.join(at, name) for at in (root, folder) for name in _RUNNER_SETTINGS)
    return state.digest(
        variables,
        search,
        [(path, state.signature(path)) for path in found if path],
        list(map(_version, _not_among_inputs(root, check, named))),
        [list(_ignored_inputs(place)) for place in dict.fromkeys((root, folder))],
        [_packages(prefix) for prefix in _python_prefixes(root, folder, env)],
    )


def _version(file: str) -> object:
    """A program such as `.venv/bin/ruff` would take longer to read than the rest of a stop."""
    if state.size(file) > LARGEST_SCRIPT:
        return state.signature(file)[:2]  # not its ctime, which each new hard link moves
    return state.digest_bytes(state.read(file))


def _named_by(root: str, check: Check) -> tuple[list[str], list[str]]:
    """The programs and the scripts in a command line. Git may not see the scripts."""
    notes = Notes(root, check)
    if "programs" not in notes.saved:
        from donegate import shell

        commands = shell.parse(check.run).simple_commands()
        programs = [
            name for each in commands if each.argv for name in (each.words[0].value, each.argv[0])
        ]
        arguments = [word for each in commands for word in each.argv[1:]]
        files = [word for word in programs if "/" in word and not os.path.isabs(word)]
        files += [word for word in (*programs, *arguments) if word.endswith(_SCRIPT_ENDINGS)]
        notes.keep(programs=list(dict.fromkeys(programs)), files=list(dict.fromkeys(files)))
    return notes.saved["programs"], notes.saved["files"]


def _not_among_inputs(root: str, check: Check, files: list[str]) -> list[str]:
    """The others count through the snapshot, so that a pass on the base is still found."""
    present = dict.fromkeys(os.path.realpath(file) for file in files if os.path.isfile(file))
    inside = {
        file: os.path.relpath(file, root).replace(os.sep, "/")
        for file in present
        if file.startswith(root + os.sep)
    }
    paths = [path for path in inside.values() if is_input_path(check, path)]
    seen = set(paths).difference(_ignored(root, check, paths) if paths else ())
    return [file for file in present if inside.get(file) not in seen]


def _ignored(root: str, check: Check, paths: list[str]) -> list[str]:
    """Git is asked again only when a file with rules for these paths has changed."""
    folders = {"/".join(p.split("/")[:n]) for p in paths for n in range(p.count("/") + 1)}
    rules = [os.path.join(root, folder, ".gitignore") for folder in sorted(folders)]
    rules.append(os.path.join(location.common_folder(root), "info", "exclude"))
    notes, asked = Notes(root, check), state.digest(paths, list(map(state.signature, rules)))
    if notes.saved.get("asked") != asked:
        flags = ("--no-index", "-z", "--stdin")
        found = git.run(root, "check-ignore", *flags, stdin=git.join_paths(paths), ok=(0, 1))
        notes.keep(asked=asked, ignored=git.split_paths(found))
    return list(notes.saved["ignored"])


def _ignored_inputs(folder: str) -> Iterator[object]:
    for name in sorted(_listing(folder)):
        if name.startswith(".env") and os.path.isfile(file := os.path.join(folder, name)):
            yield name, state.signature(file)
    yield [state.signature(os.path.join(folder, name)) for name in _INSTALLED]


def _python_prefixes(root: str, folder: str, env: dict[str, str]) -> list[str]:
    local = [os.path.join(place, name) for place in (root, folder) for name in (".venv", "venv")]
    on_path = os.path.dirname(os.path.dirname(process.which("python") or ""))
    active = (env.get("VIRTUAL_ENV"), env.get("CONDA_PREFIX"), on_path)
    return list(dict.fromkeys(filter(None, (*local, *active))))


def _packages(prefix: str) -> list[str]:
    versions = [f"lib/{name}" for name in _listing(f"{prefix}/lib") if name.startswith("python")]
    folders = [f"{prefix}/{version}/site-packages" for version in (*versions, "Lib")]
    return sorted(name for each in folders for name in _listing(each) if name != "__pycache__")


def _listing(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


class Notes:
    """What is known of one check here: how its last run went, and on what."""

    def __init__(self, root: str, check: Check) -> None:
        self.file = state.checkout_path(
            root, "passes", f"{state.digest(check.run, check.cwd)}.notes"
        )
        self.saved = state.load(self.file)

    def keep(self, **values: Any) -> None:
        self.saved = {**state.load(self.file), **values}
        state.save(self.file, self.saved)


def _file(root: str, key: str) -> str:
    return state.checkout_path(root, "passes", key)


def find(root: str, key: str) -> dict[str, Any]:
    """What was `known` of the pass. Empty where there is none."""
    return state.load(_file(root, key))


def record(root: str, key: str, results: Results, known: dict[str, Any]) -> None:
    state.save(f"{_file(root, key)}.results", results.as_dict())
    state.save(_file(root, key), known)


def results(root: str, key: str) -> Results | None:
    from donegate.runs.results import Results

    saved = state.load(f"{_file(root, key)}.results") if find(root, key) else {}
    return Results.load(saved) if saved else None


def has_passed(root: str, snapshot: Snapshot, check: Check) -> bool:
    return bool(find(root, Keys(root, snapshot).of(check)))


def recorded_results(root: str, snapshot: Snapshot, check: Check) -> Results | None:
    """Those of a recorded pass of the check on that snapshot's inputs."""
    return results(root, Keys(root, snapshot).of(check))
