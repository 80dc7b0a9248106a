"""One visit to a page: open it, take the steps, watch for errors, and scan what is left."""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Error, Page, Request, Response
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError

from donegate.errors import GateError, UsageError
from donegate.visual import browser as browsers
from donegate.visual import live, steps
from donegate.visual.findings import Scan

_QUIET_SECONDS, _MOST_SETTLING_SECONDS = 0.15, 3
_GRACE_SECONDS = 2  # lets Playwright's own timeout, which says more, come before the watchdog
_REFUSED = "net::ERR_CONNECTION_REFUSED"
_ESSENTIAL = ("document", "script", "stylesheet", "fetch", "xhr")
_ORDINARY_REFUSALS = (400, 401, 403, 409, 422)  # an API's "not signed in" or "fix this field"
_SECONDS_UNCHANGED = """() => {
  const key = Symbol.for('donegate.changed'), touch = () => { window[key] = performance.now(); };
  if (!(key in window)) {
    touch();
    const changes = {subtree: true, childList: true, characterData: true};
    new MutationObserver(touch).observe(document, changes);
  }
  if (document.readyState !== 'complete' || document.fonts.status !== 'loaded') touch();
  return (performance.now() - window[key]) / 1000;
}"""


@dataclass(frozen=True)
class Plan:
    url: str
    steps: Sequence[tuple[str, Sequence[str]]]
    timeout: float  # seconds, for the load and for each step
    pixel_ratio: float
    dark: bool
    full_page: bool
    allowed_statuses: Sequence[int]


def address(target: str) -> str:
    """The URL of a file, a URL, or a `localhost:3000`."""
    if re.match(r"(https?|file)://", target, re.IGNORECASE):
        return target
    for file in (target, re.split("[?#]", target)[0]):
        if os.path.isfile(file):
            return Path(file).resolve().as_uri() + target[len(file) :]
    if re.match(r"(localhost|[\w.-]+:\d+|\[[\da-f:]+\]:\d+)([/?#]|$)", target):
        return f"http://{target}"
    raise UsageError(f"{target} is neither a file nor an http(s) URL")


class Visit:
    def __init__(self, browser: Browser, plan: Plan, viewport: tuple[int, int]) -> None:
        self._plan = plan
        self._watchdog = browsers.Watchdog(browser)
        self._page: Page = browser.new_page(
            viewport={"width": viewport[0], "height": viewport[1]},
            device_scale_factor=plan.pixel_ratio,
            color_scheme="dark" if plan.dark else "light",
            # Dev servers sign their own certificates.
            ignore_https_errors=urlsplit(plan.url).hostname in ("localhost", "127.0.0.1", "::1"),
        )
        self._faults: list[str] = []
        self._pending: set[Request] = set()
        self.warnings: list[str] = []
        self._watch(self._page)
        self._page.context.on("page", self._watch)

    def run(self) -> Scan:
        """Raises GateError, naming the stage that failed and why."""
        plan = self._plan
        try:
            with self._stage("loading the page"):
                self._page.goto(plan.url)
                self._settle()
            for action, values in plan.steps:
                with self._stage(shlex.join([f"--{action}", *values])):
                    steps.perform(self._page, action, values, plan.timeout)
                    if not action.startswith("expect"):
                        self._settle()
            with self._stage("scanning the page", patience=6 if plan.full_page else 2):
                scan = live.scan(self._page, full_page=plan.full_page)
        finally:
            if not self._watchdog.has_fired:
                self._page.context.close()
        # A few words are evidence enough where they are the very words that were asked for.
        if scan.characters and any(action == "expect-text" for action, _ in plan.steps):
            return replace(scan, legible=True)
        return scan

    @contextmanager
    def _stage(self, name: str, patience: float = 1) -> Iterator[None]:
        timeout = self._plan.timeout * patience
        self._page.context.set_default_timeout(timeout * 1000)
        try:
            with self._watchdog.limit(timeout + _MOST_SETTLING_SECONDS + _GRACE_SECONDS):
                yield
        except GateError as error:
            self._faults.append(str(error))
        except Error as error:
            self._faults.append(self._explain(error, timeout))
        if self._faults:  # the first is the cause, and those after it are its effects
            raise GateError(f"{name}: {self._faults[0]}")

    def _explain(self, error: Error, timeout: float) -> str:
        if self._watchdog.has_fired:
            return "the page never settled: it stopped answering, as in an endless loop"
        if isinstance(error, PlaywrightTimeoutError):
            obstacles = re.findall(
                r"- (element is not \w+|.* intercepts pointer events)", error.message
            )
            awaited = [f"still waiting for {request.url}" for request in self._pending]
            cause = [*obstacles, *awaited, "the page never settled"][0]
            return f"timed out after {timeout:g} seconds: {cause}"
        if _REFUSED in error.message:
            return f"no server answers at {self._plan.url}"
        if "context was destroyed" in error.message:
            return "the page never settled: it keeps navigating"
        return browsers.reason(error)

    def _settle(self) -> None:
        """Wait for requests and DOM changes to end. A clock or a long poll never does: go on."""
        deadline = time.monotonic() + _MOST_SETTLING_SECONDS
        quiet_from = time.monotonic() + _QUIET_SECONDS
        while time.monotonic() < deadline and not self._faults:
            try:
                unchanged = self._page.evaluate(_SECONDS_UNCHANGED)
            except Error as error:
                if "context was destroyed" not in error.message and not self._page.is_closed():
                    raise
                unchanged = 0
            if self._pending:
                quiet_from = time.monotonic() + _QUIET_SECONDS
            elif unchanged >= _QUIET_SECONDS and time.monotonic() >= quiet_from:
                return
            time.sleep(0.03)

    def _watch(self, page: Page) -> None:
        """Follow `page` from now on, as a user follows a link into a new tab."""
        opener, self._page = self._page, page
        page.on("close", lambda _: setattr(self, "_page", opener))
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", self._on_exception)
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", self._on_failure)

    def _on_exception(self, error: Error) -> None:
        place = "".join(line for line in (error.stack or "").splitlines()[1:2] if " at " in line)
        self._faults.append(
            f"uncaught {error.name or 'exception'}: {error.message} {place.strip()}"
        )

    def _on_request(self, request: Request) -> None:
        if request.resource_type not in ("eventsource", "media"):
            self._pending.add(request)

    def _on_response(self, response: Response) -> None:
        status, request = response.status, response.request
        if status >= 400 and status not in self._plan.allowed_statuses:
            is_ordinary = request.resource_type in ("fetch", "xhr") and status in _ORDINARY_REFUSALS
            self._note(request, f"HTTP {status} from {request.url}", is_ordinary)

    def _on_failure(self, request: Request) -> None:
        self._pending.discard(request)
        if "ERR_ABORTED" not in (request.failure or ""):  # by the page, which no longer wants it
            cause = "no server answers" if request.failure == _REFUSED else request.failure
            self._note(request, f"{cause} at {request.url}")

    def _note(self, request: Request, problem: str, is_ordinary: bool = False) -> None:
        """The app's own documents, code and data must load. A missing icon only earns a warning."""
        hosts = {urlsplit(url).hostname for url in (self._plan.url, self._page.url)}
        is_own = urlsplit(request.url).hostname in hosts or (
            request.is_navigation_request() and request.frame.parent_frame is None
        )
        if is_own and request.resource_type in _ESSENTIAL and not is_ordinary:
            self._faults.append(problem)
        elif not request.url.endswith("/favicon.ico"):
            self.warnings.append(problem)
