"""Ordinary lines, read without the grammar, whose loading costs more than a whole tool hook.

`split` declines whatever it is not sure of. The grammar shares `read_word` and `assemble`.
"""

from __future__ import annotations

from donegate.shell.model import (
    MAX_TOKENS,
    Assignment,
    Command,
    Part,
    Pipeline,
    Redirect,
    Script,
    Word,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    Token = Word | Redirect | Command | str  # a string is an operator
    Holes = Mapping[int, Part]  # the expansions that the grammar found, by where they start

_LONGEST = MAX_TOKENS  # in characters, so that no line here can pass the limit on tokens
_MOST_SUBSTITUTIONS = 10
_BREAKS = " \t\n;&|<>()"
_SPECIAL = frozenset(_BREAKS + "\\'\"$`")
_SPECIAL_IN_QUOTES = frozenset('\\"$`')
_NAME = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_OPERATORS = ("&&", "||", "|&", "&>>", "&>", ">>", ">&", ">|", "<&", "<<", ">", "<", "|", "&", ";")
_RESERVED = frozenset(
    "if then elif else fi for while until do done case esac select function coproc in "
    "{ } [[ ]] !".split()
)


class _DeclinedError(Exception):
    pass


def split(text: str) -> Script | None:
    if len(text) > _LONGEST or not text.replace("\n", "").replace("\t", "").isprintable():
        return None
    try:
        return _script(text, _tokens(text, 0, nested=False)[0])
    except _DeclinedError:
        return None


def _script(text: str, tokens: list[Token]) -> Script:
    script = assemble(text, tokens)
    for pipeline in script.pipelines:
        for command in pipeline.commands:
            first = command.words[0].text if command.words else ""
            if first in _RESERVED or "[" in first[1:]:
                raise _DeclinedError
    if script.broken:
        raise _DeclinedError
    return script


def _substitution(text: str, at: int, quoted: bool) -> Part:
    if text.count("$(", 0, at) >= _MOST_SUBSTITUTIONS:
        raise _DeclinedError
    tokens, end = _tokens(text, at + 2, nested=True)
    if end == len(text) or not any(isinstance(token, Word) for token in tokens):
        raise _DeclinedError
    return Part(
        kind="output", text=text[at : end + 1], quoted=quoted, scripts=[_script(text, tokens)]
    )


def _read_document(text: str, redirect: Redirect, start: int) -> int:
    """One with a plainly quoted delimiter, whose body is only text. Returns where it ends."""
    delimiter = redirect.target.value
    end = text.find(f"\n{delimiter}", start - 1) + 1
    after = end + len(delimiter)
    if (
        not end
        or text[after : after + 1] not in ("", "\n")
        or "\n" in text[redirect.end : start - 1]
    ):
        raise _DeclinedError
    body = Part(kind="text", text=text[start:end], quoted=True)
    redirect.target, redirect.document = make_word(text, start, end, [body]), text[start:after]
    return after


def _tokens(text: str, at: int, nested: bool) -> tuple[list[Token], int]:
    """Up to the end of the text or, if `nested`, to the bracket that closes a substitution."""
    tokens: list[Token] = []
    opened: list[Redirect] = []  # here-documents that begin on the next line
    while (at := _skip_blanks(text, at)) < len(text) and not (nested and text[at] == ")"):
        start = at
        if text[at] == "#":
            at = (text + "\n").find("\n", at)
            continue
        if text[at] == "\n":
            tokens.append("\n")
            at = _read_document(text, opened.pop(), at + 1) if opened else at + 1
            continue
        descriptor = ""
        if text[at] not in _BREAKS:
            word = read_word(text, at, len(text))
            at = word.end
            if not (text[at : at + 1] in ("<", ">") and word.text.isdigit()):
                tokens.append(word)
                continue
            descriptor = word.text
        operator = next((each for each in _OPERATORS if text.startswith(each, at)), "")
        if not operator:
            raise _DeclinedError
        at += len(operator)
        if "<" not in operator and ">" not in operator:
            tokens.append(operator)
            continue
        target = read_word(text, _skip_blanks(text, at), len(text))
        at = target.end
        if not target.text or target.text[0] == "#":
            raise _DeclinedError
        redirect = Redirect(
            operator=operator, descriptor=descriptor, target=target, start=start, end=at
        )
        tokens.append(redirect)
        if operator == "<<":
            is_plain = target.value.isidentifier() and target.text[1:-1] == target.value
            if opened or not is_plain:
                raise _DeclinedError
            opened.append(redirect)
    if opened:
        raise _DeclinedError
    return tokens, at


def _skip_blanks(text: str, at: int) -> int:
    while text.startswith((" ", "\t", "\\\n"), at):
        at += 2 if text[at] == "\\" else 1
    return at


def read_word(
    text: str, start: int, end: int, holes: Holes | None = None, document: bool = False
) -> Word:
    """With `holes`, the span is known to be one word. Without, it ends at the first break."""
    pieces: list[tuple[list[str], bool] | Part] = []
    at, quoted = start, document

    def add(literal: str, is_quoted: bool) -> None:
        last = pieces[-1] if pieces else None
        if isinstance(last, tuple) and last[1] == is_quoted:
            last[0].append(literal)
        else:
            pieces.append(([literal], is_quoted))

    while at < end:
        character, after = text[at], at + 1
        special = _SPECIAL_IN_QUOTES if quoted else _SPECIAL
        if character not in special:
            while after < end and text[after] not in special:
                after += 1
            add(text[at:after], quoted)
        elif holes and at in holes:
            pieces.append(holes[at].replace(quoted=quoted or holes[at].quoted))
            after = at + len(holes[at].text)
        elif character == "\\":
            escaped = text[after : min(after + 1, end)]
            if not escaped or (quoted and escaped not in ("$`\\\n" if document else '$`\\\n"')):
                add("\\", True)
            else:
                after += 1
                if escaped != "\n":
                    add(escaped, True)
                elif holes is None and not quoted:
                    raise _DeclinedError
        elif character == '"' and not document:
            quoted = not quoted
            add("", True)
        elif character == "'" and not quoted and (close := text.find("'", after, end)) >= 0:
            add(text[after:close], True)
            after = close + 1
        elif character == "$" and (after := _variable_end(text, at, end)) > at + 1:
            pieces.append(Part(kind="variable", text=text[at:after], quoted=quoted))
        elif holes is None and text.startswith("$(", at):
            pieces.append(output := _substitution(text, at, quoted))
            after = at + len(output.text)
        elif holes is None and _needs_grammar(text[at : at + 2], quoted):
            raise _DeclinedError
        elif holes is None and not quoted and character in _BREAKS:
            break
        else:
            add(character, quoted)
        at = after
    if quoted and holes is None:
        raise _DeclinedError
    parts = [
        piece
        if isinstance(piece, Part)
        else Part(kind="text", text="".join(piece[0]), quoted=piece[1])
        for piece in pieces
    ]
    return make_word(text, start, at, parts)


def _needs_grammar(pair: str, quoted: bool) -> bool:
    if pair[0] == "`" or pair in ("${", "$["):
        return True
    return not quoted and (pair[0] == "'" or pair in ("$'", '$"'))


def _variable_end(text: str, at: int, end: int) -> int:
    braced = text.startswith("${", at)
    first = after = at + 1 + braced
    if after < end and text[after] in "0123456789?#@*!$-":
        after += 1
    else:
        while after < end and text[after] in _NAME:
            after += 1
    if braced:
        return after + 1 if after > first and text.startswith("}", after) else at + 1
    return after


def make_word(text: str, start: int, end: int, parts: Sequence[Part]) -> Word:
    bare = "".join([part.text for part in parts if part.kind == "text" and not part.quoted])
    return Word(
        value="".join([part.text for part in parts]),
        text=text[start:end],
        parts=parts,
        start=start,
        end=end,
        expands=any(part.kind != "text" for part in parts),
        globs="*" in bare
        or "?" in bare
        or "]" in bare.partition("[")[2]
        or ("}" in (braced := bare.partition("{")[2]) and ("," in braced or ".." in braced)),
    )


def assemble(text: str, tokens: Sequence[Token]) -> Script:
    """Group a flat run of tokens into commands and pipelines."""
    script = Script(text=text, pipelines=[])
    commands: list[Command] = []
    items: list[Word | Redirect | Command] = []
    operator, negated, chain_start = ";", False, 0
    for token in (*tokens, "\n"):
        if not isinstance(token, str):
            items.append(token)
        elif token == "!":
            negated = not negated
        elif not items:
            script.broken |= token != "\n"
        else:
            commands.append(_command(text, items))
            items = []
            if token in ("|", "|&"):
                continue
            script.pipelines.append(_pipeline(text, commands, operator, negated))
            commands, negated = [], False
            operator = token if token in ("&&", "||") else ";"
            if operator == ";":
                for pipeline in script.pipelines[chain_start:]:
                    pipeline.background = token == "&"
                chain_start = len(script.pipelines)
    if commands:
        script.pipelines.append(_pipeline(text, commands, operator, negated))
    script.broken |= bool(commands) or operator != ";"
    return script


def _pipeline(text: str, commands: list[Command], operator: str, negated: bool) -> Pipeline:
    start, end = commands[0].start, commands[-1].end
    if negated:
        start = max(text.rfind("!", 0, start), 0)
    source = _source(text, start, end, [each for one in commands for each in one.redirects])
    return Pipeline(
        commands=commands, operator=operator, negated=negated, start=start, end=end, text=source
    )


def _command(text: str, items: Sequence[Word | Redirect | Command]) -> Command:
    start, end = items[0].start, items[-1].end
    command = Command(kind="simple", words=[], assignments=[], redirects=[], start=start, end=end)
    for item in items:
        if isinstance(item, Command):
            command = item.replace(start=start, end=end, redirects=command.redirects)
        elif isinstance(item, Redirect):
            command.redirects.append(item)
        elif not command.words and (assignment := as_assignment(text, item)):
            command.assignments.append(assignment)
        else:
            command.words.append(item)
    command.text = _source(text, start, end, command.redirects)
    return command


def as_assignment(text: str, word: Word) -> Assignment | None:
    """`NAME=value` taken apart, or None if the word is no assignment."""
    name, equals, _ = word.text.partition("=")
    if not (equals and name.removesuffix("+").isidentifier() and name.isascii()):
        return None
    first, *rest = word.parts
    if remainder := first.text[len(name) + 1 :]:
        rest.insert(0, first.replace(text=remainder))
    value = make_word(text, word.start + len(name) + 1, word.end, rest)
    return Assignment(name=name.removesuffix("+"), value=value)


def _source(text: str, start: int, end: int, redirects: Sequence[Redirect]) -> str:
    later = [each.document for each in redirects if each.document and each.target.start >= end]
    return "\n".join([text[start:end], *later])
