"""Words as the shell would expand them, as far as that can be known without running anything."""

from __future__ import annotations

import os

from donegate.guard.call import SECRET, Stream
from donegate.guard.policy import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.guard.flow import Shell
    from donegate.shell import Part, Word

MAX_WORDS = 2_000  # that one word may turn into
_BREAK = "\ue002"  # where an unquoted value splits
_LITERAL = {ord(wild): 0xE010 + number for number, wild in enumerate("*?[{,}")}
_PLAIN = {hidden: wild for wild, hidden in _LITERAL.items()}


def expand(word: Word, shell: Shell, wildcards: bool = True) -> list[str]:
    text = ""
    for part in word.parts:
        value = part.text if part.kind == "text" else _value(part, shell)
        if part.quoted:
            value = value.translate(_LITERAL)
        elif part.kind != "text" and wildcards:
            value = _BREAK.join(value.split())
        text += value
    if text.startswith("~") and word.text.startswith("~"):
        text = os.path.expanduser(text)
    if not wildcards:
        return [text.translate(_PLAIN).replace(_BREAK, " ")]
    fields = [each for field in text.split(_BREAK)[:MAX_WORDS] for each in braces(field)]
    return [
        name for field in fields for name in matching(field, shell) or [field.translate(_PLAIN)]
    ]


def _value(part: Part, shell: Shell) -> str:
    streams = [shell.subshell().run(script, Stream()) for script in part.scripts]
    if part.kind == "file" and streams:
        name = f"/dev/fd/{len(shell.files) + 10}"
        shell.files[name] = streams[0]
        return name
    for stream in streams:
        if stream.secret:
            shell.last_secret[0] = stream.secret
            return SECRET
    if part.kind == "output" and streams:
        return "\n".join(streams[0].lines()) or UNKNOWN
    return _variable(part.text, shell) if part.kind == "variable" else UNKNOWN


def _variable(source: str, shell: Shell) -> str:
    inner = source[2:-1] if source.startswith("${") else source[1:]
    if inner.startswith("!") and shell.loaded:
        return SECRET
    length = next((at for at, c in enumerate(inner) if not (c.isalnum() or c == "_")), len(inner))
    name, rest = inner[: length or 1], inner[length or 1 :]
    value = shell.variable(name)
    if name in "@*" or rest in ("[@]", "[*]"):
        return _BREAK.join((value or UNKNOWN).split("\n"))
    if rest.startswith((":-", "-", ":=", "=")):
        default = rest.removeprefix(":")[1:].strip("\"'")
        if default.startswith("$"):
            first, slash, tail = default.partition("/")
            default = shell.variable(first.strip("${}")) or UNKNOWN
            default += slash + tail
        return value or os.path.expanduser(default)
    if value is None or rest.startswith((":+", "+")):
        return UNKNOWN
    if SECRET in value:
        return UNKNOWN if rest == "%%=*" else SECRET
    if rest.startswith("%") and "*" not in rest:
        return value.removesuffix(rest.lstrip("%"))
    return UNKNOWN if rest and not rest.startswith((":?", "?")) else value


def braces(text: str) -> list[str]:
    """`a{b,c}` gives `ab` and `ac`."""
    done: list[str] = []
    pending = [text]
    while pending and len(done) + len(pending) < MAX_WORDS:
        current = pending.pop()
        close = current.find("}", current.find(",") + 1) if "," in current else -1
        start = current.rfind("{", 0, max(close, 0))
        if start < 0 or len(current) > 4096 or "," not in current[start:close]:
            done.append(current)
        else:
            choices = current[start + 1 : close].split(",")
            pending += (current[:start] + each + current[close + 1 :] for each in reversed(choices))
    return done + pending


def matching(pattern: str, shell: Shell) -> list[str]:
    """The files that a wildcard stands for. `**` goes to any depth, as in zsh."""
    if not _is_wild(pattern) or len(pattern) > 4096:
        return []
    from donegate.globs import name_matches

    found = ["/" if pattern.startswith("/") else ""]
    for segment in filter(None, pattern.split("/")):
        shell.policy.spend()
        if segment == "**":
            from donegate.guard import sweep

            below = [
                os.path.join(each, *name.split("/")[:depth])
                for each in found
                for name in sweep.secrets_in(os.path.join(shell.folder, each), shell.policy)
                for depth in range(1, name.count("/") + 2)
            ]
            found = list(dict.fromkeys(found + below))
        elif _is_wild(segment):
            found = [
                os.path.join(each, name)
                for each in found[:MAX_WORDS]
                for name in _names(os.path.join(shell.folder, each))
                if (segment[0] == "." or name[0] != ".") and name_matches(segment, name)
            ]
        else:
            found = [os.path.join(each, segment.translate(_PLAIN)) for each in found]
    if len(found) > MAX_WORDS:
        found = found[:MAX_WORDS] + list(filter(shell.policy.has_secret_name, found[MAX_WORDS:]))
    found = [each for each in found if each and os.path.lexists(os.path.join(shell.folder, each))]
    if not shell.policy.aims_at_secrets(pattern):
        shell.swept.update(found)
    return found


def _is_wild(text: str) -> bool:
    return "*" in text or "?" in text or "]" in text.partition("[")[2]


def _names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []
