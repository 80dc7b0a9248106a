"""Run a real CLI against a scripted model, with no network.

Each call re-executes this file inside a new network namespace. There it brings up loopback,
serves the model's API from a script, and starts the CLI with an environment built from nothing.
"""

from __future__ import annotations

import atexit
import contextlib
import fcntl
import importlib
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
StrPath = str | os.PathLike[str]
Response = tuple[int, str, str]  # status, content type, body

PORT = 18080  # the namespace is new, so it is free
BASE_URL = f"http://127.0.0.1:{PORT}"
API_KEY = "dummy-key-for-the-scripted-model"
BARE_ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "SHELL": "/bin/bash", "LANG": "C.UTF-8"}


class HarnessError(RuntimeError):
    """The CLI could not be run, or did not finish. Never a verdict on a hook."""


class Model:
    """One vendor's API. It lives inside the namespace, and gets one request at a time."""

    def __init__(self, script: Any) -> None:
        self.script = script
        self.traffic: list[Json] = []

    def respond(self, route: str, body: Json) -> Response:
        raise NotImplementedError


def as_json(value: object, status: int = 200) -> Response:
    return status, "application/json", json.dumps(value)


def as_stream(events: Iterable[Json]) -> Response:
    lines = (
        f"event: {each.get('type')}\n" * ("type" in each) + f"data: {json.dumps(each)}\n\n"
        for each in events
    )
    return 200, "text/event-stream", "".join(lines)


def scratch_home(given: StrPath | None, *folders: str) -> Path:
    """With none given, a new folder that is removed when Python exits."""
    if given is None:
        given = tempfile.mkdtemp(prefix="realclient-")
        atexit.register(shutil.rmtree, given, ignore_errors=True)
    home = Path(given).resolve()
    for folder in folders:
        (home / folder).mkdir(parents=True, exist_ok=True)
    return home


def run(
    argv: Sequence[StrPath],
    *,
    cwd: StrPath,
    env: Mapping[str, str],
    stdin: str,
    timeout: float,
    model: type[Model],
    script: object,
) -> Json:
    """The CLI's `returncode`, `stdout`, `stderr` and `seconds`, and the model's `traffic`."""
    if shutil.which("unshare") is None:
        raise HarnessError("`unshare` (util-linux) is required")
    job = {"argv": argv, "cwd": cwd, "env": env, "stdin": stdin, "timeout": timeout}
    job |= {"model": [model.__module__, model.__name__], "script": script}
    as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    command = ["unshare", "--net", *as_user, sys.executable, "-I", __file__]
    request = json.dumps(job, default=os.fspath).encode()
    done = subprocess.run(command, input=request, capture_output=True, check=False)
    if done.returncode:
        raise HarnessError(done.stderr.decode(errors="replace").strip())
    return json.loads(done.stdout)


# Everything below runs inside the namespace.


class _Server(ThreadingHTTPServer):
    def __init__(self, model: Model) -> None:
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.model = model
        self.lock = threading.Lock()


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        with self.server.lock:
            status, kind, text = self.server.model.respond(self.path.partition("?")[0], body)
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet."""


def _loopback_only() -> None:
    """Refuse to go on outside a new namespace, then bring loopback up."""
    get_flags, set_flags, up, ifreq = 0x8913, 0x8914, 0x1, "16sH22x"
    with socket.socket() as sock:
        for _, name in socket.if_nameindex():
            reply = fcntl.ioctl(sock, get_flags, struct.pack(ifreq, name.encode(), 0))
            if struct.unpack(ifreq, reply)[1] & up:
                sys.exit(f"{name} is already up: this is not a new network namespace")
        fcntl.ioctl(sock, set_flags, struct.pack(ifreq, b"lo", up))


def _serve_and_run(job: Json) -> Json:
    _loopback_only()
    module, name = job["model"]
    model = getattr(importlib.import_module(module), name)(job["script"])
    threading.Thread(target=_Server(model).serve_forever, daemon=True).start()
    started = time.monotonic()
    # Files, not pipes: a process that outlives the CLI must not hold up the result.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        process = subprocess.Popen(
            job["argv"],
            cwd=job["cwd"],
            env=job["env"],
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        try:
            process.communicate(job["stdin"].encode(), timeout=job["timeout"])
        except subprocess.TimeoutExpired:
            process.terminate()  # lets the CLI end its own hooks and shells
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(5)
            sys.exit(f"the CLI timed out after {len(model.traffic)} model requests")
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        out.seek(0)
        err.seek(0)
        return {
            "returncode": process.returncode,
            "stdout": out.read().decode(errors="replace"),
            "stderr": err.read().decode(errors="replace"),
            "seconds": time.monotonic() - started,
            "traffic": model.traffic,
        }


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    json.dump(_serve_and_run(json.load(sys.stdin)), sys.stdout)
