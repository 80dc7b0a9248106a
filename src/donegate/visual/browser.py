"""Finds and starts Chromium, and sees to it that none is left running."""

from __future__ import annotations

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from playwright.sync_api import Browser, Error, sync_playwright

from donegate.errors import GateError

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_PLACES = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "~/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "$LOCALAPPDATA/Chromium/Application/chrome.exe",
    "$LOCALAPPDATA/Google/Chrome/Application/chrome.exe",
    "$PROGRAMFILES/Google/Chrome/Application/chrome.exe",
    "${PROGRAMFILES(X86)}/Microsoft/Edge/Application/msedge.exe",
)
_SETTING = "`chromium` under [visual] in donegate.toml"


def _resolve(program: str) -> str | None:
    return shutil.which(os.path.expandvars(os.path.expanduser(program)))


def find(configured: str, root: str, playwrights_own: str) -> str:
    """The configured program (a name, or a path from `root`), or else the first usual one."""
    if configured:
        if found := _resolve(os.path.join(root, configured)) or _resolve(configured):
            return found
        raise GateError(f"{configured} is not a program; correct {_SETTING}")
    if found := next(filter(None, map(_resolve, (*_NAMES, *_PLACES, playwrights_own))), None):
        return found
    raise GateError(
        f"no Chromium was found; install Chromium or Chrome on PATH, or set {_SETTING}, "
        "or run: playwright install chromium"
    )


def reason(error: Error) -> str:
    """Playwright's message without its call log and the name of the call."""
    return error.message.splitlines()[0].split(": ", 1)[-1]


@contextmanager
def launch(configured: str = "", root: str = ".") -> Iterator[Browser]:
    with sync_playwright() as playwright:
        program = find(configured, root, playwright.chromium.executable_path)
        try:
            browser = playwright.chromium.launch(executable_path=program, timeout=30_000)
        except Error as error:
            raise GateError(f"{program} did not start as a browser: {reason(error)}") from None
        yield browser
        # Not on an interrupt, after which calls hang; Playwright's exit then closes the browser.
        browser.close()


class Watchdog:
    """Ends the browser when time is up. A page in an endless loop answers no call, and most
    calls have no timeout of their own."""

    def __init__(self, browser: Browser) -> None:
        session = browser.new_browser_cdp_session()
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        session.detach()
        self._browser = psutil.Process(next(p["id"] for p in processes if p["type"] == "browser"))
        self.has_fired = False

    @contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        timer = threading.Timer(seconds, self._fire)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _fire(self) -> None:
        self.has_fired = True
        with suppress(psutil.Error):
            for each in [*self._browser.children(recursive=True), self._browser]:
                with suppress(psutil.Error):
                    each.kill()
