"""Did anything on this machine connect to a port while a proof ran?

The system lists a connection for a minute or so after its end, unless that was a reset. Linux also
counts all that were accepted, so there none can slip through between two looks.
"""

from __future__ import annotations

import re
import socket
import sys
import threading

from donegate import process, state

_PAUSE = 0.05  # seconds between two looks
_PROC_ROW = re.compile(r"^ *\d+: (\w+):(\w+) (\w+):(\w+)", re.MULTILINE)
_NETSTAT_ROW = re.compile(r"^ *tcp\S*[ \d]* (\S+)[.:](\d+) +(\S+)[.:](\d+)", re.I | re.MULTILINE)

Connection = frozenset[int]  # the ports at its two ends


class Watch:
    """It covers its `with` block, and does nothing where no server listens on the port."""

    def __init__(self, host: str, port: int) -> None:
        self._host, self._port = host, port
        self.reached = False  # a connection to the port was seen
        self.unsure = False  # there may have been one that was not seen
        self._seen: set[Connection] = set()
        self._done = threading.Event()
        self._looker = threading.Thread(target=self._look, daemon=True)

    def __enter__(self) -> Watch:
        try:
            probe = socket.create_connection((self._host, self._port), timeout=1)
        except OSError:
            return self
        with probe:
            self._accepted = _accepted()
            self._before = _connections()
            self.unsure = frozenset((self._port, probe.getsockname()[1])) not in self._before
        self._looker.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._looker.is_alive():
            return
        self._done.set()
        self._looker.join()
        new = (self._seen | _connections()) - self._before
        self.reached = any(self._port in each for each in new)
        self.unsure |= _accepted() - self._accepted > len(new)

    def _look(self) -> None:
        while not self._done.wait(_PAUSE):
            self._seen |= _connections()


def _connections() -> set[Connection]:
    """Those with both ends on this machine."""
    if sys.platform == "linux":
        listed = b"".join(state.read(f"/proc/net/{name}") for name in ("tcp", "tcp6")).decode()
        rows, base = _PROC_ROW.findall(listed), 16
    else:
        listed = process.run(["netstat", "-an"], cwd=".", timeout=10).output
        rows, base = _NETSTAT_ROW.findall(listed), 10
    return {
        frozenset((int(own, base), int(other, base)))
        for here, own, there, other in rows
        if int(other, base) and (here == there or there.endswith("7F") or there.startswith("127."))
    }


def _accepted() -> int:
    """How many connections this machine has accepted so far. 0 where it does not say."""
    lines = state.read("/proc/net/snmp").decode().splitlines()
    table = zip(*(line.split() for line in lines if line.startswith("Tcp:")), strict=False)
    return next((int(value) for name, value in table if name == "PassiveOpens"), 0)
