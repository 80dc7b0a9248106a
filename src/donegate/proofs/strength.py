"""A proof must be able to fail, which can be read from its text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum

from donegate import shell
from donegate.proofs import effects, receipts
from donegate.proofs.lines import DISPLAY_FILTERS
from donegate.proofs.rights import RefusedError


class Power(IntEnum):
    NONE = 0  # says the same whatever the code does
    SHOWS = 1  # prints something real, but exits 0 whatever that is
    TESTS = 2


_IDLE = frozenset(
    "true false : echo printf exit return cd pushd popd pwd sleep export unset set source . date "
    "yes whoami id hostname uname seq wait touch mkdir clear trap".split()
)
_MATCHERS = frozenset("grep egrep fgrep rg ag diff cmp".split())
_READERS = frozenset(
    "ls find fd tree wc stat file sed awk cut sort uniq tr jq yq xxd od hexdump strings du df ps "
    "env printenv which type nl column base64 md5sum sha1sum sha256sum bat lsof ss netstat dig "
    "http https curl sqlite3 psql mysql mariadb duckdb redis-cli mongosh gh".split()
) | frozenset(DISPLAY_FILTERS)
_ONLY_DESCRIBES = frozenset(
    "--version --help --collect-only --co --dry-run --list --listTests --exit-zero".split()
)
_GIT_TESTS = frozenset(
    "--exit-code --quiet --check --error-unmatch --verify --is-ancestor grep check-ignore".split()
)
_INLINE = {"python": "-c", "node": "-e -p --eval --print", "ruby": "-e", "perl": "-e"}
_MUFFLED = re.compile(r"""\bset \+o pipefail\b|\btrap +['"]?exit 0""")
_CAN_RAISE = re.compile(r"\b(assert\w*|raise\w*|throw|die|abort)\b|\bexit(Code)?\b(?!\(0?\))")
_CONSTANT = re.compile(
    r"""(?:\s|;|pass\b|import (?:sys|os(?:\.path)?)\b|(?:sys\.|process\.)?exit\(0?\)"""
    r"""|assert (?:True|1)\b(?: == 1\b)?"""
    r"""|(?:print|console\.log)\((?:'[^']*'|"[^"]*"|[\w.]*\d|True|true)?\)|\d+)*+"""
)


def require(proof: str, expect: Sequence[str]) -> None:
    """Raises RefusedError for a proof that could not count, whatever happened when it ran."""
    script = shell.parse(proof)
    if script.broken:
        raise RefusedError(
            f"the proof is not a valid shell command: {script.limit or 'check its quotes'}"
        )
    for command in script.simple_commands():
        if effects.changes_things(command):
            raise RefusedError(
                f"`{command.text[:80]}` changes things, and a proof is run again at every stop: "
                "claim a command that only reads the result back"
            )
    power = _script_power(script)
    if power == Power.NONE:
        raise RefusedError(
            "that command cannot fail, so it proves nothing: claim a test or a readback"
        )
    if power == Power.SHOWS:
        echoed = " ".join(_echoed(script))
        if all(wanted in echoed for wanted in expect):
            raise RefusedError(
                "that command exits 0 whatever it finds: let it fail (no `|| true`, `curl -f`, an "
                "assert), or add --expect with what the real output must hold"
            )


def _echoed(script: shell.Script) -> list[str]:
    """What the line prints by itself, whatever it found."""
    return [
        word
        for command in script.simple_commands()
        if command.program in ("echo", "printf")
        for word in command.argv[1:]
    ]


def _script_power(script: shell.Script, stops_at_failure: bool = True) -> Power:
    """Read backwards, as only a failure that nothing swallows reaches the exit code."""
    strict = stops_at_failure and not re.search(r"\$\{?\?|PIPESTATUS|set \+e", script.text)
    power, heard = Power.NONE, True
    following: shell.Pipeline | None = None
    for pipeline in reversed(script.pipelines):
        if following and following.operator == "||":
            heard = heard and _fails(following)
        elif following and following.operator == ";":
            # `set -e` does not stop for a failure left of `&&`; see `_in_chain`.
            heard = (strict and not pipeline.negated) or (
                "$?" in following.text and _tests(following)
            )
        elif following and following.operator == "&&" and _in_chain(script, following):
            heard = False
        own = _pipeline_power(pipeline)
        power = max(power, own if heard and not pipeline.background else min(own, Power.SHOWS))
        following = pipeline
    return min(power, Power.SHOWS) if _MUFFLED.search(script.text) else power


def _in_chain(script: shell.Script, pipeline: shell.Pipeline) -> bool:
    """Is another list run after the one that this pipeline belongs to?"""
    return any(each.operator == ";" and each.start > pipeline.start for each in script.pipelines)


def _tests(pipeline: shell.Pipeline) -> bool:
    return pipeline.commands[0].program in ("test", "[", "[[", "exit")


def _fails(pipeline: shell.Pipeline) -> bool:
    return bool(re.search(r"\bexit +(?:[1-9]|\$\?)|\bfalse\b", pipeline.text)) or (
        _pipeline_power(pipeline) == Power.TESTS
    )


def _pipeline_power(pipeline: shell.Pipeline) -> Power:
    first, *filters = pipeline.commands
    source = _power(first)
    if source == Power.NONE:  # a constant stays one, unless a real program is given it
        filters = [each for each in filters if each.program not in _MATCHERS | _READERS]
    return max([source, *map(_power, filters)])


def _power(command: shell.Command) -> Power:
    if inner := command.inner_script():
        return _script_power(inner, stops_at_failure="set -e" in inner.text or "-e" in command.argv)
    if command.kind != "simple":
        power = max(map(_script_power, command.bodies), default=Power.NONE)
        conditional = command.kind in ("if", "while", "function") and not re.search(
            r"\b(exit +[1-9]|false)\b", command.text
        )
        return min(power, Power.SHOWS) if conditional else power
    program, arguments = command.program, command.argv[1:]
    inside = max(map(_script_power, command.substitutions()), default=Power.NONE)
    if not program or program in _IDLE or receipts.verb_of(command) in ("claim", "judge", "why"):
        return min(inside, Power.SHOWS)
    if program in ("test", "[", "[["):
        reads = any(word.expands for word in command.words) or re.search(
            r" -[defrswxL] ", command.text
        )
        return Power.TESTS if reads else Power.NONE
    if (code := _inline_code(command)) is not None:
        return _code_power(code)
    if program == "git":
        return Power.TESTS if _GIT_TESTS.intersection(arguments) else Power.SHOWS
    if program in _READERS and not _asked_to_fail(program, arguments):
        return Power.SHOWS
    return Power.SHOWS if _ONLY_DESCRIBES.intersection(arguments) else Power.TESTS


def _asked_to_fail(program: str, arguments: list[str]) -> bool:
    option = {
        "curl": r"--fail.*|-[a-zA-Z]*f[a-zA-Z]*",
        "jq": r"--exit-status|-[a-z]*e[a-z]*",
        "yq": r"--exit-status|-[a-z]*e[a-z]*",
        "http": "--check-status",
        "https": "--check-status",
        "awk": r"(?s).*\bexit\b.*",
    }.get(program, "-c|--check" if program.endswith("sum") else "")
    return bool(option) and any(re.fullmatch(option, argument) for argument in arguments)


def _inline_code(command: shell.Command) -> str | None:
    options = _INLINE.get(command.program.rstrip("0123456789."))
    if options is None:
        return None
    argv = command.argv
    for at, word in enumerate(argv[1:-1], 1):
        if word in options.split():
            return argv[at + 1]
        if word == "-m" or not word.startswith("-"):
            return None
    documents = [each.target.value for each in command.redirects if each.operator.startswith("<<")]
    return documents[-1] if documents and argv[1:] in ([], ["-"]) else None


def _code_power(code: str) -> Power:
    if _CONSTANT.fullmatch(code):
        return Power.NONE
    only_prints = re.search(r"\b(print|puts|console\.log)\b", code) and not _CAN_RAISE.search(code)
    return Power.SHOWS if only_prints else Power.TESTS
