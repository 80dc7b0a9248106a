"""Screenshots as evidence: they must be of the final snapshot, and legible."""

from __future__ import annotations

import os
import time

from donegate import state
from donegate.errors import GateError
from donegate.gate.scope import is_image
from donegate.session import authors
from donegate.visual import evidence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.flags import Flag
    from donegate.gate.scope import Scope
    from donegate.ledger.entry import RequirementResult
    from donegate.session.request import Claim


class Album:
    """Opened before the proofs run, so that it gets what `page` and `scan` see in them."""

    def __init__(self, scope: Scope, deadline: float) -> None:
        self.scope, self.deadline = scope, deadline
        self.crops = state.checkout_path(scope.root, "crops")
        self._report = state.path("running", f"{state.unique_name()}.seen")
        self.env = {evidence.REPORT_VARIABLE: self._report}
        self._scanned: dict[str, evidence.Evidence] = {}

    def __enter__(self) -> Album:
        return self

    def __exit__(self, *_: object) -> None:
        state.remove(self._report)

    def _seen(self) -> dict[str, evidence.Evidence]:
        reported = evidence.from_report(self._report, self.crops)
        return {os.path.realpath(key): each for key, each in reported.items()} | self._scanned

    def flags(self) -> list[Flag]:
        found = (flag for each in self._seen().values() for flag in each.flags)
        return list({flag.fingerprint: flag for flag in found}.values())

    def confirm(self, result: RequirementResult, claim: Claim) -> RequirementResult:
        for file in claim.screenshots if result.state in ("proved", "failed") else ():
            name = os.path.basename(file)
            try:
                seen = self._seen().get(os.path.realpath(file))
                if seen is None and result.state == "proved":
                    seen = self._scan(file)
            except GateError as error:
                return result.replace(state="failed", note=str(error))
            if seen and seen.verdict == "unreadable":
                note = (
                    f"the screenshot {name} is unreadable: too little legible text to be evidence"
                )
                return result.replace(state="unreadable", note=note)
        return result

    def _scan(self, file: str) -> evidence.Evidence:
        name = os.path.basename(file)
        if not os.path.isfile(file):
            raise GateError(f"the screenshot {name} does not exist")
        if newer := self._changed_after(os.stat(file).st_mtime_ns):
            raise GateError(
                f"the screenshot {name} is older than the change to {newer}: take it again"
            )
        seen = evidence.screenshot(file, self.crops, self.deadline - time.monotonic())
        self._scanned[os.path.realpath(file)] = seen
        return seen

    def _changed_after(self, taken: int) -> str:
        root = self.scope.root
        files = (path for path in self.scope.needing_claims if not is_image(path))
        return next((p for p in files if authors.last_written(f"{root}/{p}") > taken), "")
