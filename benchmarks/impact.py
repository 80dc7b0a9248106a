"""Measures `donegate impact` on other people's repositories, which it clones and never changes.

    python benchmarks/impact.py plants REPO...    rename something, with and without a leftover
    python benchmarks/impact.py commits REPO...   count the flags on their recent commits
    python benchmarks/impact.py speed REPO...     time the command on all of them as one tree

The planter works by regular expressions alone and shares no code with what it measures.
"""

import argparse
import math
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from donegate import impact
from donegate.impact import listing
from donegate.tree import content, snapshot

SOURCE = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".rs")
# People leave these as they are, so the planter does too.
LEFT_ALONE = re.compile(
    r"(?i)\.(md|mdx|rst|txt|po|lock|svg|snap|map|csv|man|1|1\.in)$|change(log|s)|lock\.(json|yaml)|\.min\.|migrat"
    r"|(^|/)(dist|vendor|locales?|translations|fixtures|testdata|highlighted|data|lang|intl)/"
)
COMMENT = re.compile(r"\s*(#(?![\[!])|//|/\*|\* |-- |<!--|\{#)")
TOP_LEVEL = (
    r"^(?:export (?:default )?|pub(?:\(\w+\))? )?(?:async )?"
    r"(?:def|class|function|const|func|fn|struct|enum|type|interface|trait) (\w{3,})"
    r"|^([A-Z_]{4,}) = "
)
FUNCTION = "(?:def|function|func|fn)"
MEMBER = (
    r"^[ \t]+(?:pub )?(?:async )?(?:def|fn) ([a-z]\w{3,})\(|^func \([^)]*\) (\w{4,})\("
    r"|^\t([A-Z]\w{3,}) +[\w*\[]|^    pub (\w{4,}):|^    (\w{4,}) = models\."
    r"|^  (?:async )?(?!constructor|switch|while|function)(\w{4,})\(.*\{$"
)
# A kind of literal, how source declares one, and how a user writes it.
LITERALS = {
    "env": (r"""(?i:env)\w*(?:\.get|::var)?[\[(.]["']?([A-Z]+_[A-Z_]+)\b""", r"\b{}\b"),
    "flag": (
        r"""(?:add_argument|[oO]ption)\(\s*(?:["']-\w["'],\s*)?["'](?:-\w, )?(--[a-z-]+)"""
        r"""|(?:long ?[=(] ?|[fF]lags?(?:\(\))?\.\w+\((?:&\w+, )?)"([a-z]+-[a-z-]+)["]""",
        r"(?:(?<=--)|(?=--)){}(?![\w-])",
    ),
    "route": (
        r"""(?:route|[gG]et|[pP]ost|GET|POST|HandleFunc)\("""
        r"""["'](?:[A-Z]+ )?(/[a-z][\w/-]{3,}[a-z])["']""",
        r"""["'`}}]{}["'`?]""",
    ),
    "column": (r"^\s+([a-z]+_[a-z_]+) +(?i:text|int|bigint|varchar|bool|timestamp)", r"\b{}\b"),
    "key": (r"""(?:\[|get\(|[Ss]et\(|:|^\s*)["']([a-z]+[_A-Z]\w+)["'][\]),:`]""", r"\b{}\b"),
}


def git(folder, *args):
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost")
    return subprocess.check_output(["git", "-C", folder, *identity, *args], text=True)


def code_lines(text):
    return "\n".join(line for line in text.split("\n") if not COMMENT.match(line))


@dataclass
class Plant:
    kind: str
    name: str
    home: str
    pattern: str  # what is replaced
    users: list[str]  # the files in which it is, the home aside
    left: str


class Planter:
    def __init__(self, root, seed):
        self.root, self.random = root, random.Random(seed)
        self.texts = {}
        for path in git(root, "ls-files", "-z").split("\0")[:-1]:
            file = root / path
            if file.is_symlink() or not file.is_file() or file.stat().st_size > 200_000:
                continue
            if not LEFT_ALONE.search(path) and b"\0" not in (data := file.read_bytes()):
                self.texts[path] = data.decode(errors="surrogateescape")
        self.code = {path: code_lines(text) for path, text in self.texts.items()}

    def declared(self, pattern, once=True):
        homes = defaultdict(set)
        for path, code in self.code.items():
            if path.endswith((*SOURCE, ".sql")):
                for found in re.finditer(pattern, code, re.MULTILINE):
                    homes[next(filter(None, found.groups()))].add(path)
        pairs = [
            (name, min(paths, key=lambda path: ("test" in path, path)))
            for name, paths in sorted(homes.items())
            if len(paths) == 1 or not once
        ]
        self.random.shuffle(pairs)
        return [(name, home) for name, home in pairs if "test" not in home]

    def holding(self, name, pattern, home):
        found = re.compile(pattern, re.MULTILINE).search
        return [p for p, code in self.code.items() if p != home and name in code and found(code)]

    def exports(self):
        """Renamed only where it is imported, so that unrelated things keep the name."""
        for name, home in self.declared(TOP_LEVEL):
            path = Path(home)
            is_folder = path.suffix == ".go" or path.stem in ("__init__", "index", "mod")
            # The module itself, or a package that passes the name on.
            modules = [*path.parent.parts, *([] if is_folder else [path.stem])] or ["_"]
            modules = [re.escape(part) for part in modules[-1 if path.suffix == ".go" else 0 :]]
            imported = (
                rf"^\s*from \S+ import (\([^)]*|.*)\b{name}\b|^\s*(pub\S* )?use [^;]*\b{name}\b"
                rf"|\{{[^{{}}]*\b{name}\b[^{{}}]*\}} (from |= require\()['\"]"
                rf"|\b({'|'.join(modules)})(\.|::){name}\b|^use \S+::\*;[\s\S]*[^.]\b{name}\b"
            )
            users = [p for p in self.holding(name, imported, home) if p.endswith(SOURCE)]
            if path.suffix == ".go":
                beside = self.holding(name, rf"(?<![\w.\"]){name}[({{,)]", home)
                users += [p for p in beside if Path(p).parent == path.parent and p not in users]
            in_templates = self.holding(name, rf"\{{[{{%].*\b{name}\b", home)
            if (
                users
                and not in_templates
                and "default" not in re.search(rf".*\b{name}\b", self.code[home])[0]
            ):
                qualified = "|".join(rf"(?<=\b{module}\.)" for module in modules)
                pattern = rf"(?:(?<![\w./-])|(?<=\.\.\.)|{qualified}){name}(?![\w/-])"
                yield Plant("name", name, home, pattern, users, self.random.choice(users))

    def members(self, outside):
        for name, home in self.declared(MEMBER):
            use = rf"(?<!\$)\{{[{{%][^}}]*\.{name}\b" if outside else rf"[\w)]\.{name}\b"
            kind = "template" if outside else "member"
            for plant in self.everywhere(kind, name, home, use, outside):
                if re.search(rf"\b{name}\(", self.code[home]):  # a method: other words stay
                    declared = r"(?<=def )|(?<=fn )|(?<=\) )|(?<=^  )|(?<=async )|(?<=^\t)"
                    plant.pattern = rf"(?<=[.:]){name}\b|(?:{declared}){name}(?=[(<])"
                yield plant

    def signatures(self):
        """A function gains a first parameter, and one caller does not pass it."""
        for plant in self.exports():
            call = rf"{plant.pattern}\("
            callers = [path for path in plant.users if re.search(call, self.code[path])]
            if callers and re.search(rf"\b{FUNCTION} {plant.name}\(", self.code[plant.home]):
                left = self.random.choice(callers)
                yield Plant("signature", plant.name, plant.home, call, callers, left)

    def literals(self, kind, outside):
        declaration, use = LITERALS[kind]
        for name, home in self.declared(declaration, once=kind in ("flag", "route")):
            written = use.format(re.escape(name))
            if kind == "key" and not outside:
                written = rf"""["']{name}["']"""
            yield from self.everywhere(kind, name, home, written, outside)

    def everywhere(self, kind, name, home, use, outside):
        true_users = [p for p in self.holding(name, use, home) if p.endswith(SOURCE) != outside]
        if true_users:
            start = r"(?<!\w)" if name[0].isalpha() else ""
            pattern = rf"{start}{re.escape(name)}(?![\w-])"
            users = self.holding(name, pattern, home)
            yield Plant(kind, name, home, pattern, users, self.random.choice(true_users))

    def plants(self, count):
        """A third outside source code, where the repository has that many."""
        outside = [self.members(True), *(self.literals(kind, True) for kind in LITERALS)]
        inside = [self.exports(), self.members(False), self.exports(), self.signatures()]
        inside.append(in_turn([self.literals(kind, False) for kind in LITERALS]))
        chosen = {}
        for source, total in ((outside, count * 2 // 5), (inside, count)):
            for plant in in_turn(source):
                if len(chosen) >= total:
                    break
                if len(plant.users) <= 40:
                    chosen.setdefault(plant.name, plant)
        return list(chosen.values())

    def apply(self, plant, complete):
        word = self.random.choice(("next", "main", "plain", "local", "shared"))
        name = plant.name
        if plant.kind == "signature":
            new = f"{name}({word}_id, "
        elif name.isupper():
            new = f"{name}_{word.upper()}"
        elif name[0] in "-/":
            new = f"{name}-{word}"
        else:
            new = f"{name}_{word}" if name.islower() else name + word.title()
        for path in (plant.home, *plant.users):
            if complete or path != plant.left:
                lines = self.texts[path].split("\n")
                lines = [s if COMMENT.match(s) else re.sub(plant.pattern, new, s) for s in lines]
                text = "\n".join(lines)
                typed = {".go": " int", ".rs": ": u32", ".ts": ": number"}.get(
                    Path(path).suffix, ""
                )
                text = re.sub(rf"(\b{FUNCTION} {re.escape(name)}\({word}_id)", rf"\1{typed}", text)
                (self.root / path).write_bytes(text.encode(errors="surrogateescape"))


def in_turn(sources):
    while sources:
        for source in list(sources):
            if (item := next(source, None)) is None:
                sources.remove(source)
            else:
                yield item


def working_diff(root, behind=0):
    base = snapshot.of_commit(str(root), f"HEAD~{behind}")
    return content.Diff(str(root), base, snapshot.take(str(root)))


def plants(clones, args):
    tally = defaultdict(Counter)
    for root in clones:
        planter = Planter(root, args.seed)
        for plant in planter.plants(args.count or 15):
            planter.apply(plant, complete=False)
            diff = working_diff(root, args.behind)
            first = [row["path"] for row in listing.rows(diff, 5)[0]]
            flagged = any(plant.left in flag.message for flag in impact.find_flags(diff, math.inf))
            git(root, "checkout", "-q", ".")
            planter.apply(plant, complete=True)
            alarms = impact.find_flags(working_diff(root), math.inf)
            git(root, "checkout", "-q", ".")
            result = {
                "plants": 1,
                "in first five": plant.left in first,
                "first": first[:1] == [plant.left],
                "flagged": flagged,
                "flagged when complete": bool(alarms),
            }
            where = "in source" if plant.left.endswith(SOURCE) else "outside source"
            for group in ("all", where, f"kind {plant.kind}", f"from {Path(plant.home).suffix}"):
                tally[group].update(result)
            if args.verbose and (alarms or not flagged or plant.left not in first):
                rank = first.index(plant.left) + 1 if plant.left in first else "MISSED"
                print(root.name, plant.kind, plant.name, plant.home, plant.left, rank, flagged)
                for flag in alarms:
                    print("   ALARM", flag.message)
    for group, counts in sorted(tally.items()):
        print(f"{group:16}", ", ".join(f"{int(count)} {what}" for what, count in counts.items()))


def commits(clones, args):
    total = flagged = 0
    for root in clones:
        code = [f"*{ending}" for ending in SOURCE]
        recent = (f"--max-count={args.count or 50}", f"--skip={args.skip}")
        for commit in git(root, "rev-list", "--first-parent", *recent, "HEAD", "--", *code).split():
            if not git(root, "log", "-1", "--format=%P", commit).strip():
                continue
            git(root, "checkout", "-qf", commit)
            sides = (snapshot.of_commit(str(root), rev) for rev in (f"{commit}^", commit))
            started = time.process_time()
            flags = impact.find_flags(content.Diff(str(root), *sides), math.inf)
            total, flagged = total + 1, flagged + bool(flags)
            if args.verbose and (seconds := time.process_time() - started) > 1:
                print(root.name, commit[:8], f"took {seconds:.1f} s")
            for flag in flags[:4] if args.verbose else ():
                print(root.name, commit[:8], flag.message)
    print(f"{flagged} of {total} commits raise a flag")


def speed(clones, args):
    root = clones[0].parent
    for clone in clones:
        (clone / ".git").rename(root.parent / f"{clone.name}.git")
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "all")
    planter, seconds, busy = Planter(root, args.seed), [], []
    for plant in planter.plants(args.count or 20):
        planter.apply(plant, complete=False)
        started, used = time.perf_counter(), sum(os.times()[2:4])
        command = [sys.executable, "-m", "donegate", "impact", "--base", "HEAD", "--json"]
        subprocess.run(command, cwd=root, check=True, capture_output=True)
        seconds.append(time.perf_counter() - started)
        busy.append(sum(os.times()[2:4]) - used)
        git(root, "checkout", "-q", ".")
    print(
        f"{len(git(root, 'ls-files').splitlines())} files, {len(seconds)} runs: first "
        f"{seconds[0]:.2f} s, median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s"
        f"; processor time: median {statistics.median(busy):.2f} s, most {max(busy):.2f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("measure", choices=["plants", "commits", "speed"])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--count", type=int, help="plants or commits for each repository")
    parser.add_argument("--skip", type=int, default=0, help="leave out the newest commits")
    parser.add_argument("--behind", type=int, default=0, help="real commits in a plant's diff")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print each miss and each flag")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        os.environ["DONEGATE_HOME"] = str(folder / "state")
        clones = [folder / "clones" / source.resolve().name for source in args.repositories]
        for source, clone in zip(args.repositories, clones, strict=True):
            git(folder, "clone", "-q", "--shared", source.resolve(), clone)
        {"plants": plants, "commits": commits, "speed": speed}[args.measure](clones, args)


if __name__ == "__main__":
    main()
