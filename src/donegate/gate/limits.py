"""The gate's own deadline. A client drops the answer of a hook that runs into its timeout."""

from __future__ import annotations

import os
import sys
import time

from donegate.errors import GateError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import NoReturn
else:
    import _signal as signal  # the wrapper imports enum

LONGEST = 3500  # seconds for checks that run in the background
OVERRUN = 20  # seconds after the deadline at which whatever still runs is interrupted


def deadline(started: float, configured: float, client_limit: float | None) -> float:
    """When all runs must have ended, on the monotonic clock. Also arms the alarm behind it."""
    seconds, overrun = configured, float(OVERRUN)
    if client_limit is not None:
        overrun = min(overrun, client_limit / 10)
        seconds = min(seconds, client_limit - 2 * overrun)
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _overran)
        signal.setitimer(
            signal.ITIMER_REAL, max(started + seconds + overrun - time.monotonic(), 0.1)
        )
    return started + seconds


def disarm() -> None:
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, 0)


def end_children_with_the_hook() -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, _interrupted)


def end_children() -> None:
    if "donegate.process" in sys.modules:  # else there are none
        sys.modules["donegate.process"].end_all()


def _overran(*_: object) -> NoReturn:
    raise GateError("the judgment ran past its deadline")


def _interrupted(number: int, _: object) -> NoReturn:
    end_children()
    os._exit(128 + number)
