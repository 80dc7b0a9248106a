"""The commands behind a target of a Makefile or a justfile."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

_VARIABLE = re.compile(r"(?:export |override )?([\w.-]+)\s*([:+?]*)=\s*(.*)")
_RULE = re.compile(r"([^\s:=#][^:#]*?)\s*::?(?!=)\s*([^#;]*)(?:;(.*))?.*")
_REFERENCE = re.compile(r"\$\(([\w.-]+)\)|\$\{([\w.-]+)\}|\{\{\s*([\w-]+)\s*\}\}")


@dataclass
class Recipes:
    variables: dict[str, str] = field(default_factory=lambda: {"MAKE": "make"})
    needs: dict[str, list[str]] = field(default_factory=dict)
    lines: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # file and command
    includes: list[str] = field(default_factory=list)
    exports: list[tuple[str, str]] = field(default_factory=list)
    ignores_errors: bool = False

    def read(self, path: str, text: str) -> None:
        targets: list[str] = []
        for line in re.sub(r"\\\r?\n\s*", " ", text).splitlines():
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            if line[0] in " \t" and targets:
                for target in targets:
                    self.lines[target].append((path, line.strip()))
            elif variable := _VARIABLE.fullmatch(line.strip()):
                name, kind, value = variable.groups()
                earlier = self.variables.get(name, "") if kind == "+" else ""
                self.variables[name] = f"{earlier} {value.partition(' #')[0]}".strip()
                self.exports += [(path, f"export {name}=$({name})")] * line.startswith("export ")
            elif included := re.fullmatch(r"-?(?:include|import) (.*)", line):
                self.includes += self.expand(included[1]).replace("'", "").replace('"', "").split()
            elif rule := _RULE.fullmatch(line):
                targets = self.expand(rule[1]).lstrip("@").split()
                self.ignores_errors |= ".IGNORE" in targets
                for target in targets:
                    self.needs.setdefault(target, []).extend(rule[2].split())
                    self.lines.setdefault(target, []).extend([(path, rule[3])] if rule[3] else [])

    @property
    def default(self) -> str:
        first = next((name for name in self.needs if not name.startswith(".")), "")
        return self.variables.get(".DEFAULT_GOAL", first)

    def expand(self, text: str) -> str:
        for _ in range(5):  # a variable may hold itself
            text = _REFERENCE.sub(
                lambda found: self.variables.get(found[1] or found[2] or found[3], found[0]), text
            )[:10_000]
        return text

    def commands(self, targets: list[str]) -> list[tuple[str, str]]:
        """In no particular order. A failure that is ignored is written as `|| true`."""
        reached = list(dict.fromkeys(targets or [self.default]))
        for target in reached:
            needed = self.expand(" ".join(self.needs.get(target, ()))).split()
            reached += [name for name in dict.fromkeys(needed) if name not in reached]
        found = [(path, self.expand(line)) for path, line in self.exports]
        for path, line in (each for target in reached for each in self.lines.get(target, ())):
            command = self.expand(line).replace("$$", "$").strip()
            bare = command.lstrip("@+- ")
            is_ignored = self.ignores_errors or "-" in command.removesuffix(bare)
            found.append((path, f"{{ {bare}; }} || true" if is_ignored else bare))
        return found
