"""Around each tool call. This is the hot path: it appends a line or two and loads little."""

from __future__ import annotations

import os

from donegate import config, session, state
from donegate.events import Answer
from donegate.tree import location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.events import Event, Tool

COMMAND_KEPT = 2**16  # characters; a longer command cannot serve as a proof
_READING_VERBS = ("get", "list", "read", "search", "find", "fetch", "query", "describe", "view")
_WRITING_VERBS = ("replace", "write", "edit", "create", "update", "delete", "fix", "rename", "save")


def before(event: Event) -> Answer:
    from donegate import guard

    tool = event.tool
    assert tool is not None
    root = location.find_root(event.cwd)
    answer = guard.before_tool(event, root, _guard_settings(event, root))
    if answer.action != "block":
        try:
            writes = _can_write(tool, answer.command)
            if tool.kind == "shell":
                started = {"id": tool.id, "folder": tool.folder or event.cwd, "writes": writes}
                state.append(session.commands_file(event.session), started)
            if writes:
                _track(event, root, ended=False)
        except OSError:
            pass  # the call is not held up for it; the stop reports a state folder that fails
    return answer


def after(event: Event) -> Answer:
    tool = event.tool
    assert tool is not None
    root = location.find_root(event.cwd)
    notes = []
    if tool.kind == "shell" and tool.ran:
        _keep_command(event, tool, root)
    if "donegate" in tool.command:
        from donegate.gate import intake

        notes.append(intake.record(event, root))
    if tool.subagent:
        from donegate.gate import briefing

        notes.append(briefing.on_subagent(event, tool.subagent))
    elif _could_write(event, tool):
        for checkout in _track(event, root, ended=True):
            notes.append(_after_writing(event, checkout))
    return Answer(context="\n".join(filter(None, notes)))


def _guard_settings(event: Event, root: str | None) -> config.Config:
    """A repository that the person has not trusted may tighten the guard, but not loosen it."""
    settings = config.load_or_default(root)
    strict = config.Guard(protect=settings.guard.protect)
    rules = [rule for rule in settings.rule if rule.action != "rewrite"]
    if root is None or (settings.guard == strict and len(rules) == len(settings.rule)):
        return settings
    from donegate.session import trust

    if trust.covers(root, event, os.path.join(root, config.FILE_NAME)):
        return settings
    return settings.replace(guard=strict, rule=rules)


def _can_write(tool: Tool, rewritten: str | None = None) -> bool:
    if tool.kind == "shell":
        from donegate import shell

        return not shell.only_reads(rewritten or tool.command)
    if tool.kind == "mcp":
        name = tool.name.rpartition("__")[2].lower()
        return not name.startswith(_READING_VERBS) or any(verb in name for verb in _WRITING_VERBS)
    return tool.kind == "edit"


def _could_write(event: Event, tool: Tool) -> bool:
    """The hook before the call has usually parsed its command already."""
    file = session.commands_file(event.session)
    recent = (
        state.entries(file, max(state.size(file) - 1000, 0)) if tool.id and tool.command else []
    )
    known = [entry["writes"] for entry in recent if entry["id"] == tool.id and "writes" in entry]
    return bool(known[-1]) if known else _can_write(tool)


def _track(event: Event, root: str | None, ended: bool) -> list[str]:
    """Note the call in each checkout that it can write to, taking the base at the first one."""
    assert event.tool is not None
    edited = event.tool.paths if event.tool.kind == "edit" else ()
    found = [root, *(location.find_root(os.path.dirname(path)) for path in edited)]
    if root and not edited and event.project and root != event.project:
        found.append(_project_around(root, event.project))
    checkouts = [checkout for checkout in dict.fromkeys(found) if checkout]
    journal = session.current(event.session)
    for checkout in checkouts:
        if not os.path.exists(journal.writing_marker(checkout, event.agent)):
            from donegate.gate import opening

            opening.begin(event, journal, checkout, too_late=ended)
        session.note_call(checkout, event, ended=ended)
    return checkouts


def _project_around(root: str, project: str) -> str | None:
    """A shell that stands in a submodule or a nested clone still works on the project."""
    outer = location.find_root(project)
    if outer is None or not root.startswith(outer + os.sep):
        return None
    return None if location.common_folder(root) == location.common_folder(outer) else outer


def _keep_command(event: Event, tool: Tool, root: str | None) -> None:
    if len(tool.command) <= COMMAND_KEPT:
        from donegate.masking import Masker

        masker = Masker(root, config.load_or_default(root).guard, thorough=False)
        ran = {
            "command": masker.mask(tool.command),
            "succeeded": not (tool.failed or tool.unfinished),
        }
        entry = {"id": tool.id, "folder": tool.folder or event.cwd, **ran}
        state.append(session.commands_file(event.session), entry)


def _after_writing(event: Event, root: str) -> str:
    assert event.tool is not None
    settings = config.load_or_default(root)
    note = ""
    if own := [path for path in event.tool.paths if location.find_root(path) == root]:
        from donegate import formatting
        from donegate.session import trust

        if event.tool.kind == "edit" and trust.holds(root, event):
            whole = len(own) == len(event.tool.paths)
            tool = event.tool if whole else event.tool.replace(paths=own, original=None)
            note = formatting.after_edit(event.replace(tool=tool), settings)
    if any(check.early for check in settings.check) and "donegate" not in event.tool.command:
        from donegate.gate import early

        early.start(event, root)
    return note
