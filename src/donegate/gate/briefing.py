"""What the agent is told unasked, early enough that honest work passes at its first stop."""

from __future__ import annotations

import time

from donegate import config, session
from donegate.config import source
from donegate.errors import ConfigError, GateError
from donegate.events import Answer
from donegate.masking import Masker
from donegate.session import prompts, trust
from donegate.session.request import Request
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from donegate.events import Event

COMMAND_TIMEOUT = 10  # seconds for all context commands together
COMMAND_LINES = 15
CONTEXT_LIMIT = 8000  # characters; the client replaces a longer text with a preview


def on_prompt(event: Event) -> Answer:
    if event.automatic:
        prompts.note_notification(event)
        return Answer(context=on_subagent(event, event.subagent) if event.subagent else "")
    root = location.find_root(event.cwd)
    setup = root and source.readable(root, event.cwd, location.main_checkout(root))
    settings = setup.config if setup else config.Config()
    text = Masker(root, settings.guard, thorough=False).mask(
        event.prompt[: 2 * prompts.LONGEST_LIST]
    )
    request = prompts.receive(event, text, root or "")
    if not (request and root and setup) or trust.is_paused(root):
        return Answer()
    duty = _duty(settings.gate, request, request.requirements)
    return Answer(context=duty if duty and trust.covers(root, event, setup.file) else "")


def _duty(gate: config.Gate, request: Request, requirements: Mapping[str, str]) -> str:
    if gate.proofs == "off" or not requirements:
        return ""
    if gate.proofs == "required" or request.is_list:
        when = "If you change anything"
    elif gate.proofs_for:
        when = f"If you change {', '.join(gate.proofs_for)}"
    else:
        return ""
    first = next(iter(requirements))
    return "\n".join(
        [
            f"donegate: {when}, each of these needs a claim before you finish:",
            *(f"  {id_} {text[:200]}" for id_, text in requirements.items()),
            "Run a command that would fail without your work. Then, in single quotes:",
            f"  donegate claim {first} --did 'what you did' --proof 'that command'",
            "The gate reruns it. Add --expect 'words' for a readback. One claim may name many ids.",
            "With no proof: --blocked 'why' if stuck, --dismiss 'why' if no command can show it.",
        ]
    )


def on_subagent(event: Event, subagent: str) -> str:
    """The client never tells a parent that its subagent was blocked."""
    journal = session.latest(event.session)
    decisions = Request(journal).decisions(subagent) if journal else []
    if not decisions or decisions[-1]["outcome"] in ("verified", "skipped"):
        return ""
    last = decisions[-1]
    found = last["notice"] or last["outcome"]
    return f"donegate: whatever the subagent reports, its work is {found}\nYou answer for it."


def on_start(event: Event) -> Answer:
    root = location.find_root(event.cwd)
    if root is None:
        return Answer()
    try:
        setup = source.find(root, event.cwd, location.main_checkout(root))
    except ConfigError as error:
        return Answer(notice=f"donegate is broken here: {error}")
    settings = setup.config if setup else config.Config()
    off = ""
    if setup and trust.is_paused(root):
        off = "donegate is paused here. `donegate resume` switches it on."
    elif setup and not trust.covers(root, event, setup.file):
        off = "donegate runs nothing here until you have read the checks and run `donegate trust`."
    lines = [
        f"Branch: {location.branch(root) or 'none (detached)'}. Today: {time.strftime('%Y-%m-%d')}."
    ]
    if setup and not off:
        lines += _gate_lines(event, root, settings)
    # Being thorough here also finds the secret files for the quick masking of later hooks.
    context = Masker(root, settings.guard).mask("\n".join(lines))[:CONTEXT_LIMIT]
    return Answer(context=context if settings.context.enabled else "", notice=off)


def _gate_lines(event: Event, root: str, settings: config.Config) -> Iterator[str]:
    if checks := [check for check in settings.check if check.enabled]:
        named = "; ".join(f"{check.name} (`{check.run[:80]}`)" for check in checks[:12])
        yield f"donegate reruns these checks when you finish: {named}."
        yield "Test with `donegate verify`: it runs them, and its passes count at the end."
    journal = session.latest(event.session)
    request = Request(journal) if journal else None
    if request and request.prompt_seen and event.source != "startup":
        unproved = (
            not request.closed or request.decisions(session.MAIN)[-1]["outcome"] == "unverified"
        )
        unclaimed = {k: text for k, text in request.requirements.items() if k not in request.claims}
        if unproved and (duty := _duty(settings.gate, request, unclaimed)):
            yield duty
    deadline = time.monotonic() + COMMAND_TIMEOUT
    for command in settings.context.commands if settings.context.enabled else ():
        yield f"$ {command}"
        yield from _output_of(command, root, deadline)


def _output_of(command: str, root: str, deadline: float) -> list[str]:
    from donegate import process

    try:
        done = process.run(process.shell(command), cwd=root, timeout=deadline - time.monotonic())
    except GateError as error:
        return [str(error)]
    return done.output.splitlines()[:COMMAND_LINES] + (["(timed out)"] if done.code is None else [])
