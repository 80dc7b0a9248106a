"""What each known program does with its arguments. Each family's module loads when it is needed.

Any other program is taken to use a secret file without showing it, as a server uses its key.
"""

from __future__ import annotations

from donegate.guard.call import Stream
from donegate.shell.model import SHELLS, WRAPPERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from donegate.guard.call import Call
    from donegate.guard.flow import Shell

# These print what they read.
_READERS = (
    "cat tac head tail less more most bat batcat nl od xxd hexdump hd strings base64 base32 "
    "basenc rev uniq paste column fold fmt pr expand unexpand comm join shuf look iconv zcat zless "
    "view vi vim nvim nano emacs ed ex pygmentize highlight glow colordiff sdiff diff3 vimdiff "
    "delta difft gzip bzip2 xz uuencode pv pbcopy xclip xsel wl-copy plutil "
    "wdiff dwdiff icdiff bzcat xzcat ccat lolcat gron fx mlr csvlook tsort ptx Get-Content "
    "dos2unix unix2dos mdcat vimcat"
)
_FAMILIES = {
    "builtins": "cd pushd popd echo printf export declare typeset local readonly source . set "
    "read mapfile readarray printenv test [ [[ ls stat pwd mktemp realpath readlink dirname "
    "exit envsubst",
    "filters": "sed gsed awk gawk mawk cut sort tr jq yq tomlq diff cmp",
    "files": "cp mv install ln rm rimraf unlink shred trash truncate "
    "tee sponge dd chmod touch sqlite3",
    "search": "grep egrep fgrep zgrep ggrep rg ag ack ugrep",
    "find": "find fd fdfind",
    "git": "git",
    "inline": "python python2 pypy node nodejs deno bun tsx ts-node ruby perl php",
    "transfer": "tar zip 7z scp rsync curl wget http nc gh aws gsutil",
    "logins": "gcloud vercel",
    "credentials": "openssl ssh-keygen docker docker-compose podman kubectl ssh",
    "running": "eval su script parallel donegate pip pwsh powershell cmd "
    + " ".join((*SHELLS, *WRAPPERS)),
}


def _family(name: str) -> str:
    if name.startswith(("python3", "pip3")):
        name = name.partition("3")[0]
    return next((key for key, names in _FAMILIES.items() if f" {name} " in f" {names} "), "")


def _is_reader(name: str) -> bool:
    return f" {name} " in f" {_READERS} "


def is_followed(name: str, shell: Shell) -> bool:
    return bool(_family(name)) or _is_reader(name) or name in shell.functions


def run(call: Call) -> Stream:
    if _is_reader(call.name):
        operands = [each for each in call.arguments if each == "-" or not each.startswith("-")]
        return call.read([each for each in operands if not each.lstrip("+").isdigit()])
    if not (family := _family(call.name)):
        return Stream()
    output: Stream = __import__(f"{__name__}.{family}", fromlist=["run"]).run(call)
    # Only the shell's own commands are known well enough to rule out what follows them.
    return output if family == "builtins" else output.replace(succeeds=None, exits=False)
