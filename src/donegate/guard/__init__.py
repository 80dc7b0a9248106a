"""What is decided before a tool call: secrets, the gate's own files, and the user's rules.

Most calls are plainly harmless. They are told apart here, before the rest is loaded.
"""

from __future__ import annotations

import os

from donegate import protected
from donegate.events import Answer, Event, Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.config import Config, Guard

# Commands that start like this write no guarded file, and print none that they do not name...
_ORDINARY = (
    *("ls ", "cat ", "head ", "tail ", "wc ", "echo ", "pwd ", "cd ", "mkdir ", "which ", "true "),
    *("sleep ", "make ", "go ", "gofmt ", "cargo ", "pytest ", "ruff ", "mypy ", "tsc ", "sed -n "),
    *("npm test ", "npm run ", "npm ci ", "npm install ", "pnpm test ", "pnpm run ", "yarn test "),
    *("npx tsc ", "npx vitest ", "npx jest ", "npx eslint ", "mise run ", "gh pr ", "gh run "),
    *("python -m pytest ", "python3 -m pytest ", "uv run pytest ", "uv run ruff ", "grep "),
    *("git status ", "git diff ", "git log ", "git show ", "git branch ", "git add "),
    *("git commit ", "git push ", "git fetch ", "git pull ", "git rev-parse "),
    *("donegate claim ", "donegate judge ", "donegate verify ", "donegate status "),
)
# ...unless they have one of these short options, or a long one that starts so.
_WIDENING = {
    "grep": ("rRd", ("--rec", "--dir", "--der")),
    "git": ("fpuUSGL", ("--force", "--patch", "--unified", "--word-diff", "--cc")),
    "sed": ("i", ("--in",)),
}


def before_tool(event: Event, root: str | None, config: Config) -> Answer:
    tool, guard = event.tool, config.guard
    if tool is None or not (config.rule or guard.enabled or guard.protect_gate):
        return Answer()
    if tool.kind == "shell":
        ordinary = _is_ordinary(tool.command, os.path.join(event.cwd, tool.folder), root, guard)
    elif tool.kind == "read":
        ordinary = not any(protected.is_secret(path, root, guard) for path in tool.paths)
    elif tool.kind == "search":
        ordinary = not tool.shows_content
    else:
        ordinary = tool.kind not in ("edit", "mcp")
    if ordinary and not config.rule:
        return Answer()
    from donegate.guard.decision import decide

    return decide(tool, event, root, config, ordinary)


def refusal(command: str, folder: str, root: str, config: Config) -> str | None:
    """Why the gate may not run `command` as a proof, or None. A proof has nobody to ask."""
    tool = Tool(kind="shell", name="Bash", input={}, command=command)
    cwd = os.path.join(root, folder)
    event = Event(kind="before_tool", name="", client="", session="", cwd=cwd, tool=tool)
    return before_tool(event, root, config).reason or None


def _is_ordinary(line: str, folder: str, root: str | None, guard: Guard) -> bool:
    from donegate import shell

    script = shell.parse(line)
    if script.broken or len(line) > 2000:
        return False
    folders = [folder]
    for command in (command for each in script.pipelines for command in each.commands):
        values = [word.value for word in command.words]
        if (
            command.kind != "simple"
            or command.assignments
            or any(each.writes or "<" in each.operator for each in command.redirects)
            or any(word.expands or word.globs or word.value[:1] == "~" for word in command.words)
            or not " ".join([*values, ""]).startswith(_ORDINARY)
            or " " in values[0]
            or (values[0] == "cd" and (len(values) != 2 or len(folders) > 1))
        ):
            return False
        if values[0] in _WIDENING and shell.has_option(values, *_WIDENING[values[0]]):
            return False
        prints_patch = values[:2] in (["git", "show"], ["git", "diff"])
        for value in values[1:]:
            if prints_patch and os.path.isdir(os.path.join(folders[-1], value)):
                return False
            for name in {value, value.replace("=", ":").replace("@", ":").rpartition(":")[2]}:
                if any(protected.is_secret(os.path.join(at, name), root, guard) for at in folders):
                    return False
        if values[0] == "cd":
            folders.append(os.path.join(folder, values[1]))
    return True
