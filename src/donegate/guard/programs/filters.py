"""Programs that rework text. A secret passes through them unless only its names are kept."""

from __future__ import annotations

import os

from donegate import protected
from donegate.guard.call import Options, Stream, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from donegate.guard.call import Call


def run(call: Call) -> Stream:
    name = "awk" if call.name.endswith("awk") else "sed" if call.name == "gsed" else call.name
    return _FILTERS[name](call)


def _script_and_files(options: Options, giving: str, from_file: str) -> tuple[str, list[str]]:
    if options.has(f"{giving} {from_file}"):
        return "\n".join(options.values(giving)), options.operands
    return "".join(options.operands[:1]), options.operands[1:]


def _names_only(stream: Stream) -> Stream:
    """Cutting each line at its `=` hides the values only if none runs over several lines."""
    lines = [line.strip() for line in protected.read_text(stream.secret).splitlines()]
    if all("=" in line or line[:1] in ("", "#", "[") for line in lines):
        return Stream()
    return stream


def _in_place(call: Call, files: list[str]) -> Stream:
    for file in files:
        call.policy.changes(call.path(file), "overwrite")
    return Stream()


def _sed(call: Call) -> Stream:
    # In `-i.bak` the rest is a suffix, and BSD's `-i ''` takes an empty one.
    arguments = ["-i" if each.startswith("-i") else each for each in call.arguments]
    options = Options(arguments, "-e --expression -f --file -l")
    if in_place := options.has("-i --in-place"):
        options.operands = [each for each in options.operands if each]
    script, files = _script_and_files(options, "-e --expression", "-f --file")
    if in_place:
        return _in_place(call, files)
    stream = call.read(files)
    for step in script.replace("\n", ";").split(";") if stream.secret else ():
        if _drops_value(step.strip()):
            return _names_only(stream)
        if step.rstrip().endswith("p"):
            break
    return Stream() if script == "$=" and options.has("-n") else stream


def _drops_value(step: str) -> bool:
    """As `s/=.*//` and `s/^([^=]*)=.*/\\1/` do."""
    pieces = step.split(step[1]) if step[:1] == "s" and len(step) > 1 else []
    if len(pieces) != 4 or "&" in pieces[2] or "\\2" in pieces[2]:
        return False
    name, _, value = pieces[1].rstrip("$").rpartition("=")
    starts_at_name = name.lstrip("^\\(").startswith(("[^=", "[A-Z")) or not name.lstrip("\\(")
    return starts_at_name and value.lstrip("\\)") in (".*", ".+", "..*")


def _first_field(stream: Stream, separator: str) -> Stream:
    """Up to `=` that is a variable's name. Up to `:` in a search's output, it is a file's."""
    if separator == "=":
        return _names_only(stream)
    if separator != ":" or stream.matches is None:
        return stream
    return Stream(lines=[line.partition(":")[0] for line in stream.matches].copy)


def _awk(call: Call) -> Stream:
    options = Options(call.arguments, "-F -v -f -i -e")
    script, files = _script_and_files(options, "-e", "-f")
    files = [each for each in files if "=" not in each]
    if "inplace" in options.values("-i"):
        return _in_place(call, files)
    inputs = [each.partition("<")[2].split('"') for each in script.split("getline")[1:]]
    stream = call.read(files + [each[1] for each in inputs if len(each) > 2])
    printed = [each.partition("}")[0].partition(";")[0] for each in script.split("print")[1:]]
    if printed and script.rstrip().endswith("}") and all(each.strip() for each in printed):
        rest = "".join(printed).replace("length($2)", "").replace("length($0)", "")
        if rest.strip() in ("NR", "n", "c", "count"):
            return Stream()
        if "$1" in rest and "$" not in rest.replace("$1", ""):
            return _first_field(stream, "".join(options.values("-F")))
    return stream


def _cut(call: Call) -> Stream:
    options = Options(call.arguments, "-d --delimiter -f --fields -c -b")
    stream = call.read(options.operands)
    if options.values("-f --fields") != ["1"] or options.has("--complement"):
        return stream
    return _first_field(stream, "".join(options.values("-d --delimiter")))


def _sort(call: Call) -> Stream:
    options = Options(call.arguments, "-o --output -k -t -T -S")
    stream = call.read(options.operands)
    for target in options.values("-o --output"):
        call.write(target, stream)
        return Stream()
    return stream


def _query(call: Call) -> Stream:
    arguments, extra = list(call.arguments), []
    while named := [at for at, each in enumerate(arguments) if each in _NAMING]:
        option, *_, value = arguments[named[0] : named[0] + 3] + [""] * (
            named[0] + 1 == len(arguments)
        )
        extra.append(call.read([value]) if option.endswith("file") else call.quoted([value]))
        del arguments[named[0] : named[0] + 3]
    options = Options(arguments, "-f --from-file --indent -L -o -p")
    if options.operands[:1] in (["e"], ["eval"]):
        del options.operands[0]
    script, files = _script_and_files(options, "", "-f --from-file")
    if call.name == "yq" and not files and os.path.isfile(call.path(script)):
        script, files = ".", [script]
    if options.has("-i --inplace --in-place"):
        return _in_place(call, files)
    stream = joined([call.read(files), *extra])
    if "$ENV" in script or script.startswith("env"):
        return Stream(secret=stream.secret or call.shell.loaded)
    last = script.rpartition("|")[2].strip().removesuffix("[]")
    return Stream() if last in ("keys", "keys_unsorted", "length", "type", "empty") else stream


def _diff(call: Call) -> Stream:
    options = Options(call.arguments, "-x --exclude -X -I -U -C -W --label")
    files = options.operands
    if len(files) == 2 and all(os.path.isdir(call.path(each)) for each in files):
        from donegate.guard import sweep

        pairs = [
            [os.path.join(each, name) for each in files]
            for name in sweep.secrets_in(call.path(files[0]), call.policy)
            if not sweep.matches(options.values("-x --exclude"), name)
        ]
        texts = [
            (pair[0], *(protected.read_text(call.path(each)) for each in pair)) for pair in pairs
        ]
        files = [file for file, old, new in texts if old != new and (new or options.has("-N"))]
    return Stream() if options.has("-q --brief") else call.read(files)


def _cmp(call: Call) -> Stream:
    options = Options(call.arguments)
    return call.read(options.operands) if options.has("-b -l --print-bytes") else Stream()


_NAMING = ("--arg", "--argjson", "--rawfile", "--slurpfile")
_FILTERS: dict[str, Callable[[Call], Stream]] = {
    "sed": _sed,
    "awk": _awk,
    "cut": _cut,
    "sort": _sort,
    "tr": lambda call: call.stdin,
    "jq": _query,
    "yq": _query,
    "tomlq": _query,
    "diff": _diff,
    "cmp": _cmp,
}
