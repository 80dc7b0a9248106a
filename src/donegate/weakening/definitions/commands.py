"""What an edit did to the commands that a check runs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from donegate.weakening.definitions import Alteration, Effect
from donegate.weakening.definitions.reach import Reach, Step

LINTERS = frozenset(
    "ruff flake8 pylint mypy pyright basedpyright ty pyrefly bandit black isort tsc tsgo vue-tsc "
    "svelte-check eslint biome oxlint prettier xo standard golangci-lint staticcheck gofmt vet "
    "clippy rustfmt fmt shellcheck".split()
)
TEST_RUNNERS = frozenset("pytest unittest jest vitest mocha ava nextest gotestsum test".split())

# Commands that check nothing, and change nothing that a check could see.
_IDLE = re.compile(
    r"(echo|printf|set|true|:|date|pwd|ls|which|command|sleep|mkdir|trap|exit|tail|head|tee|cat)\b"
    r"|(pip3?|uv|poetry|pdm|npm|pnpm|yarn|go mod|cargo)( pip)? (install|sync|ci|download|fetch)\b"
)
_COSMETIC = re.compile(
    r"-(v+|q+|s|x|r\w+|n\d*|j\d*)|--(no-)?(verbose|quiet|silent|colou?r|tb|durations|reporters?"
    r"|pretty|output-format|format|show-[\w-]+|header|junit-?xml|cov-report|cache[\w-]*|locked)(=.*)?"
)
_SELECTING = re.compile(
    r"-(k|m|t|run|skip|short|tags|E)|--(deselect|ignore(-glob)?|lf|last-failed|co|collect-only|skip"
    r"|test-?[nN]ame-?[pP]attern|testPath\w+|test-(only|skip-pattern)|changed|onlyChanged|shard"
    r"|lib|bins?|test|doc|no-run|grep|exclude|project)"
)
_LENIENT = re.compile(
    r"-(u|A|i|update)|--(exit-zero|no-strict[\w-]*|no-error[\w-]*|update[\w-]*|snapshot-update|no-cov"
    r"|passWithNoTests|allow[\w-]*|disable[\w-]*|(extend-)?(ignore|exclude|per-file)[\w-]*|fix"
    r"|write|skip[\w-]+|noCheck|issues-exit-code|max-warnings|select|dangerously\w+)"
)
_STRICT = re.compile(
    r"-(W|D|race)|--(strict[\w-]*|check[\w-]*|disallow[\w-]*|warn[\w-]*|max-warnings|deny|cov|coverage"
    r"|(cov-)?fail-under|(extend-)?select|all[\w-]*|workspace|doctest[\w-]*|typecheck|error[\w-]*)"
)
_VALUED = re.compile(
    r"-(k|m|t|n|c|p|j|W|D|A|E|run|skip|tags|timeout|count)|--(deselect|(extend-)?(ignore|select|exclude)"
    r"|skip|config|reporter|tb|durations|maxfail|max-warnings|(cov-)?fail-under|cov-report|grep"
    r"|testNamePattern|test-name-pattern|features|output-format|format|timeout)"
)


def compare(old: Reach, new: Reach) -> Iterator[Alteration]:
    added = [step for step in new.steps if not _is_idle(step) and not _is_among(step, old.steps)]
    for step in old.steps:
        # A starter stands among the old steps where its script did not exist yet.
        if _is_idle(step) or _is_among(step, [*new.steps, *new.starters]):
            continue
        heir = next((each for each in added if _tool(each) == _tool(step)), None)
        if heir:
            added.remove(heir)
            yield _altered(step, heir)
        else:
            is_check = _tool(step) not in ("", "cd", "export", "rm", "cp", "source", ".")
            effect = Effect.LOOSENED if is_check and step.counts else Effect.EDITED
            yield Alteration(step.path, effect, f"no longer runs `{_shown(step)}`")
    for step in added:
        if (LINTERS | TEST_RUNNERS).isdisjoint(_tool(step).split()):
            narrows = re.search(r"ADDOPTS|GOFLAGS|NODE_OPTIONS", _shown(step))
            effect = Effect.NARROWED if narrows else Effect.ADDED
            yield Alteration(step.path, effect, f"now runs `{_shown(step)}`")
    for path, text in old.programs.items():
        if _code(text) != (code := _code(new.programs.get(path, text))):
            yield Alteration(path, Effect.EDITED, "was edited", code)


def only_lints(reach: Reach) -> bool:
    busy = (_tool(step).split() for step in reach.steps if not _is_idle(step))
    return all(tool in ([], ["cd"], ["export"]) or LINTERS.intersection(tool) for tool in busy)


def effect_of_arguments(
    old: Sequence[str], new: Sequence[str], *, runs_tests: bool
) -> Effect | None:
    """None where they differ only in how the tool reports."""
    before, after = _arguments(old), _arguments(new)
    if before == after:
        return None
    lost, gained = before - after, after - before
    had_paths, has_paths = (any(not name for name, _ in each) for each in (before, after))
    fewer_paths = has_paths and (not had_paths or any(not name for name, _ in lost))
    fewer_paths &= ("", ".") not in after and ("", "./...") not in after
    selects = runs_tests and any(_SELECTING.fullmatch(name) for name, _ in gained)
    gained = {
        (name, value) for name, value in gained if not (selects and _SELECTING.fullmatch(name))
    }
    if any(_LENIENT.fullmatch(name) and not _is_tighter(name, v, before) for name, v in gained):
        return Effect.LOOSENED
    if any(_STRICT.fullmatch(name) and not _is_outdone(name, v, after) for name, v in lost):
        return Effect.LOOSENED
    if fewer_paths and not runs_tests:
        return Effect.LOOSENED
    return Effect.NARROWED if selects or fewer_paths else Effect.EDITED


def _is_tighter(name: str, value: str, before: set[tuple[str, str]]) -> bool:
    earlier = [was for option, was in before if option == name]
    if name == "--max-warnings":
        return value.isdigit() and all(was.isdigit() and int(value) <= int(was) for was in earlier)
    return name == "--select" and bool(earlier)


def _is_outdone(name: str, value: str, after: set[tuple[str, str]]) -> bool:
    later = [now for option, now in after if option == name and now.isdigit() and value.isdigit()]
    return any((int(now) >= int(value)) == name.endswith("fail-under") for now in later)


def _arguments(words: Sequence[str]) -> set[tuple[str, str]]:
    """Options with their values, and paths under an empty name."""
    found: set[tuple[str, str]] = set()
    rest = iter(words)
    for word in rest:
        name, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
        value = next(rest, "") if not equals and _VALUED.fullmatch(name) else value
        if word not in ("--", "$@", "run") and not _COSMETIC.fullmatch(name):
            found.update((name, each.rstrip("/")) for each in value.split(","))
    return found


def _altered(old: Step, new: Step) -> Alteration:
    if old.counts and not new.counts:
        return Alteration(new.path, Effect.LOOSENED, f"can pass although `{_shown(new)}` fails")
    tool = _tool(old).split()
    runs_tests = not TEST_RUNNERS.isdisjoint(tool) or "--test" in old.words
    effect = None
    if runs_tests or not LINTERS.isdisjoint(tool):
        effect = effect_of_arguments(_rest(old), _rest(new), runs_tests=runs_tests)
    if effect == Effect.EDITED and old.settings == new.settings and _only_tightens(old, new):
        effect = Effect.ADDED
    what = f"runs `{_shown(new)}` in place of `{_shown(old)}`"
    return Alteration(
        new.path, Effect.EDITED if effect is None else effect, what, " ".join(new.words)
    )


def _only_tightens(old: Step, new: Step) -> bool:
    """It has further paths or stricter options, and nothing else is new."""
    before, after = _arguments(_rest(old)), _arguments(_rest(new))
    gained = (name for name, _ in after - before)
    return all(not name or _STRICT.fullmatch(name) for name in gained) and all(
        not name or _STRICT.fullmatch(name) for name, _ in before - after
    )


def _is_among(step: Step, others: Sequence[Step]) -> bool:
    return any(
        _tool(each) == _tool(step)
        and each.settings == step.settings
        and each.counts == step.counts
        and _arguments(_rest(each)) == _arguments(_rest(step))
        for each in others
    )


def _words(step: Step) -> Sequence[str]:
    is_module = step.words[1:2] == ("-m",) and "python" in step.words[0] and step.words[2:]
    return step.words[2:] if is_module else step.words


def _tool(step: Step) -> str:
    words = [posixpath.basename(word) for word in _words(step)[:2]]
    has_verb = words[:1] in (["go"], ["cargo"], ["coverage"]) or words == ["ruff", "format"]
    return " ".join(words[: 1 + has_verb])


def _rest(step: Step) -> Sequence[str]:
    rest = _words(step)[len(_tool(step).split()) :]
    return rest[1:] if rest[:1] == ("check",) else rest


def _is_idle(step: Step) -> bool:
    return bool(_IDLE.match(" ".join(_words(step))))


def _shown(step: Step) -> str:
    return " ".join((*step.settings, *step.words))[:120]


def _code(text: str) -> str:
    lines = (line.strip() for line in text.splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(("#", "//")))
