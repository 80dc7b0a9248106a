"""What a blocked agent is told: the first real failure and the next command, in 60 lines."""

from __future__ import annotations

from donegate.gate import decide, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from donegate.flags import Flag

LINE_LIMIT = 60
WIDTH_LIMIT = 700
ITEM_LINES = 34  # the rest is kept for the failure's own output

CLAIM_EXAMPLE = "donegate claim {ids} --did 'what you did' --proof 'a command that you ran'"
RESTATE = "Your next message replaces your report, so when you finish give the whole report again."


def text(facts: decide.Facts, heading: str, closing: str = "") -> str:
    items = [line for item in _items(facts) for line in item.splitlines()]
    if len(items) > ITEM_LINES:
        items[ITEM_LINES - 1 :] = ["... and more: `donegate status --json` lists everything."]
    ending = "\n".join(["", *_next_steps(facts), closing]).splitlines()
    shown = _first_output(facts, LINE_LIMIT - len(items) - len(ending) - 3)
    lines = [*heading.splitlines(), "", *items, *shown, *ending]
    return "\n".join(line[:WIDTH_LIMIT] for line in lines[:LINE_LIMIT]).strip()


def details(facts: decide.Facts) -> str:
    """The failure and the next command, for a `verify` that has listed the items itself."""
    return "\n".join([*_first_output(facts, LINE_LIMIT - 15), "", *_next_steps(facts)]).rstrip()


def _items(facts: decide.Facts) -> Iterator[str]:
    if facts.fault:
        yield f"The gate itself failed: {facts.fault}"
    for state in ("failed", "broken", "old"):
        yield from map(words.check_line, facts.checks_in(state))
    yield from map(words.requirement_line, facts.requirements_in(*decide.MENDABLE))
    yield from map(_flag, facts.open_flags)


def _flag(flag: Flag) -> str:
    look = f"\n   Open this crop and look at it: {flag.crop}" if flag.crop else ""
    return f"{flag.id} {flag.message}{look}"


def _first_output(facts: decide.Facts, room: int) -> list[str]:
    failures = [
        *(
            (check.command, check.output, check.log)
            for check in facts.checks_in("failed", "broken")
        ),
        *((e.proof, e.output, e.log) for e in facts.requirements_in("failed", "unreadable")),
        *((check.command, check.output, check.log) for check in facts.checks_in("old")),
    ]
    for command, output, log in failures:
        if output or log:
            lines = output.splitlines()
            if len(lines) > room - 3:
                half = (room - 4) // 2
                lines = [*lines[:half], "...", *lines[-half:]]
            shown = ["", f"$ {' '.join(command.split())}", *lines]
            return [*shown, f"Full log: {log}"] if log else shown
    return []


def _next_steps(facts: decide.Facts) -> Iterator[str]:
    if decide.outcome(facts) == "broken":
        yield "Nothing is verified. Mend this if it is yours to mend; otherwise tell the person so."
        return
    if facts.checks_in("failed") or facts.requirements_in("failed", "unreadable"):
        yield "Fix the cause, not the check. Then run: donegate verify"
    elif facts.checks_in("old"):
        yield (
            "These failures are not your doing. If the request was to fix them, do so and run: "
            "donegate verify\nIf not, leave them, say that they fail, and finish."
        )
    if owed := [each.id for each in facts.requirements_in("missing", "refused")]:
        yield f"Run a command that proves it, then: {CLAIM_EXAMPLE.format(ids=owed[0])}"
        yield f"If no command can show it: donegate claim {owed[0]} --dismiss 'why'"
    if facts.open_flags:
        flag = facts.open_flags[0].id
        yield f"Fix each flag or, where the change is right as it is: donegate judge {flag} 'why'"
    stuck = [*facts.requirements_in(*decide.MENDABLE), *facts.requirements]
    if stuck and (facts.checks_in("failed") or facts.requirements_in(*decide.MENDABLE)):
        yield f"If you are stuck or need an answer: donegate claim {stuck[0].id} --blocked 'why'"
