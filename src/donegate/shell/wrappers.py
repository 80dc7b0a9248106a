"""Programs that run another command, and where in their arguments it starts."""

from __future__ import annotations

from donegate.shell.model import WRAPPERS, program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_UV = (
    "--with --with-requirements --with-editable --env-file --python -p --project --directory "
    "--package --extra --group --only-group --no-group --from --index --index-url --config-file"
)
_CONDA = "-n --name -p --prefix --cwd"
# The options that take a value as the next word.
_VALUED = {
    "env": "-u --unset -C --chdir",
    "time": "-f --format -o --output",
    "timeout": "-s --signal -k --kill-after",
    "gtimeout": "-s --signal -k --kill-after",
    "sudo": "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U",
    "doas": "-u -C",
    "nice": "-n --adjustment",
    "ionice": "-c -n --class --classdata",
    "stdbuf": "-i -o -e",
    "exec": "-a",
    "xargs": "-I -J -n -L -P -s -d -E -a --arg-file --max-args --max-procs --delimiter",
    "watch": "-n --interval",
    "flock": "-w --timeout -E",
    "caffeinate": "-t -w",
    "npx": "-p --package -w --workspace",
    "bunx": "-p --package",
    "npm": "-p --package -w --workspace --prefix",
    "pnpm": "-F --filter -C --dir --package",
    "yarn": "--cwd -p",
    "uv": _UV,
    "uvx": _UV,
    "pipx": "--spec --python",
    "poetry": "-C --directory -P --project",
    "conda": _CONDA,
    "mamba": _CONDA,
    "micromamba": _CONDA,
    "dotenv": "-e -f --file -v -c -p",
    "dotenvx": "-f --env-file -e --env",
    "env-cmd": "-f --file -e --environments -r",
    "xvfb-run": "-s --server-args -n -f -e",
}
# These wrap a command only after one of their own subcommands.
_SUBCOMMANDS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pipx"), ("run",)),
    **dict.fromkeys(("conda", "mamba", "micromamba", "dotenvx"), ("run",)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "mise", "bundle", "direnv"), ("exec", "dlx", "x")),
}
_OWN_OPERAND = ("timeout", "gtimeout", "flock", "direnv")


def wrapped_at(argv: Sequence[str]) -> int:
    """The index of the real program. It is 0 where there is no wrapper or nothing is wrapped."""
    at = 0
    while (inner := next_layer(argv, at)) is not None:
        at = inner
    return at


def next_layer(argv: Sequence[str], at: int) -> int | None:
    """Where the command starts that the program at `at` runs, or None if it runs none."""
    name = program_name(argv[at]) if at < len(argv) else ""
    if name not in WRAPPERS:
        return None
    valued = _VALUED.get(name, "").split()
    subcommands = _SUBCOMMANDS.get(name, ())
    operands = int(name in _OWN_OPERAND)
    while (at := at + 1) < len(argv):
        word = argv[at]
        if name == "command" and word in ("-v", "-V"):
            return None
        if word.startswith("-"):
            at += word in valued
        elif subcommands:
            if word not in subcommands:
                return None
            subcommands = ()
        elif operands:
            operands -= 1
        elif not (
            ("=" in word and word.partition("=")[0].isidentifier())
            or (name == "dotenv" and word == "run")
            or (name == "mise" and "@" in word)
        ):
            return at
    return None


def shell_source(argv: Sequence[str], standard_input: str | None) -> str | None:
    """The text that a shell or `eval` is given to run, or None where it runs a file."""
    if argv[0] == "eval":
        return " ".join(argv[1:])
    inline = from_input = False
    words = iter(argv[1:])
    for word in words:
        if not word.startswith(("-", "+")):
            return word if inline else standard_input if from_input else None
        if not word.startswith("--"):
            inline |= "c" in word
            from_input |= "s" in word
            if word.endswith(("o", "O")):
                next(words, "")
    return standard_input
