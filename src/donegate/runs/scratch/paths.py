"""Turns mentions of the user's folders into mentions of their stand-ins."""

from __future__ import annotations

import os
import re


class Moves:
    def __init__(self, root: str, scratch: str) -> None:
        self.root, self.scratch = root, scratch
        self._moves: dict[str, str] = {}
        self.add(root, scratch)
        if os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or "/") == root:
            self.add(os.environ["CLAUDE_PROJECT_DIR"], scratch)  # reached through a link

    def add(self, real: str, stand_in: str) -> None:
        real = real.rstrip(os.sep)
        for quote in (
            str,
            lambda path: path.replace(" ", "\\ "),
            lambda path: path.replace(" ", "%20"),
        ):
            self._moves[quote(real)] = quote(stand_in)
        home = os.path.expanduser("~")
        if real.startswith(home + os.sep):
            for spelling in ("~", "$HOME", "${HOME}", "$(HOME)"):
                self._moves[spelling + real.removeprefix(home)] = stand_in
        longest_first = sorted(self._moves, key=len, reverse=True)
        # Neither `./app` nor `/apple` mentions a checkout at `/app`.
        either = "|".join(map(re.escape, longest_first))
        self._mention = re.compile(rf"(?:(?<![\w./~}}-])|(?<=file://))(?:{either})(?![\w.-])")

    @property
    def spellings(self) -> list[str]:
        return list(self._moves)

    def apply(self, text: str) -> str:
        return self._mention.sub(lambda found: self._moves[found[0]], text)

    def mentions(self, text: str) -> list[str]:
        """Each mentioned path, as far as the next blank or quote."""
        rest = re.compile(r"""[^\s'"():,]*""")
        return [
            found[0] + (tail[0] if (tail := rest.match(text, found.end())) else "")
            for found in self._mention.finditer(text)
        ]

    def copy_link(self, link: str, copy: str) -> None:
        """A link into the user's checkout becomes a link into the scratch one."""
        target = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))
        os.symlink(self.apply(target), copy)
