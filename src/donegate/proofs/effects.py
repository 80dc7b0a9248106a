"""Commands that plainly change things. A proof is run again at every stop, so it may not."""

from __future__ import annotations

import re

from donegate import shell

_DATABASES = frozenset("sqlite3 psql mysql mariadb duckdb".split())
_DESTROYS = frozenset(
    "rm rmdir mv dd shred truncate kill pkill killall chmod chown mkfs reboot shutdown scp".split()
)
_CHANGING_VERBS = {
    "git": frozenset(
        "push commit reset checkout switch restore stash merge rebase pull clean add rm mv "
        "cherry-pick revert am".split()
    ),
    **dict.fromkeys(
        ("npm", "pnpm", "yarn", "cargo", "uv", "poetry", "gem"),
        frozenset("publish unpublish".split()),
    ),
    **dict.fromkeys(("docker", "podman"), frozenset("push rm rmi prune kill stop down".split())),
    **dict.fromkeys(
        ("kubectl", "helm"),
        frozenset("apply create delete patch scale install upgrade uninstall".split()),
    ),
    **dict.fromkeys(("terraform", "tofu", "pulumi"), frozenset("apply destroy up".split())),
    **dict.fromkeys(
        ("vercel", "netlify", "fly", "flyctl", "gcloud", "make"), frozenset("deploy".split())
    ),
    "gh": frozenset("create merge close delete edit comment review upload".split()),
    "aws": frozenset("rm rb sync".split()),
    "twine": frozenset("upload".split()),
    "redis-cli": frozenset("set del flushall flushdb SET DEL FLUSHALL FLUSHDB".split()),
}
_WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE")
_SENDS = re.compile(r"--(data|form|json|upload-file|post-|raw-field|field|input)|-[fsSLkivg]*[dFT]")
_WRITING_SQL = re.compile(
    r"(?:^|;)\s*(?:--?[\w-]+=?)?\s*(insert\s+(?:or\s+\w+\s+)?into|update\s+\S+\s+set"
    r"|delete\s+from|replace\s+into|(?:drop|create|alter|truncate)\s+\w)",
    re.IGNORECASE,
)


def changes_things(command: shell.Command) -> bool:
    program, arguments = command.program, command.argv[1:]
    if program in _DESTROYS:
        return not (program == "kill" and "-0" in arguments)
    if program in ("sed", "perl") and any(
        re.match(r"-[a-zE]{0,2}i|--in-place", a) for a in arguments
    ):
        return True
    if program == "find":
        return "-delete" in arguments or not _DESTROYS.isdisjoint(arguments)
    if program in _DATABASES:
        given = [*arguments, *(each.target.value for each in command.redirects)]
        return any(_WRITING_SQL.search(text) for text in given)
    if program in ("curl", "wget", "http", "https") or command.argv[:2] == ["gh", "api"]:
        named = any(
            re.sub(r"^(-\w*X|--\w+=)", "", a).upper() in _WRITING_METHODS for a in arguments
        )
        sends = any(map(_SENDS.match, arguments)) or (program == "gh" and "-f" in arguments)
        as_query = any(re.fullmatch(r"-[a-zA-Z]*G[a-z]*|--get|GET", each) for each in arguments)
        return named or (sends and not as_query)
    operands = [
        word
        for before, word in zip(command.argv, arguments, strict=False)
        if not word.startswith("-") and before not in ("-C", "-c")
    ]
    verbs = operands[:1] if program == "git" else operands[:2]
    return not _CHANGING_VERBS.get(program, frozenset()).isdisjoint(verbs)
