"""What a user does on a page, and what they then expect to see."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence

from playwright.sync_api import Error, Locator, Page

from donegate.errors import GateError

# Playwright counts an element with no opacity as visible. A user does not.
_ANY_SEEN = "elements => elements.some(e => e.checkVisibility({checkOpacity: true}))"
_POLL_MILLISECONDS = 50


def perform(page: Page, action: str, values: Sequence[str], seconds: float) -> None:
    """Raises GateError or Playwright's Error where the step cannot be done within `seconds`."""
    match action, values:
        case "click", [target]:
            _find(page, target, seconds).click()
        case "hover", [target]:
            _find(page, target, seconds).hover()
        case "fill", [target, value]:
            _find(page, target, seconds, is_field=True).fill(value)
        case "select", [target, option]:
            _find(page, target, seconds, is_field=True).select_option(option)
        case "press", [key]:
            page.keyboard.press(key)
        case "expect-text", [text]:
            if not _wait(page, lambda: _shows(page, text), seconds):
                shown = " ".join(page.inner_text(":root").split())
                raise GateError(f'the page does not show that text; it begins "{shown[:300]}"')
        case "expect-no-text", [text]:
            if not _wait(page, lambda: not _shows(page, text), seconds):
                raise GateError("the page still shows that text")
        case _:
            raise ValueError(action)


def _wait(page: Page, holds: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        try:
            if holds():
                return True
        except Error as error:
            if "context was destroyed" not in error.message:  # by a navigation under way
                raise
        if time.monotonic() >= deadline:
            return False
        page.wait_for_timeout(_POLL_MILLISECONDS)


def _shows(page: Page, text: str) -> bool:
    """As whole words and numbers: "1 item" is not found in "21 items", nor "$5" in "$5.99"."""
    pattern = r"\s+".join(map(re.escape, text.split()))
    if re.match(r"\w", text.strip(), re.ASCII):
        pattern = rf"(?<!\w)(?<!\d[.,](?=\d)){pattern}"
    if re.search(r"\w$", text.strip(), re.ASCII):
        pattern = rf"{pattern}(?!\w)(?!(?<=\d)[.,]\d)"
    wanted = re.compile(pattern, re.IGNORECASE)
    return any(
        frame.get_by_text(wanted).locator("visible=true").evaluate_all(_ANY_SEEN)
        for frame in page.frames
        if frame.url  # a lazy frame that has not loaded would never answer
    )


def _find(page: Page, target: str, seconds: float, is_field: bool = False) -> Locator:
    """By the name that a user sees, or else as a selector."""

    def by_name(exact: bool) -> list[Locator]:
        labelled = page.get_by_label(target, exact=exact)
        if is_field:
            return [labelled, page.get_by_placeholder(target, exact=exact)]
        return [
            page.get_by_role("button", name=target, exact=exact),
            page.get_by_role("link", name=target, exact=exact),
            labelled,
            page.get_by_text(target, exact=exact),
        ]

    def is_there(locator: Locator) -> bool:
        try:
            return locator.count() > 0
        except Error as error:
            if re.search("selector|Unknown engine|Unexpected token", error.message):
                return False  # a name need not be a valid selector
            raise

    ways = [*by_name(exact=True), page.locator(target), *by_name(exact=False)]
    visible = [way.locator("visible=true") for way in ways]
    if not _wait(page, lambda: any(map(is_there, visible)), seconds):
        raise GateError("nothing visible has that name or matches that selector")
    return next(filter(is_there, visible), visible[0]).first
