"""A scan as `page` and `scan` give it out: a JSON object, saved crops, and an exit code."""

from __future__ import annotations

import io
import os
import tempfile
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from donegate import state
from donegate.tree import location
from donegate.visual import evidence

if TYPE_CHECKING:
    from donegate.visual.findings import Overlap, Scan

FAILED_EXIT, FLAGGED_EXIT = 1, 3


def record(
    target: str,
    outcome: Scan | str,
    crops_folder: str | None,
    *,
    screenshot: str | None = None,
    viewport: str | None = None,
    warnings: Sequence[str] = (),
) -> dict[str, Any]:
    """The object for a scan, or for the error in its place. The gate's report gets it too."""
    entry: dict[str, Any] = {
        "target": target,
        "method": "page" if viewport else "image",
        "viewport": viewport,
        "screenshot": screenshot and os.path.abspath(screenshot),
        "warnings": list(dict.fromkeys(warnings)),
    }
    if isinstance(outcome, str):
        entry |= {"verdict": evidence.FAILED, "flags": [], "error": outcome}
    else:
        flags = [
            {**vars(flag), "box": list(flag.box), "crop": _save_crop(outcome, flag, crops_folder)}
            for flag in outcome.flags
        ]
        entry |= {"verdict": outcome.verdict, "flags": flags}
    if report := os.environ.get(evidence.REPORT_VARIABLE):
        state.append(os.path.abspath(report), entry)
    return entry


def _save_crop(scan: Scan, flag: Overlap, folder: str | None) -> str:
    content = io.BytesIO()
    scan.crop(flag).save(content, "PNG")
    name = f"overlap-{state.digest(flag.fingerprint, flag.box, scan.image.size)[:12]}.png"
    root = location.find_root(".")
    usual = state.checkout_path(root, "crops") if root else state.path("crops")
    file = os.path.abspath(os.path.join(folder or usual, name))
    try:
        state.write(file, content.getvalue())
    except OSError:
        if folder:
            raise
        # An agent's sandboxed shell may not write to the state folder.
        file = os.path.join(tempfile.mkdtemp(prefix="donegate-"), name)
        state.write(file, content.getvalue())
    return file


def in_words(entry: dict[str, Any]) -> str:
    lines = [f"{entry['verdict']}: {evidence.title(entry)}"]
    if entry["verdict"] == "unreadable":
        hint = "; on a page of a few words, name them with --expect-text" * bool(entry["viewport"])
        lines.append(f"  too little legible text to judge, so this is no evidence{hint}")
    for flag in entry["flags"]:
        x, y, width, height = flag["box"]
        lines.append(f"  {flag['message']}, at {x},{y} ({width}x{height}); look at {flag['crop']}")
    lines += [f"  warning: {warning}" for warning in entry["warnings"][:10]]
    return "\n".join(lines)


def exit_code(entries: Iterable[dict[str, Any]]) -> int:
    verdicts = {entry["verdict"] for entry in entries}
    if verdicts - {"clean", "overlap"}:
        return FAILED_EXIT
    # The gate reads flags from its report, and needs a proof to go on past `&&` or in a script.
    is_gates_run = os.environ.get(evidence.REPORT_VARIABLE)
    return FLAGGED_EXIT if "overlap" in verdicts and not is_gates_run else 0
