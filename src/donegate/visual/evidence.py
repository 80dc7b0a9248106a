"""What the gate learns from screenshots. The net runs in a child, to keep the hook small."""

from __future__ import annotations

import os
import sys

from donegate import fastjson, process, state, visual
from donegate.errors import GateError
from donegate.flags import Flag
from donegate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

REPORT_VARIABLE = "DONEGATE_VISUAL_REPORT"
FAILED = "failed"  # the verdict on a target that could not be scanned


class Evidence(Record):
    verdict: str  # "clean", "overlap" or "unreadable"
    flags: list[Flag]


def screenshot(file: str, crops_folder: str, timeout: float = 120) -> Evidence:
    """Scan an image. Raises GateError for a bad one, or where the extra is missing."""
    visual.require("numpy", "onnxruntime", "PIL")
    folder = state.make_folder(os.path.abspath(crops_folder))
    environment = process.environment()
    environment.pop(REPORT_VARIABLE, None)
    command = ["scan", "--json", "--crops", folder, os.path.abspath(file)]
    finished = process.run(
        [sys.executable, "-P", "-m", "donegate", *command],
        cwd=folder,
        timeout=timeout,
        env=environment,
        merge_errors=False,
    )
    if finished.code is None:
        raise GateError(f"the scan of {file} did not end within {timeout:g} seconds")
    if not finished.output.strip():
        raise GateError(f"the scan of {file} failed: {finished.errors.strip()[-500:]}")
    entry = fastjson.loads(finished.output.strip())
    if entry["verdict"] == FAILED:
        raise GateError(entry["error"])
    return Evidence(verdict=entry["verdict"], flags=_flags(entry, folder))


def from_report(report_file: str, crops_folder: str) -> dict[str, Evidence]:
    """What `page` and `scan` found, by screenshot path, or else by "TARGET WIDTHxHEIGHT"."""
    found: dict[str, Evidence] = {}
    seen_live = set()
    for entry in state.entries(report_file):
        if entry["verdict"] == FAILED:
            continue
        key = entry["screenshot"] or f"{entry['target']} {entry['viewport']}"
        earlier = found.get(key)
        if entry["method"] == "page":
            seen_live.add(key)
        elif key in seen_live:
            continue  # the page that was just shot knows better, and one cause is one flag
        # A later run under the same name must not wipe out what an earlier one saw.
        flags = (earlier.flags if earlier else []) + _flags(entry, crops_folder)
        verdict = "overlap" if flags and entry["verdict"] == "clean" else entry["verdict"]
        found[key] = Evidence(verdict=verdict, flags=[*{f.fingerprint: f for f in flags}.values()])
    return found


def _flags(entry: dict[str, Any], crops_folder: str) -> list[Flag]:
    flags = []
    for flag in entry["flags"]:
        crop = os.path.join(os.path.abspath(crops_folder), os.path.basename(flag["crop"]))
        if crop != flag["crop"]:
            state.write(crop, state.read(flag["crop"]))
        message = f"{flag['message']} in {title(entry)}"
        flags.append(
            Flag(kind="overlap", message=message, fingerprint=flag["fingerprint"], crop=crop)
        )
    return flags


def title(entry: dict[str, Any]) -> str:
    """Names what a line of the report is about."""
    return f"{entry['target']} at {entry['viewport']}" if entry["viewport"] else entry["target"]
