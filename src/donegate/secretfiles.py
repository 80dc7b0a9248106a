"""Reading secret files: dotenv, INI, YAML, JSON, netrc, pgpass and PEM."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def assignments(text: str) -> Iterator[tuple[str, str]]:
    """Each `name=value` or `name: value`. A quoted value may span lines, and so may a PEM key."""
    lines = iter(text.splitlines())
    for line in lines:
        line = line.strip().removeprefix("export ").removeprefix("- ")
        sign = ": " if ": " in line.partition("=")[0] else "="
        name, found, value = (each.strip() for each in line.partition(sign))
        if "-----BEGIN" in line and "-----END" not in line:
            value = "\n".join([value, *_through(lines, "-----END")]).strip("\"'")
        elif (quote := value[:1]) and quote in "\"'`":
            if quote not in value[1:] and not name.startswith("#"):
                value = "\n".join([value, *_through(lines, quote)])
            value = value[1:].replace("\\" + quote, "\0").partition(quote)[0].replace("\0", quote)
        else:
            value = value.partition(" #")[0].rstrip()
        if found:
            yield name.strip("\"'"), value


def _through(lines: Iterator[str], closing: str) -> Iterator[str]:
    for line in lines:
        yield line
        if closing in line:
            return


def entries(text: str, file_name: str) -> Iterator[tuple[str, str]]:
    """Every value with its name, which is `password` where its place shows it to be one."""
    for name, value in _named(text, file_name):
        if "-----BEGIN" not in value:
            for line in value.splitlines():
                yield name.lstrip("# ").rpartition(":")[2], line.strip()
    for address in text.split("://")[1:]:
        yield from _in_address(address.partition("\n")[0].strip("\"', \r").partition(" ")[0])
    for block in text.replace("\\n", "\n").split("-----BEGIN")[1:]:
        label, *body = block.partition("-----END")[0].splitlines() or [""]
        if "PRIVATE" in label:
            yield from (("password", line.strip()) for line in body if len(line.strip()) > 11)


def _named(text: str, file_name: str) -> Iterator[tuple[str, str]]:
    words = text.split()
    if file_name.endswith("netrc"):
        yield from zip(words, words[1:], strict=False)  # noqa: RUF007
    elif file_name == ".pgpass":
        yield from (("password", line.split(":", 4)[-1]) for line in text.splitlines())
    elif len(words) == 1 and not any(mark in words[0].rstrip("=") for mark in "=:"):
        yield "password", words[0]
    yield from assignments(text)
    for line in text.splitlines():  # by itself too, so that a stray quote hides nothing
        yield from assignments(line)
        if '":' in line:
            yield from _members(line)


def _members(line: str) -> Iterator[tuple[str, str]]:
    """Each `"name": "value"` in a line of JSON."""
    pieces = line.replace("\\\\", "\1").replace('\\"', "\0").split('"')
    for at in range(2, len(pieces) - 1):
        if pieces[at].strip() == ":":
            yield pieces[at - 1], pieces[at + 1].replace("\0", '"').replace("\1", "\\")


def _in_address(address: str) -> Iterator[tuple[str, str]]:
    """The credentials in a URL, given without its scheme."""
    account, at, place = address.rpartition("@")
    user, colon, password = account.partition(":")
    if at and "/" not in user:
        yield "user", user
        if colon:
            yield "password", password
        if "%" in password:
            from urllib.parse import unquote

            yield "password", unquote(password)
    path, _, query = place.partition("?")
    yield from (("", segment) for segment in path.split("/")[1:])
    yield from (pair.partition("=")[::2] for pair in query.split("&"))
