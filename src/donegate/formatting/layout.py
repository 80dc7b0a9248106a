"""Formatting an edited file, if it was formatted before the edit."""

from __future__ import annotations

import os

from donegate import process, state
from donegate.formatting import choice, programs
from donegate.formatting.edited import Beside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from donegate.config import FileCommand
    from donegate.formatting.edited import Edit

_BOM = "\ufeff"


def by_project(edit: Edit, candidates: Sequence[tuple[str, str]]) -> str:
    """Use the first formatter that takes the file. A well-formatted edit costs one run of it."""
    for name, project in candidates:
        program = process.which(name, edit.search_path())
        how = program and programs.call(name, edit, project)
        if not program or not how:
            return ""
        formatter = programs.Formatter(program, how, edit)
        output = formatter.formatted(edit.text)
        if output is None:
            continue
        if (
            _bare(output) == _bare(edit.text)
            or _drops_words(edit.text, output)
            or _is_excluded(edit, name)
            or not _was_formatted(edit, formatter.formatted)
            or edit.read() != edit.text  # something else has written it meanwhile
        ):
            return ""
        if formatter.writes_itself:
            formatter.rewrite()
            output = edit.read()
        return _settle(edit, output, name)
    return ""


def by_commands(edit: Edit, entries: Sequence[FileCommand]) -> str:
    """Run the `[[format]]` entries in order. They rewrite files, so old text goes in a copy."""

    def failure(path: str) -> str:
        for entry in entries:
            done = edit.run(entry, path)
            if done.code != 0:
                how = "timed out" if done.code is None else f"exited {done.code}"
                return f"`{entry.run}` {how}.\n{edit.masked(done.output).strip()[:500]}".strip()
        return ""

    def formatted(text: str) -> str | None:
        with Beside(edit, text) as copy:
            failed = failure(copy)
            output = state.read(os.path.join(edit.root, copy)).decode(errors="replace")
        return None if failed else output

    if not _was_formatted(edit, formatted):
        return ""
    if failed := failure(edit.path):
        if edit.read() != edit.text:
            edit.write(edit.text)
        return f"donegate did not format {edit.path}: {failed}"
    return _settle(edit, edit.read(), " and ".join(f"`{entry.run}`" for entry in entries))


def _was_formatted(edit: Edit, formatted: Callable[[str], str | None]) -> bool:
    """A new file counts as formatted. Text that did not parse says nothing, so HEAD is asked."""
    earlier = edit.before()
    output = formatted(earlier) if earlier.strip() else earlier
    if output is None and edit.original is not None:
        earlier = edit.committed()
        output = formatted(earlier) if earlier.strip() else earlier
    return output is not None and _bare(output) == _bare(earlier)


def _settle(edit: Edit, output: str, formatter: str) -> str:
    """Save the output. A file that existed keeps its line endings and byte order mark."""
    if edit.original != "":
        output = _bare(output)
        if edit.text.partition("\n")[0].endswith("\r"):
            output = output.replace("\n", "\r\n")
        if edit.text.startswith(_BOM):
            output = _BOM + output
    if output != edit.read():
        edit.write(output)
    if output == edit.text:
        return ""
    return (
        f"donegate formatted {edit.path} with {formatter}, so it differs from what you wrote. "
        "Read it again before you edit it."
    )


def _bare(text: str) -> str:
    return text.removeprefix(_BOM).replace("\r\n", "\n")


def _drops_words(text: str, output: str) -> bool:
    """Layout loses no word. A plugin that organises imports would drop the one just added."""

    def words(source: str) -> set[str]:
        return set("".join(c if c.isalpha() else " " for c in source.lower()).split())

    return bool(words(text) - words(output) - {"u", "e"})  # as in u"text" and 1e0


def _is_excluded(edit: Edit, formatter: str) -> bool:
    from donegate.tree import git

    if os.path.exists(os.path.join(edit.root, choice.PRE_COMMIT)):
        from donegate.formatting import precommit

        if precommit.excludes(edit.root, edit.path, formatter):
            return True
    ignored = git.run(edit.root, "check-ignore", "--no-index", "--", f"./{edit.path}", ok=(0, 1))
    return bool(ignored)
