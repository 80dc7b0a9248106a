"""Ways to find a new failure sooner than a whole run would. None of them can give a pass."""

from __future__ import annotations

from donegate import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping

    from donegate.runs.execute import Run

    Attempt = Callable[[Mapping[str, str]], Run]  # runs the check with these further variables

PATIENCE = 1  # seconds after a failure, so that related ones are still reported together
WORTH_CUTTING = 3  # seconds; a quicker check may as well show all of its failures
WORTH_A_FIRST_TRY = 10  # seconds that the last run took to find its failures
FEW_FILES = 3
ALONE = "only the tests that failed last were run"


def until_first_failure(attempt: Attempt) -> Run:
    """pytest, unittest, Vitest and Jest stop soon after one."""
    outcome = attempt({"DONEGATE_PATIENCE": str(PATIENCE)})
    was_retried = outcome.code == 0 and outcome.results.incomplete
    return attempt({}) if was_retried else outcome


def to_try_first(run: Run, new: Collection[str]) -> dict[str, str]:
    """The new failures of a run, where they are far quicker to run than to reach."""
    if run.seconds < WORTH_A_FIRST_TRY or list(run.results.runners) != ["pytest"]:
        return {}
    signs = {_sign(c.id, c.message): c.path for c in run.results.only(new).failed[:100]}
    few = list(dict.fromkeys(signs.values()))[:FEW_FILES]
    in_them = sum(case.path in few for case in run.results.tests)
    is_quick = in_them * 5 <= len(run.results.tests)
    return {sign: path for sign, path in signs.items() if is_quick and path in few}


def still_failing(attempt: Attempt, root: str, failures: Mapping[str, str]) -> Run | None:
    """Their files alone. A test may behave otherwise then, so only the same failures count."""
    files = "\n".join(f"{root}/{path}" for path in set(failures.values()))
    run = attempt({"DONEGATE_ONLY": files})
    same = [case.id for case in run.results.failed if _sign(case.id, case.message) in failures]
    if not run.code or not same:
        return None
    return run.replace(results=run.results.only(same).replace(incomplete=ALONE))


def _sign(test: str, message: str) -> str:
    from donegate.runs import steady

    return state.digest(test, steady.text(message))
