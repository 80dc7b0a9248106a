"""What happens at each event. Only the code for the event at hand is loaded."""

from __future__ import annotations

from donegate.events import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.events import Event

STOPS = ("stop", "subagent_stop", "task_completed")


def answer(event: Event, started: float, background: bool = False) -> Answer:
    """Never raises. `started` is the hook's start on the monotonic clock."""
    try:
        return _route(event, started, background)
    except Exception as error:
        from donegate.gate import faults

        return faults.answer(event, error)


def _route(event: Event, started: float, background: bool) -> Answer:
    if event.kind in ("before_tool", "after_tool"):
        from donegate.gate import tools

        return tools.before(event) if event.kind == "before_tool" else tools.after(event)
    if event.kind in STOPS:
        from donegate.gate import stop

        if not background:
            return stop.answer(event, started)
        from donegate.gate import slow

        return slow.answer(event, started)
    if event.kind in ("prompt", "session_start"):
        from donegate.gate import briefing

        return briefing.on_prompt(event) if event.kind == "prompt" else briefing.on_start(event)
    if event.kind == "waiting":
        from donegate.gate import alerts

        return Answer(alert=alerts.send(event, event.message or "The agent is waiting for you."))
    if event.kind == "config_change" and event.source != "skills" and event.host.unwired():
        reason = (
            "donegate: these settings would switch the gate off. They count from the next session."
        )
        return Answer(action="block", reason=reason, notice=reason)
    return Answer()
