"""Takes the values of secret files out of text that is shown or stored."""

from __future__ import annotations

import os

from donegate import protected, secretfiles, state, suspects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from donegate.config import Guard

MASK = "[masked]"
MAX_ENTRIES = 300_000  # of the tree, nearest the root first

_SECRET_WORDS = ("secret", "token", "passw", "passphrase", "credential", "apikey", "private")
_SECRET_PARTS = frozenset(("key", "pass", "pwd", "pw", "auth", "salt", "pepper", "pin", "pat"))
# With one of these last, a name is about a secret: TOKEN_URL, PASSWORD_MIN_LENGTH.
_PLAIN_LAST = frozenset(
    "url uri host domain endpoint path file dir name type ttl length timeout expiry expires in "
    "algorithm provider method mode enabled header prefix region user username email issuer "
    "audience backend driver version port seconds minutes days model bucket id tokens".split()
)
# Everyone's development passwords, which are also words that output is full of.
_EVERYDAY = frozenset(
    "password secret changeme example postgres postgresql mariadb mongodb rabbitmq testing "
    "development production localhost default placeholder required optional disabled enabled "
    "docker django laravel wordpress keycloak elastic minioadmin undefined".split()
)
_NAMING = ("user", "username", "login", "name", "db", "database", "host")
_PLAIN_KEYS = frozenset(("public", "sort", "primary", "partition", "foreign", "cache", "routing"))
_FILE_ENDINGS = (".pem", ".key", ".json", ".p12", ".crt", ".txt")
_UNRESERVED = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"


class Masker:
    """Reads the secret files at the first call of `mask`.

    A thorough one searches the tree and the home folder, and remembers where it found values.
    Any other reads only those files and the ones in the root folder.
    """

    def __init__(self, root: str | None, guard: Guard, thorough: bool = True) -> None:
        self.root, self.guard, self.thorough = root, guard, thorough
        self._forms: dict[str, str] | None = None

    def mask(self, text: str) -> str:
        if self._forms is None:
            self._forms = self._load()
        for form, masked in self._forms.items():
            if form in text:
                text = text.replace(form, masked) if len(form) > 11 else _whole(text, form, masked)
        if self._forms and ("..." in text or "…" in text):
            values = "\0".join(["", *(f for f, m in self._forms.items() if m == MASK), ""])
            text = _mask_cut(_mask_cut(text, "...", values), "…", values)
        return text

    def _load(self) -> dict[str, str]:
        """What to replace with what, longest first."""
        memo = state.checkout_path(self.root or "", "secret-files")
        remembered = state.read(memo)
        files = [] if self.root is None else list(self._find(self.root))
        if self.thorough or not remembered:
            files += (os.path.expanduser(f"~/{name}") for name in protected.HOME_FILES)
        else:
            files += os.fsdecode(remembered).split("\0")
        found = {file: _forms_in(protected.read_text(file), file) for file in dict.fromkeys(files)}
        listing = os.fsencode("\0".join(["", *(file for file in found if found[file]), ""]))
        if (self.thorough or not remembered) and listing != remembered:
            try:
                state.write(memo, listing)
            except OSError:
                pass
        forms = [pair for each in found.values() for pair in each.items()]
        return dict(sorted(forms, key=lambda pair: -len(pair[0])))

    def _find(self, root: str) -> Iterator[str]:
        search = suspects.Search(root, root, self.guard, MAX_ENTRIES if self.thorough else 0)
        return (
            f"{root}/{name}" for name in search.found if protected.is_secret_name(name, self.guard)
        )


def _forms_in(text: str, file: str) -> dict[str, str]:
    pairs = dict.fromkeys(secretfiles.entries(text, os.path.basename(file)))
    ordinary = {value for name, value in pairs if name.lower().endswith(_NAMING)}
    forms = {}
    for name, value in pairs:
        named = _is_secret_name(name)
        if not value or value.startswith(("${", "$(")):
            continue
        is_short = len(value) < (9 if value.isdigit() else 6)
        if named and (is_short or value.lower() in _EVERYDAY or value in ordinary):
            # Too common to mask everywhere, so it is masked where it stands as the secret.
            if value.lower() not in ("true", "false", "0", "1", "none", "null"):
                for shape in (":{}@", *(name + each for each in ("={}", '="{}"', "='{}'", ": {}"))):
                    forms[shape.replace("{}", value)] = shape.replace("{}", MASK)
        elif _looks_random(value) or (named and not _is_place(value)):
            forms.update(dict.fromkeys(_spellings(value), MASK))
    return forms


def _is_secret_name(name: str) -> bool:
    lower = name.lower()
    parts = lower.replace("-", "_").replace(".", "_").split("_")
    if parts[-1] in _PLAIN_LAST or not _PLAIN_KEYS.isdisjoint(parts):
        return False
    return (
        any(word in lower for word in _SECRET_WORDS)
        or not _SECRET_PARTS.isdisjoint(parts)
        or name.endswith("Key")
    )


def _is_place(value: str) -> bool:
    return value.startswith(("./", "~/", "http://", "https://")) or value.endswith(_FILE_ENDINGS)


def _looks_random(value: str) -> bool:
    """Is there a run of letters and digits that no person would have made up?"""
    if len(value) < 10 or " " in value or "://" in value or "." in value[-5:]:
        return False
    for separator in "-_/.:,":
        value = value.replace(separator, " ")
    for run in value.split():
        pairs = list(zip(run, run[1:], strict=False)) if len(run) >= 8 else []  # noqa: RUF007
        digit_changes = sum(a.isdigit() != b.isdigit() for a, b in pairs)
        case_changes = sum(a.islower() and b.isupper() for a, b in pairs)
        if digit_changes >= 3 or (len(run) >= 16 and digit_changes + case_changes > len(run) / 6):
            return True
    return False


def _spellings(value: str) -> set[str]:
    """As it is, and as Python, JSON, a URL, HTML and a shell write it."""
    data = value.encode(errors="replace")
    if not data.translate(None, _UNRESERVED):
        return {value}
    from donegate import fastjson

    encoded = "".join(chr(byte) if byte in _UNRESERVED else f"%{byte:02X}" for byte in data)
    markup = value.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {
        *(value, repr(value)[1:-1], repr(value + '"')[1:-2], repr(data)[2:-1]),
        *(fastjson.dumps(value)[1:-1], markup, value.replace("'", "'\\''")),
        *(encoded, encoded.replace("%20", "+"), encoded.replace("%2F", "/")),
    }


def _whole(text: str, form: str, masked: str) -> str:
    """A short value is replaced only where it is not part of a longer word."""
    pieces = text.split(form)
    joined = [pieces[0]]
    for before, after in zip(pieces, pieces[1:], strict=False):  # noqa: RUF007
        # `\n` in a repr ends in a letter but is no part of a word.
        joins_left = (before[-1:] + form[0]).isalnum() and before and before[-2:-1] != "\\"
        joins_right = (form[-1] + after[:1]).isalnum() and after
        joined += (form if joins_left or joins_right else masked, after)
    return "".join(joined)


def _mask_cut(text: str, ellipsis: str, values: str) -> str:
    """Mask the ends of a value whose middle was cut out. `values` are joined by NULs."""
    pieces = text.split(ellipsis)
    for at in range(len(pieces) - 1):
        before, after = pieces[at], pieces[at + 1]
        head = tail = ""
        for size in range(1, len(before) + 1):
            if before[-size:] not in values:
                break
            if "\0" + before[-size:] in values:
                head = before[-size:]
        for size in range(1, len(after) + 1):
            if after[:size] not in values:
                break
            if after[:size] + "\0" in values or (size == len(after) and at + 2 < len(pieces)):
                tail = after[:size]
        if head and (_telling(head) or (_telling(tail) and before[: -len(head)][-1:] in "='\"")):
            pieces[at] = before.removesuffix(head) + MASK
        if _telling(tail) or (tail and _telling(head) and not after[len(tail) :][:1].isalnum()):
            pieces[at + 1] = MASK + after.removeprefix(tail)
    return ellipsis.join(pieces)


def _telling(fragment: str) -> bool:
    """`test...` is not taken for the start of `test-4f9c2b`."""
    return len(fragment) >= (10 if fragment.isalpha() and fragment[1:].islower() else 4)
