"""Render seeded pages with Chromium: the picture, its text alone, and where each line lies."""

from __future__ import annotations

import argparse
import base64
import io
import shutil
from pathlib import Path

import blocks
import numpy as np
from PIL import Image
from playwright.sync_api import CDPSession, sync_playwright

SIDE = 1200
RATIOS = [1, 1, 1, 2, 1, 1, 1.5, 1, 1, 2, 1, 1, 3, 1, 1, 1.25]
BATCH = 48  # pages for each start of the browser
HINTING = [[], [], ["--font-render-hinting=none", "--enable-font-subpixel-positioning"]]

TEXT_ALONE = """*{color:#000!important;background:none!important;border-color:#0000!important;
box-shadow:none!important;text-shadow:none!important;outline:none!important;
text-decoration-color:#0000!important;backdrop-filter:none!important}
.opaque{background:#fff!important}.art{visibility:hidden}.art *{filter:none}"""
# One row for each line of text: left, top, right, bottom, font size, block, red, green, blue.
LINES = """ratio => [...document.querySelectorAll('section')].flatMap((section, block) => {
  const walker = document.createTreeWalker(section, NodeFilter.SHOW_TEXT);
  const range = new Range(), lines = [];
  for (let node; (node = walker.nextNode()); ) {
    if (!node.data.trim() || node.parentElement.closest('.art')) continue;
    const style = getComputedStyle(node.parentElement);
    const edges = [section, node.parentElement.closest('.cut, .window') ?? section];
    range.selectNodeContents(node);
    for (const box of range.getClientRects()) {
      const boxes = [box, ...edges.map(element => element.getBoundingClientRect())];
      const [left, top] = ['left', 'top'].map(side => Math.max(...boxes.map(b => b[side])));
      const [right, bottom] = ['right', 'bottom'].map(side => Math.min(...boxes.map(b => b[side])));
      if (right - left < 3 || bottom - top < 3) continue;
      const place = [left, top, right, bottom, parseFloat(style.fontSize)].map(n => n * ratio);
      lines.push([...place, block, ...style.color.match(/\\d+/g).slice(0, 3).map(Number)]);
    }
  }
  return lines;
})"""


def capture(session: CDPSession) -> Image.Image:
    shot = session.send("Page.captureScreenshot", {"optimizeForSpeed": True})
    return Image.open(io.BytesIO(base64.b64decode(shot["data"]))).convert("RGB")


def render(seeds: range, folder: Path) -> None:
    """Each page becomes SEED.npy (red, green, blue, ink) and SEED.lines."""
    with sync_playwright() as playwright:
        hinting = HINTING[seeds.start // BATCH % len(HINTING)]
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text", *hinting]
        )
        page = browser.new_context(no_viewport=True).new_page()
        session = page.context.new_cdp_session(page)
        for seed in seeds:
            ratio = RATIOS[seed % len(RATIOS)]
            side = round(SIDE / ratio)
            session.send(
                "Emulation.setDeviceMetricsOverride",
                {"width": side, "height": side, "deviceScaleFactor": ratio, "mobile": False},
            )
            page.set_content(blocks.page(seed, side, side))
            picture = capture(session)
            lines = np.array(page.evaluate(LINES, ratio), np.float32)
            page.add_style_tag(content=TEXT_ALONE)
            ink = 255 - np.asarray(capture(session).convert("L"))
            np.save(folder / f"{seed}.npy", np.dstack([picture, ink]))
            np.savetxt(folder / f"{seed}.lines", lines, "%.1f")
        browser.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the first page's seed")
    parser.add_argument("--pages", type=int, default=576)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    end = args.first + args.pages
    for start in range(args.first, end, BATCH):
        render(range(start, min(start + BATCH, end)), args.folder)


if __name__ == "__main__":
    main()
