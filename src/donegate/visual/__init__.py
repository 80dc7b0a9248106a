"""Text over text, found on live pages and in bare screenshots. Needs the `visual` extra."""

from __future__ import annotations

from donegate.errors import GateError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from playwright.sync_api import Page

    from donegate.visual.findings import Scan

__all__ = ["scan_page"]


def require(*modules: str) -> None:
    """Say how to install the extra, unless these modules of it are there."""
    from importlib.util import find_spec

    if missing := [module for module in modules if find_spec(module) is None]:
        raise GateError(
            f"pages and screenshots need the visual extra ({', '.join(missing)} not found); "
            'in your clone of donegate, run: pip install ".[visual]" '
            '(or, if you installed it with uv: uv tool install ".[visual]")'
        )


def scan_page(page: Page, *, full_page: bool = False) -> Scan:
    """Scan what a Playwright page shows now, and leave the page as it was.

    The result has a `verdict` ("clean", "overlap" or "unreadable") and `flags`.
    """
    require("numpy", "onnxruntime", "PIL")
    from donegate.visual import live

    return live.scan(page, full_page=full_page)
