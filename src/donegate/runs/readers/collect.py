"""Asks each reader, and keeps what belongs to the command itself."""

from __future__ import annotations

from donegate.runs import results
from donegate.runs.readers import reports
from donegate.runs.readers.places import Places
from donegate.runs.results import FAILED, Results

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from donegate.process import Finished

RUNNERS = ("pytest", "unittest", "jest", "vitest", "node", "go test", "cargo test", "mocha", "bats")


def read(
    command: str,
    done: Finished,
    root: str,
    folder: str,
    report_folder: str,
    junit: str,
    earlier: dict[str, list[int]] | None,
    mask: Callable[[str], str],
) -> Results:
    from donegate.runs.excerpt import plain

    places = Places(root, folder)
    text = plain(done.output)

    def clean(message: str) -> str:
        return places.portable(mask(plain(message)))

    parts = [reports.read(file, places, clean) for file in reports.files(report_folder)]
    parts = _own(command, folder, parts, _from_text(text, places, clean, parts))
    if earlier is not None:
        from donegate.runs.readers import junit as junit_files

        named = junit_files.read(junit, earlier, places, clean)
        if not any(part.tests for part in parts) or (named.failures and not _any_failed(parts)):
            parts = [named] if named.runners or not parts else parts
    if done.code != 0:
        from donegate.runs.readers import diagnostics

        parts.append(diagnostics.read(text, places, clean))
    found = results.join(parts)
    if len(found.runners) > 1:
        found = _without_repeats(found, retried=done.code == 0)
    for case in (*found.tests, *found.findings):
        # Parameters can hold secrets. Masking searches the tree, which plain names can be spared.
        if case.status == FAILED or not case.name.replace("::", "_").isidentifier():
            case.id = mask(case.id)
    if done.code is None:
        return found.replace(incomplete="the run was ended")
    return (
        found.replace(incomplete="the output was too long to keep") if _lost(done, parts) else found
    )


def _any_failed(parts: list[Results]) -> bool:
    return any(part.failures for part in parts)


def _lost(done: Finished, parts: list[Results]) -> bool:
    from_text = ("go test", "cargo test")
    return done.cut and any(each.linters or set(each.runners) & set(from_text) for each in parts)


def _from_text(
    text: str, places: Places, clean: Callable[[str], str], reported: list[Results]
) -> list[Results]:
    from donegate.runs.readers import cargo, gotest, summaries, tap

    told = [part for part in reported if part.tests or not part.incomplete]
    known = {runner for part in told for runner in part.runners}
    parts = [gotest.read(text, places, clean), cargo.read(text, places, clean)]
    parts += [tap.read(text, clean), *summaries.read(text, places, clean)]
    return [part for part in parts if part.runners and known.isdisjoint(part.runners)]


def _own(command: str, folder: str, reported: list[Results], seen: list[Results]) -> list[Results]:
    """Leave out the runners that a test started, and text that only quotes a run."""
    if not seen:
        return reported
    from donegate import shell
    from donegate.runs import steps

    plan = steps.of(command, folder)
    named = {"node" if step.tool == "bats" else step.tool for step in plan} & set(RUNNERS)
    if named and not any(step.repeats for step in plan):
        return [part for part in (*reported, *seen) if not named.isdisjoint(part.runners)]
    if reported or all(shell.only_reads(step.text) for step in plan):
        return reported + [part for part in seen if not named.isdisjoint(part.runners)]
    return seen


def _without_repeats(found: Results, *, retried: bool) -> Results:
    """A test that ran twice failed if it did so once, unless a retry made the command pass."""
    cases: dict[str, results.Case] = {}
    for case in found.tests:
        before = cases.get(case.id)
        if before is None or (
            case.status != results.SKIPPED and (retried or before.status != FAILED)
        ):
            cases[case.id] = case
    return found.replace(tests=list(cases.values()))
