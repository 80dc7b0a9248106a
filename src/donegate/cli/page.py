"""`donegate page`: use a page as a person would, then look for text over text."""

from __future__ import annotations

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from donegate import config, visual
from donegate.cli import options, output, scan
from donegate.errors import GateError
from donegate.tree import location
from donegate.visual import results

if TYPE_CHECKING:
    from donegate.visual.visit import Visit

STEPS = {
    "click": (("TARGET",), "click what has this visible name, or matches this selector"),
    "hover": (("TARGET",), "move the pointer onto it"),
    "fill": (("FIELD", "VALUE"), "type into the field with this label, placeholder or selector"),
    "select": (("FIELD", "OPTION"), "choose an option of a drop-down list"),
    "press": (("KEY",), "press a key, such as Enter or Control+A"),
    "expect-text": (("TEXT",), "wait until the page shows these whole words"),
    "expect-no-text": (("TEXT",), "wait until it does not"),
}
LONGEST_SIDE = 4096


class _AddStep(argparse.Action):
    def __call__(self, parser: Any, args: Any, values: Any, option: str | None = None) -> None:
        if not values[0].strip():
            parser.error(f"{option} needs more than blank text")
        args.steps = [*args.steps, (self.const, values)]


def _viewport(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[xX×](\d+)", text)
    if not match or not all(1 <= int(side) <= LONGEST_SIDE for side in match.groups()):
        raise argparse.ArgumentTypeError(f"give it as 1280x720, with no side over {LONGEST_SIDE}")
    return int(match[1]), int(match[2])


def _image_file(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise argparse.ArgumentTypeError("the name must end in .png, .jpg or .webp")
    return Path(text)


def configure(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("target", metavar="URL|FILE")
    step = parser.add_argument_group("steps, taken in the order given").add_argument
    for name, (values, summary) in STEPS.items():
        shared: dict[str, Any] = {"action": _AddStep, "dest": "steps", "default": [], "const": name}
        step(f"--{name}", nargs=len(values), metavar=values, help=summary, **shared)
    option(
        "--viewport",
        type=_viewport,
        action="append",
        metavar="WxH",
        help="1280x720 by default; repeat it for several",
    )
    option(
        "--screenshot",
        type=_image_file,
        metavar="FILE",
        help="save the final state; further viewports go to FILE-WxH",
    )
    option("--full-page", action="store_true", help="scan and save the whole height")
    option("--dark", action="store_true", help="ask for the dark colour scheme")
    option("--pixel-ratio", type=int, choices=(1, 2, 3), default=1, help="of the screen")
    option(
        "--allow-status",
        type=int,
        action="append",
        default=[],
        metavar="CODE",
        help="an HTTP error status that is meant to occur",
    )
    option(
        "--timeout",
        type=options.seconds_up_to(600),
        default=15,
        metavar="SECONDS",
        help="for the load and for each step (default: 15)",
    )
    scan.add_crops_option(parser)


def run(args: argparse.Namespace) -> int:
    visual.require("numpy", "onnxruntime", "PIL", "playwright")
    from donegate.visual import browser, visit

    plan = visit.Plan(
        url=visit.address(args.target),
        steps=args.steps,
        timeout=args.timeout,
        pixel_ratio=args.pixel_ratio,
        dark=args.dark,
        full_page=args.full_page,
        allowed_statuses=args.allow_status,
    )
    root = location.find_root(".") or "."
    entries: list[dict[str, Any]] = []
    with browser.launch(config.load(root).visual.chromium, root) as chromium:
        for width, height in dict.fromkeys(args.viewport or [(1280, 720)]):
            viewport, file = f"{width}x{height}", args.screenshot
            if file and entries:
                file = file.with_stem(f"{file.stem}-{viewport}")
            entry = _visit(visit.Visit(chromium, plan, (width, height)), viewport, file, args)
            entries.append(scan.show(entry, args))
            if "error" in entry:
                break
    return results.exit_code(entries)


def _visit(
    visit: Visit, viewport: str, file: Path | None, args: argparse.Namespace
) -> dict[str, Any]:
    facts: dict[str, Any] = {"viewport": viewport, "warnings": visit.warnings}
    try:
        with output.progress(f"{args.target} at {viewport}"):
            found = visit.run()
    except GateError as error:
        return results.record(args.target, str(error), args.crops, **facts)
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        found.image.save(file, quality=90)
        facts["screenshot"] = str(file)
    return results.record(args.target, found, args.crops, **facts)
