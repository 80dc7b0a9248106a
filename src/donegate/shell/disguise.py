"""What the grammar is shown in place of a line. Offsets stay; values come from the real text."""

from __future__ import annotations

import re

_MANY_PIPES = 500
_SEARCHED = 2**16  # for _TRIPS, which is slow on a megabyte of brackets
_ONE_BYTE = bytes(byte if 0 < byte < 128 and byte != 13 else ord("_") for byte in range(256))
# Valid words that the grammar trips over: an escaped blank, a lone `$`, and `==` outside a test.
_TRIPS = re.compile(
    rb"(\\[^ \t]|\$\$|\[\[? [^\n]{0,300}? \]|\(\([^\n]{0,300}?\)\))"
    rb"""|\\[ \t]|\$(?![\w{(\['"?#@*!-])|(?<=\s)=[=~]"""
)
_PIPE = re.compile(rb"(?<![|>])\|(?![|>&])")


def for_grammar(text: str) -> bytearray:
    """One byte for each character, so that the tree's offsets are the text's."""
    source = text.replace("\x80", "_").replace("?", "\x80").encode("latin-1", "replace")
    source = source.replace(b"?", b"_").replace(b"\x80", b"?").translate(_ONE_BYTE)
    head = _TRIPS.sub(lambda found: found[1] or b"_" * len(found[0]), source[:_SEARCHED])
    source = head + source[_SEARCHED:]
    if source.count(b"|") > _MANY_PIPES:
        # An error at the end of a long pipeline costs quadratic time and memory. After `&`, none.
        source = _PIPE.sub(b"&", source.replace(b"|&", b"| "))
    return bytearray(source + b"\n")
