import io
import json
import subprocess
import sys

import pytest
from PIL import Image

from donegate.visual import browser


@pytest.fixture(scope="module")
def chromium():
    with browser.launch() as started:
        yield started


@pytest.fixture(scope="module")
def show(chromium):
    """Opens HTML in a tab. There is one tab for each pixel ratio, since a new one is slow."""
    tabs = {}

    def open_page(html, viewport=(800, 500), ratio=1):
        if ratio not in tabs:
            tabs[ratio] = chromium.new_page(device_scale_factor=ratio)
        tabs[ratio].set_viewport_size({"width": viewport[0], "height": viewport[1]})
        tabs[ratio].set_content(html)
        return tabs[ratio]

    return open_page


@pytest.fixture
def shoot(show):
    def screenshot(*args, full_page=False, **options):
        content = show(*args, **options).screenshot(full_page=full_page)
        return Image.open(io.BytesIO(content)).convert("RGB")

    return screenshot


@pytest.fixture
def donegate(tmp_path):
    """Runs the command in `tmp_path`. With --json, the result has `objects`."""

    def run(*args):
        command = [sys.executable, "-m", "donegate", *map(str, args)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=180)
        if "--json" in args:
            result.objects = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run
