"""Decides whether it was the snapshot's code that ran, and whether the run is safe to make."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator

from donegate import state
from donegate.runs import execute, steps
from donegate.runs.scratch.checkout import Checkout

# The watcher that must have been there for what a tool loaded to be known.
_WATCHERS = {
    "pytest": "pytest",
    "unittest": "unittest",
    "python": "python",
    "python3": "python",
    **dict.fromkeys(("jest", "vitest", "mocha", "node script"), "node"),
}
_ELSEWHERE = (
    *("docker", "docker-compose", "podman", "kubectl", "ssh"),
    *("curl", "wget", "bazel", "dmypy"),
)
_INSTALLS = re.compile(
    r"(?:\S*/)?(?:(?:python[\d.]* -m |uv )?pip[\d.]* (?:un)?(?:install|sync)|pip-sync"
    r"|(?:poetry|pdm|pipenv|conda|mamba|npm|pnpm|yarn|bun|cargo|go) (?:install|sync|ci|i|link|add)"
    r"|pixi|maturin develop|python[\d.]* setup\.py (?:develop|install))(?: |$)"
)
_SHARED_BUILD = re.compile(r"(?:CARGO_TARGET_DIR=|--target-dir[ =])[\"']?(?:[/~]|\$\{?HOME)")
_DEPENDENCY = re.compile(r"(?:^|/)(?:site-packages|dist-packages|node_modules)/")
_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::", "")


def objection(command: str, folder: str, root: str) -> str:
    """Why the command must not, or cannot usefully, run in a scratch checkout."""
    plan = steps.with_chores(command, folder)
    for step in plan:
        line = " ".join(step.argv)
        if step.tool in _ELSEWHERE:
            return f"{step.tool} would not see the old code"
        syncs_outside = line.startswith("uv sync") and "UV_PROJECT_ENVIRONMENT" in os.environ
        if _INSTALLS.match(line) or syncs_outside:
            return f"`{' '.join(step.argv[:3])}` could change the installed packages"
    if any(_SHARED_BUILD.search(step.text.replace(root, ".")) for step in plan):
        return "its build folder would be shared with the old code"
    return ""


def way_back(checkout: Checkout, command: str, folder: str) -> str:
    """A mention of the user's checkout that could not be repointed, and that no watcher sees."""
    if checkout.hardwired:
        return f"{checkout.hardwired[0]} names the repository by its absolute path"
    if any(checkout.moves.mentions(step.text) for step in steps.with_chores(command, folder)):
        return "a script outside the repository names it by its absolute path"
    return ""


class Notes:
    """What the watchers in `inject/` wrote during one run."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._entries = set(os.fsdecode(state.read(checkout.notes)).split("\0"))

    def _of(self, kind: str) -> list[str]:
        return sorted(
            each.partition(" ")[2] for each in self._entries if each.startswith(f"{kind} ")
        )

    def doubt(self, run: execute.Run, plan: list[steps.Step]) -> str:
        """Empty where nothing speaks for the newer code having run."""
        sure_to_run = plan if run.passed else plan[:1]
        for tool in (*run.results.runners, *(step.tool for step in sure_to_run)):
            if tool in _WATCHERS and _WATCHERS[tool] not in self._of("watched"):
                return f"there is no telling which code {tool} loaded"
        checkout = self._checkout
        mentioned = checkout.moves.mentions(run.output) if not self._of("watched") else []
        copies = set(_endings(checkout.changed))
        for file in (*self._of("file"), *mentioned):
            if escaped := self._escaped(file, copies):
                return f"it read {escaped} from outside the scratch checkout"
        if self._of("folder"):
            return "it went into the real checkout"
        if not run.passed and (missed := self._missed(run, plan)):
            return f"it needs {missed}, which is ignored and may be built from the current code"
        for port, folder in self._lasting_servers().items():
            if (folder + os.sep).startswith(checkout.root + os.sep):
                return f"it called the server on port {port}, which runs the current code"
        return ""

    def _missed(self, run: execute.Run, plan: list[steps.Step]) -> str:
        """Something left out of the checkout that the output, or a failed test's source, names."""
        checkout = self._checkout
        files = {os.path.join(checkout.folder, case.path) for case in run.results.failed}
        texts = [run.output, *(f" {step.text}" for step in plan)]
        texts += (os.fsdecode(state.read(file)) for file in files if os.path.isfile(file))
        for path in checkout.lacking():
            name = re.escape(os.path.basename(path))
            starts = rf"""(?:["'` ]|\./|{re.escape(os.path.join(checkout.folder, ""))}\S*)"""
            ends = r"\b" if "." in name else """[/"']"""
            if any(re.search(starts + name + ends, text) for text in texts):
                return path
        return ""

    def _escaped(self, file: str, copies: Collection[str]) -> str:
        checkout = self._checkout
        source = re.sub(r"__pycache__/([^/.]+)\.[^/]*pyc$", r"\1.py", file.replace(os.sep, "/"))
        *before, installed = _DEPENDENCY.split(source)
        if before:  # the project itself may be installed as a copy
            return f"an installed copy of {installed}" if installed in copies else ""
        path = os.path.relpath(source, checkout.root)
        twin = os.path.join(checkout.folder, path)
        if path.startswith(("..", ".git/")) or os.path.realpath(twin) == os.path.realpath(file):
            return ""  # a submodule or a secret, linked because it has not changed
        in_virtualenv = any(os.path.isfile(f"{each}/pyvenv.cfg") for each in _parents(source))
        if path in checkout.changed or not (in_virtualenv or os.path.isfile(twin)):
            return path if os.path.exists(source) or path in checkout.changed else ""
        return ""

    def _lasting_servers(self) -> dict[int, str]:
        """The working folder of each local server that was called and that outlived the run."""
        called = [each.rpartition(":") for each in self._of("server")]
        ports = {int(port) for host, _, port in called if host in _LOOPBACK and port.isdecimal()}
        if not ports:
            return {}
        import psutil

        found = {}
        for each in psutil.process_iter(["cwd", "net_connections"]):
            for link in each.info["net_connections"] or ():
                if link.status == psutil.CONN_LISTEN and link.laddr.port in ports:
                    found[link.laddr.port] = each.info["cwd"] or ""
        return found

    def read_outside_state(self) -> bool:
        """A database that is no part of the snapshot, or a server that the run did not start."""
        checkout = self._checkout
        brought = {os.path.join(checkout.folder, path) for path in checkout.ignored.copied}
        databases = self._of("database")
        return (
            any(each.rpartition(":")[0] not in _LOOPBACK for each in self._of("server"))
            or any(file in brought for file in databases)
            or any(os.path.isfile(file) and not _is_temporary(file, checkout) for file in databases)
            or bool(self._lasting_servers())
        )


def _is_temporary(file: str, checkout: Checkout) -> bool:
    is_the_users = file.startswith(checkout.root + os.sep)
    return file.startswith(os.path.dirname(checkout.holder) + os.sep) and not is_the_users


def _parents(path: str) -> Iterator[str]:
    while path != (path := os.path.dirname(path)):
        yield path


def _endings(paths: Collection[str]) -> Iterator[str]:
    """The names under which `src/shop/cart.py` could be installed."""
    for path in paths:
        parts = path.split("/")
        if parts[0] not in ("tests", "test"):
            yield from ("/".join(parts[at:]) for at in range(max(len(parts) - 1, 1)))
        if parts[-2:-1] == ["src"]:
            yield parts[-1]
