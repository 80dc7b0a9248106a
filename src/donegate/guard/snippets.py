"""Inline Python, JavaScript, Ruby, Perl and PHP, read just far enough to tell use from mention.

A string counts as a file where it reaches a call that opens one, directly or through a variable.
"""

from __future__ import annotations

import os
import re
import shlex

from donegate.guard.call import Call, Stream, joined
from donegate.guard.expansion import matching

_STRING = re.compile(  # one that is never closed is matched too, or it would be scanned again
    r'"{3}(.*?)(?:"{3}|\Z)'
    r"|'{3}(.*?)(?:'{3}|\Z)"
    r'|"((?:[^"\\\n]|\\.)*+)"?'
    r"|'((?:[^'\\\n]|\\.)*+)'?"
    r"|`([^`]*+)`"
    r"|(?<!\S)(?:#|//)\s[^\n]*",
    re.DOTALL,
)
_HELD = re.compile(r"§(\d+)")  # stands for a string in the code
_JOINED = re.compile(r"§\d+(?:\)?\s*[,/+]\s*§\d+)+")
_BINDING = re.compile(
    r"\b([A-Za-z_]\w*+)\s*+(?:=(?![=>])|in\s|of\s)([^;\n]{1,300})"
    r"|(\[[^\[\]\n]{1,300}\])\.(?:forEach|map|each)\W{1,6}(\w+)"
)
_CALL = re.compile(r"(?<![\w$])([A-Za-z_]\w*+)\s*+(\(|(?=§|my\b))")
_ALIAS = re.compile(r"\b(\w++) as (\w+)")
_NAME = re.compile(r"[A-Za-z_]\w*")
_KINDS = {
    "read": "open fopen read readFile readFileSync readTextFile readTextFileSync createReadStream "
    "readlines foreach file file_get_contents readfile parse_ini_file dotenv_values get_key "
    "read_text read_bytes read_csv read_json load_file binread slurp require input",
    "load": "load_dotenv config load loadEnvFile read_env",
    "write": "write writeFile writeFileSync writeTextFile writeTextFileSync createWriteStream "
    "write_text write_bytes file_put_contents set_key unset_key truncate truncateSync",
    "append": "appendFile appendFileSync chmod chmodSync",
    "remove": "remove unlink unlinkSync rm rmSync rmtree delete rm_f rm_rf",
    "copy": "copy copy2 copyfile copyFile copyFileSync cp cpSync",
    "move": "move rename renameSync mv",
    "run": "system popen Popen run call check_call check_output getoutput exec execSync spawn "
    "spawnSync execFileSync shell_exec passthru",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_ON_RECEIVER = ("read_text", "read_bytes", "write_text", "write_bytes", "unlink", "open", "rename")
_PRINTS = re.compile(
    r"\b(?:print|pprint|console\.|puts|say|echo|stdout|stderr|var_dump|readfile|pp?\b|dump|write)"
)
_PRINTS_ENVIRONMENT = re.compile(
    r"(?:environ|getenv|\.env\b|ENV\b|\.parsed|config\()"
    r"(?![^\n;]{0,60}(?:is (?:not )?None|[!=]==? ?(?:undefined|null)))"
)
_LONGEST_SPAN = 400


class Snippet:
    def __init__(self, code: str, call: Call, operands: list[str]) -> None:
        self.call, self.strings = call, [*operands]
        self.code = _STRING.sub(self._hold, code.replace("§", ""))
        for name, alias in _ALIAS.findall(self.code)[:20]:
            self.code = (
                re.sub(rf"\b{alias}\(", f"{name}(", self.code) if name in _KIND_OF else self.code
            )
        self.code = self.code.replace("Dotenv.parse", "dotenv_values")
        self.prints = bool(_PRINTS.search(self.code))
        given = list(range(len(operands)))
        self.bound: dict[str, list[int]] = {"argv": given, "ARGV": given}
        self.output: list[Stream] = []

    def _hold(self, found: re.Match[str]) -> str:
        self.call.policy.spend()
        if found.lastindex is None:
            return ""
        text = found[found.lastindex]
        self.strings.append(text)
        held = f"§{len(self.strings) - 1}"
        if found.lastindex == 5 and self.call.name in ("ruby", "perl", "php"):
            return f"system({held})"
        # What an f-string or a template fills in is code.
        before = found.string[found.start() - 1 : found.start()]
        filled = (
            re.findall(r"\{([^{}]*)\}", text)
            if before == "f" or "${" in text or "#{" in text
            else []
        )
        return " ".join([held, *(_STRING.sub(self._hold, each) for each in filled)])

    def follow(self, environment: Stream) -> Stream:
        """Report what it changes, and return what it reads."""
        for binding in _BINDING.finditer(self.code):
            self.call.policy.spend()
            name, value = (binding[1], binding[2]) if binding[1] else (binding[4], binding[3])
            # What was read from a file, or replaced in a text, is no longer a path.
            if not re.search(r"read|open|replace|load|parse|split|sub\b", value):
                self.bound[name] = [*self.bound.get(name, ()), *self._held_in(value)][-50:]
        loaded = [environment]
        for found in _CALL.finditer(self.code):
            self.call.policy.spend()
            if (kind := _KIND_OF.get(found[1])) == "load":
                paths = self._paths(self._arguments(found)[0])
                is_dotenv = "dotenv" in found[1] or "dotenv" in self.strings
                loaded.append(self._read(paths or ([".env"] if is_dotenv else [])))
            elif kind:
                self._apply(kind, found)
        if _PRINTS_ENVIRONMENT.search(
            re.sub(r"\b(?:bool|len|Boolean)\(\S*|!!\S*| in \S*environ\)", "", self.code)
        ):
            self.output += loaded
        return joined(self.output)

    def _apply(self, kind: str, found: re.Match[str]) -> None:
        arguments = self._arguments(found)
        before = self.code[max(found.start() - _LONGEST_SPAN, 0) : found.start()]
        if (
            found[1] in _ON_RECEIVER
            and before.endswith(".")
            and (receiver := self._paths(_receiver(before)))
        ):
            paths, others = receiver, arguments
        elif found[1] in ("write", "remove", "delete") and not before.endswith(
            ("File.", "IO.", "os.", "Bun.")
        ):
            return
        elif self.call.name == "perl" and found[1] == "open":
            paths, others = (
                [each.lstrip("<> ") for each in self._paths(",".join(arguments))],
                arguments,
            )
        else:
            paths, others = self._paths(arguments[0]), arguments[1:]
        if found[1] == "dotenv_values" and not arguments[0].strip():
            paths = [".env"]
        modes = [self.strings[at] for at in self._held_in(",".join(others))]
        if found[1].endswith("open") and any(re.match(r"[wa][bt+]*$|>", mode) for mode in modes):
            kind = "append" if any(re.match(r"a[bt+]*$|>>", mode) for mode in modes) else "write"
        shell = self.call.shell.subshell()
        if kind == "read":
            self.output.append(self._read(paths))
        elif kind == "run":
            words = [self.strings[at] for at in self._held_in(",".join(arguments))]
            line = words[0] if words and " " in words[0] else shlex.join(words)
            self.output.append(shell.run_text(line, Stream()))
            self.prints |= bool(self.output[-1].secret)
        elif kind in ("copy", "move"):
            names = [*paths[:1], *self._paths(",".join(others))[:1]]
            shell.call(["cp" if kind == "copy" else "mv", "--", *names], Stream())
        elif kind == "remove":
            shell.call(["rm", "-r", "--", *paths], Stream())
        else:
            for path in paths:
                self.call.write(path, Stream(), append=kind == "append")

    def _read(self, paths: list[str]) -> Stream:
        return self.call.read(paths) if paths else Stream()

    def _arguments(self, found: re.Match[str]) -> list[str]:
        arguments, depth = [""], 0
        for character in self.code[found.end() : found.end() + _LONGEST_SPAN]:
            depth += (character in "([{") - (character in ")]}")
            if depth < 0 or character == ";" or (character == "\n" and not found[2]):
                break
            if character == "," and depth == 0:
                arguments.append("")
            else:
                arguments[-1] += character
        return arguments

    def _held_in(self, code: str) -> list[int]:
        """The strings in a piece of code, and those that its variables were given."""
        held = [int(number) for number in _HELD.findall(code)]
        if not code.lstrip().startswith(("[", "(")):
            for run in _JOINED.findall(code):  # join(home, ".aws", "credentials")
                pieces = [self.strings[int(number)].strip("/") for number in _HELD.findall(run)]
                self.strings.append("/".join(pieces))
                held.insert(0, len(self.strings) - 1)
        return held + [at for name in _NAME.findall(code) for at in self.bound.get(name, ())]

    def _paths(self, code: str) -> list[str]:
        paths = []
        for at in self._held_in(code):
            text = re.sub(r"^[$#]?\{.*\}/?", "", self.strings[at][:4096])
            if text and text.isprintable():
                path = os.path.expanduser(text)
                paths += matching(path, self.call.shell) or [path]
        return paths


def _receiver(before: str) -> str:
    """The expression that ends where a method call starts."""
    depth = 0
    for at in range(len(before) - 1, -1, -1):
        depth += (before[at] in ")]") - (before[at] in "([")
        if depth < 0 or (depth == 0 and before[at] in " =,;\n"):
            return before[at + 1 :].removeprefix("(")
    return before
