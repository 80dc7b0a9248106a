"""Precision, recall and cost of the two scans.

A set is a folder with a `labels.json`: a list of `png`, `html` (or null), `viewport`, `label`
and `kind`. `tests/visual/cases.py` writes one.
"""

from __future__ import annotations

import argparse
import io
import json
import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from donegate.visual import bare, browser, images, scan_page

Case = dict[str, Any]
Result = tuple[Case, str, float]  # with its verdict and its seconds


def saved_as(image: Image.Image, form: str) -> Image.Image:
    if form == "png":
        return image
    if form == "256-colours":
        return image.quantize(256).convert("RGB")
    file = io.BytesIO()
    image.save(file, form, quality=75)
    return Image.open(file).convert("RGB")


def scan_images(folder: Path, cases: list[Case], form: str) -> Iterator[Result]:
    for case in cases:
        image = saved_as(images.load(str(folder / case["png"])), form)
        start = time.perf_counter()
        yield case, bare.scan(image).verdict, time.perf_counter() - start


def scan_pages(folder: Path, cases: list[Case]) -> Iterator[Result]:
    with browser.launch() as chromium:
        page = chromium.new_page()
        for case in (case for case in cases if case["html"]):
            page.set_viewport_size({"width": case["viewport"][0], "height": case["viewport"][1]})
            page.goto((folder / case["html"]).resolve().as_uri())
            start = time.perf_counter()
            yield case, scan_page(page).verdict, time.perf_counter() - start


def summarize(results: list[Result]) -> None:
    counts = Counter((case["label"], verdict) for case, verdict, _ in results)
    for name in ("overlap", "unreadable"):
        right = counts[name, name]
        said = sum(count for (_, verdict), count in counts.items() if verdict == name)
        labelled = sum(count for (label, _), count in counts.items() if label == name)
        print(f"{name}: precision {right}/{said}, recall {right}/{labelled}")
    seconds = statistics.median(seconds for _, _, seconds in results)
    print(f"{len(results)} cases, median {seconds:.2f} s")
    for case, verdict, _ in results:
        if verdict != case["label"]:
            print(f"  {case['png']} ({case['kind']}) is {case['label']}, but was called {verdict}")


def collect(sites: list[Path], folder: Path, count: int) -> None:
    """Shoot a seeded sample of real pages. All are labelled clean, so look at what is flagged."""
    rng, cases = random.Random(0), []
    folder.mkdir(parents=True, exist_ok=True)
    with browser.launch() as chromium:
        page = chromium.new_page(offline=True)
        for site in sites:
            files = sorted(f for f in site.resolve().rglob("*.html") if f.stat().st_size > 8000)
            for file in rng.sample(files, min(count, len(files))):
                width, height = rng.choice([(1280, 720), (1280, 720), (390, 844)])
                page.set_viewport_size({"width": width, "height": height})
                page.goto(file.as_uri())
                name = f"{len(cases)}.png"
                page.screenshot(path=folder / name)
                case = {"png": name, "html": str(file), "viewport": [width, height]}
                cases.append({**case, "label": "clean", "kind": file.name})
    (folder / "labels.json").write_text(json.dumps(cases, indent=1))


def time_heights(file: Path) -> None:
    """Scan one screenshot, stacked ever higher."""
    import resource

    part = images.load(str(file))
    bare.scan(part)
    for copies in (1, 2, 4, 8, 16):
        image = Image.new("RGB", (part.width, part.height * copies))
        for copy in range(copies):
            image.paste(part, (0, copy * part.height))
        runs = []
        for _ in range(3):
            wall, cpu = time.perf_counter(), time.process_time()
            bare.scan(image)
            runs.append((time.perf_counter() - wall, time.process_time() - cpu))
        wall, cpu = min(runs)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{image.width}x{image.height}: {wall:.2f} s, {cpu:.2f} CPU s, peak {peak:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["live", "bare", "collect", "heights"])
    parser.add_argument("path", type=Path, help="a set's folder; for `heights`, a screenshot")
    parser.add_argument("--form", choices=["png", "256-colours", "jpeg", "webp"], default="png")
    parser.add_argument("--sites", type=Path, nargs="+", default=[], help="folders of HTML")
    parser.add_argument("--pages", type=int, default=25, help="to collect from each site")
    args = parser.parse_args()
    if args.job == "collect":
        collect(args.sites, args.path, args.pages)
    elif args.job == "heights":
        time_heights(args.path)
    else:
        cases = json.loads((args.path / "labels.json").read_text("utf-8"))
        live = args.job == "live"
        summarize(
            [*(scan_pages(args.path, cases) if live else scan_images(args.path, cases, args.form))]
        )


if __name__ == "__main__":
    main()
