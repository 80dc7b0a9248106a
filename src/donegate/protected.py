"""Which files hold secrets."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from donegate.config import Guard

_KEY_NAMES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore", ".tfstate")
_NAMES = (
    *(".netrc", "_netrc", ".pypirc", ".pgpass", ".my.cnf", ".git-credentials", ".htpasswd"),
    *(".vault-token", ".s3cfg", ".boto", ".dockercfg", ".dev.vars", ".secrets", "kubeconfig"),
    *("credentials.json", ".credentials.json", "application_default_credentials.json"),
    *("secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", "secrets.tfvars"),
    *("credentials.tfrc.json", "terraform.tfstate.backup"),
)
_ACCOUNT_STARTS = ("service-account", "service_account", "serviceaccount", "client_secret")
# Usually plain settings, so these are secret only while they hold a credential.
_SETTINGS_NAMES = (".npmrc", ".yarnrc.yml", ".envrc")
_IN_FOLDERS = (
    *(".aws/credentials", ".kube/config", ".docker/config.json", ".config/gh/hosts.yml"),
    *(".cargo/credentials.toml", ".cargo/credentials", ".gem/credentials"),
    *(".config/gcloud/credentials.db", ".config/gcloud/access_tokens.db"),
    *(".azure/accesstokens.json", ".azure/msal_token_cache.json", ".config/git/credentials"),
)
_FOLDERS = (
    *("/.ssh/", "/.aws/sso/cache/", "/.aws/cli/cache/", "/.gnupg/private-keys-v1.d/"),
    *("/gcloud/legacy_credentials/", "/.secrets/"),
)
_PUBLIC_STARTS = ("config", "known_hosts", "authorized_keys", "allowed_signers")
_PUBLIC_ENDINGS = (".pub", ".md", ".ts", ".js", ".mjs", ".cjs", ".py", ".go", ".rs", ".rb")
_TEMPLATE_WORDS = ("example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema")

_STARTS = (".env.", ".env-", ".env_", ".dev.vars.", *_KEY_NAMES)
_WHOLE_NAMES = frozenset((*_NAMES, *_SETTINGS_NAMES))
_PATH_ENDINGS = tuple(f"/{path}" for path in _IN_FOLDERS)

# Where a home folder keeps credentials.
HOME_FILES = (
    *(".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".vault-token"),
    ".config/gcloud/application_default_credentials.json",
    *_IN_FOLDERS,
    *(f".ssh/{name}" for name in _KEY_NAMES),
)
# For a client's own deny rules, in the syntax of `.gitignore`. `~/` is the home folder.
DENY_PATTERNS = (
    *(".env", ".env.*", "*.pem", "*.key", "*.p12", "*.pfx", "id_rsa", "id_ecdsa", "id_ed25519"),
    *("~/.netrc", "~/.npmrc", "~/.pypirc", "~/.git-credentials", "~/.aws/credentials"),
    *("~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519"),
)
TEMPLATE_PATTERNS = (
    *(f".env.{word}" for word in _TEMPLATE_WORDS),
    *(f".env.*.{word}" for word in _TEMPLATE_WORDS[:3]),
    ".env*.ts",
)


def is_secret_name(path: str, guard: Guard) -> bool:
    """Judge by name alone. `path` has forward slashes, and is relative if it is in the tree."""
    is_named = _is_usual_secret(f"/{path.lower()}") or _is_listed(guard.protect, path)
    return is_named and not _is_listed(guard.allow, path)


def _is_usual_secret(path: str) -> bool:
    name = path[path.rfind("/") + 1 :].rstrip("~")
    name = name.removesuffix(".bak").removesuffix(".old").removesuffix(".orig")
    if not (
        name in _WHOLE_NAMES
        or name.endswith(_ENDINGS)
        or name.startswith(_STARTS)
        or (name.startswith(_ACCOUNT_STARTS) and name.endswith(".json"))
    ):
        if "/." not in path:
            return False
        if path.endswith(_PATH_ENDINGS):
            return True
        if name.startswith(_PUBLIC_STARTS) or not any(folder in path for folder in _FOLDERS):
            return False
    words = name.replace("-", ".").replace("_", ".").split(".")
    # A key for example.com is no example.
    marks = words[-2:] if name.endswith(_ENDINGS[1:]) else words
    return not name.endswith(_PUBLIC_ENDINGS) and not any(w in _TEMPLATE_WORDS for w in marks)


def is_secret(path: str, root: str | None, guard: Guard) -> bool:
    """Is the file at `path`, or the one that it links to, secret? It need not exist."""
    path = openable(os.path.join(root or "", path))
    real = os.path.realpath(path) if os.path.lexists(path) else os.path.abspath(path)
    spellings = {os.path.abspath(path), real}
    if not any(is_secret_name(relative(spelling, root), guard) for spelling in spellings):
        return False
    if _is_listed(guard.allow, relative(real, root)):
        return False
    if os.path.isdir(real):  # a virtual environment is often called .env
        return False
    if os.path.basename(real) in _SETTINGS_NAMES and not _is_listed(
        guard.protect, relative(real, root)
    ):
        return _holds_credential(real)
    return True


def openable(path: str) -> str:
    """The system takes no NUL, no stray surrogate and no endless path."""
    if len(path) > 4096:
        path = os.path.normpath(path)[-4096:]
    return path if path.isprintable() else path.replace("\0", "").encode(errors="replace").decode()


def relative(path: str, root: str | None) -> str:
    """An absolute path as patterns see it: from the root where it lies below it."""
    return _slashes(path.removeprefix(root + os.sep) if root else path)


def _slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def _is_listed(patterns: Sequence[str], path: str) -> bool:
    if not patterns:
        return False
    if os.path.isabs(path) and path.startswith(home := _slashes(os.path.expanduser("~")) + "/"):
        path = "~/" + path.removeprefix(home)
    # This runs for every file of a tree, and few of them even hold a pattern's plain start.
    starts = (each.lstrip("./*").partition("*")[0].partition("?")[0] for each in patterns)
    if not any(start.partition("[")[0].rstrip("/") in path for start in starts):
        return False
    from donegate.globs import path_matches

    return path_matches(patterns, path.lstrip("/"))


def read_text(path: str, limit: int = 2**20) -> str:
    """The start of a regular file. Anything else, a named pipe too, reads as empty."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as stream:
            return stream.read(limit).decode(errors="replace").removeprefix("\ufeff")
    except OSError:
        return ""


def _holds_credential(path: str) -> bool:
    for line in read_text(path).lower().splitlines():
        name, _, value = line.partition("=" if "=" in line else ": ")
        value = value.strip("\"' ")
        if "@" in value.partition("://")[2].partition("/")[0] and "$" not in value:
            return True
        named = any(word in name for word in ("token", "auth", "pass", "secret", "key"))
        if named and value not in ("", "true", "false") and not value.startswith("$"):
            return True
    return False
