"""The `[app]` that proofs talk to. Only a server of the tree that is being judged counts."""

from __future__ import annotations

import os
import re
import socket
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack
from urllib.parse import urlsplit

from donegate import process, shell, state
from donegate.config import App
from donegate.errors import GateError
from donegate.proofs.traffic import Watch
from donegate.runs.execute import Run
from donegate.tree.content import Diff

MOVED_TIMEOUT = 15  # seconds to wait on a spare port for an app that may not honour $PORT
_BROWSER_RUNNERS = re.compile(r"\b(playwright|cypress|e2e)\b")


class AppError(GateError):
    """The app could not be started."""


class PortTakenError(AppError):
    """Another server holds its port, and the proof cannot be sent elsewhere."""


class Server:
    """Started at the first proof that needs it, and ended with the `with` block."""

    def __init__(self, app: App, diff: Diff, deadline: float) -> None:
        self.app, self.diff, self.deadline = app, diff, deadline
        self.served: set[str] = set()  # the proofs that were run against the app
        self._url = urlsplit(app.ready)
        self._port = self._url.port or (443 if self._url.scheme == "https" else 80)
        self._names_port = re.compile(rf"(?<![\w.]){self._port}(?![\w.])")
        self._serving: int | None = None
        self._error: AppError | None = None
        self._has_turn = False
        self._held = ExitStack()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def prove(self, command: str, folder: str, execute: Callable[[str], Run]) -> Run:
        """Run a proof, with the app where it needs one. Raises AppError."""
        if not self.app.start:
            return execute(command)
        tries = 2  # a connection that spoils one run may have been someone else's
        if not self._is_needed_by(command, folder):
            run = self._watched(command, command, execute)
            # The address may sit in a config file, so a failure is tried again with the app.
            if run and (run.passed or run.code is None):
                return run
            tries = 2 if run else 1
        self.served.add(command)
        aimed = self._aim(command)
        for _ in range(tries):
            if run := self._watched(command, aimed, execute):
                return run
        raise self._taken("; or have the proof take the app's address from its command line")

    def is_taken(self) -> bool:
        """Does a server that we did not start listen on the app's port?"""
        return bool(self.app.start) and self._serving != self._port and self._is_listening()

    def _watched(self, proof: str, aimed: str, execute: Callable[[str], Run]) -> Run | None:
        """None where a server with older code may have answered it."""
        if self._serving == self._port:
            return execute(aimed)
        with Watch(self._url.hostname or "", self._port) as watch:
            run = execute(aimed)
        # Unseen connections are no cause for doubt where it was sent to our own server.
        if not (watch.reached or (watch.unsure and run.passed and aimed == proof)):
            return run
        self.served.add(proof)
        return run if self._other_is_current() else None

    def _other_is_current(self) -> bool:
        from donegate.proofs import listener

        return listener.serves_the_tree(self.app, self._port, self.diff)

    def _is_needed_by(self, command: str, folder: str) -> bool:
        """As far as the command, or a script that it names, shows."""
        words = (word for each in shell.parse(command).simple_commands() for word in each.argv)
        files = [file for word in words if os.path.isfile(file := os.path.join(folder, word))]
        small = (file for file in files if os.path.getsize(file) < 2**20)
        texts = [command, *(state.read(file).decode(errors="replace") for file in small)]
        return bool(_BROWSER_RUNNERS.search(command)) or any(
            self._names_port.search(text) or self.app.ready.rstrip("/") in text for text in texts
        )

    def _aim(self, command: str) -> str:
        """Start the app where the command can reach it, and return the command that does."""
        if not self._has_turn:  # the server there may be another session's, and about to end
            left = self.deadline - time.monotonic()
            self._held.enter_context(state.Lock(state.path(f"port-{self._port}.guard"), left))
            self._has_turn = True
        if not self._names_port.search(command) and self.is_taken():
            return command
        if self._serving is None and self._error is None:
            try:
                self._serving = self._start()
            except AppError as error:
                self._error = error
        if isinstance(self._error, PortTakenError) and self._other_is_current():
            return command
        if self._error:
            raise self._error
        return self._names_port.sub(str(self._serving), command)

    def _start(self) -> int:
        # Whatever answers there already may be serving older code, so ours goes beside it.
        port = _spare_port() if self._is_listening() else self._port
        start = self._names_port.sub(str(port), self.app.start)
        hopeful = port != self._port and start == self.app.start
        timeout = min(self.app.timeout, MOVED_TIMEOUT) if hopeful else self.app.timeout
        env = {**process.environment(), "PORT": str(port), "BROWSER": "none"}
        folder = os.path.join(self.diff.root, self.app.cwd)
        child = self._held.enter_context(process.Child(process.shell(start), cwd=folder, env=env))
        ready = self._url._replace(
            netloc=f"{self._url.netloc.removesuffix(f':{self._port}')}:{port}"
        )
        limit = min(time.monotonic() + timeout, self.deadline)
        while not _answers(ready.geturl()):
            if child.failed or time.monotonic() > limit:
                why = (
                    "exited"
                    if child.failed
                    else f"did not answer at {self.app.ready} in {timeout:g} s"
                )
                said = "\n".join(child.wait(0).output.splitlines()[-15:])
                raise self._taken() if hopeful else AppError(f"the app ({start}) {why}\n{said}")
            time.sleep(0.03)
        return port

    def _taken(self, advice: str = "") -> AppError:
        return PortTakenError(
            f"another server is listening on port {self._port} and may be serving older code: "
            "if you started it, stop it, so that the gate can start the app from the current tree"
            + advice
        )

    def _is_listening(self) -> bool:
        try:
            socket.create_connection((self._url.hostname or "", self._port), timeout=1).close()
        except OSError:
            return False
        return True


def _spare_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _answers(url: str) -> bool:
    """Any status will do: whether the page is right is the proof's business."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        direct.open(url, timeout=2).close()
    except urllib.error.HTTPError as error:
        return error.code not in (502, 503)
    except OSError as error:
        # A development certificate that we cannot verify still means that it is up.
        return "CERTIFICATE_VERIFY_FAILED" in str(error)
    return True
