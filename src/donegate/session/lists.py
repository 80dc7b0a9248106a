"""Finding the list in a prompt, as people really type one."""

from __future__ import annotations

import re
import textwrap

from markdown_it import MarkdownIt

# Markers that Markdown does not know. "3.5 seconds" and "e.g." start no item.
_OTHER_MARKER = re.compile(
    r"^([ \t]*)(?:[•◦▪‣●・①-⑦]|[–—] |[(（]\d[)）]|\d[、．）]"
    r"|[１-９][.)]|\d[.)](?=[^\W\d])|[a-g][.)] )\s*",
    re.MULTILINE,
)
# Where a paste has no fence, its dashes and numbers are still not the person's.
_PASTED = re.compile(
    r"^(?:diff --git |@@ -\d|Traceback \(most recent|={5,}|\s*\d+ (?:passing|failing)\b"
    r"|(?:FAILED|FAIL|ERROR) \S|\s*[-+] (?i:expected|received)\b *[-+\d ]*$"
    r"|\s+at .*:\d+|\[?\d{4}-\d\d-\d\d[ T]\d\d:|npm (?:ERR!|error) |\$ \S|[\w-]+:\n +[\w-]+:)",
    re.MULTILINE,
)
_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.MULTILINE | re.DOTALL)
_ITEM = re.compile(r"^([ \t]*)(?:[-*+]|\d{1,2}[.)])[ \t]+(?![-*+] [-*+])", re.MULTILINE)
_CHECKBOX = re.compile(r"^\[[ xX]\]\s*")


def _reindent(text: str) -> str:
    """People nest by any indent, and indent whole lists. Markdown is stricter about both."""
    depths = sorted({len(found[1].expandtabs(4)) for found in _ITEM.finditer(text)})
    return _ITEM.sub(lambda item: "  " * depths.index(len(item[1].expandtabs(4))) + "- ", text)


def top_level_items(prompt: str) -> list[str]:
    """Each with its nested items, outside code and quotes. None in a prompt with a heading."""
    text = textwrap.dedent(prompt.replace("\r\n", "\n").replace("\xa0", " "))
    text = _PASTED.split(_FENCED.sub("", text), maxsplit=1)[0]
    tokens = MarkdownIt("commonmark").parse(_reindent(_OTHER_MARKER.sub(r"\1- ", text)))
    if any(token.type == "heading_open" and token.level == 0 for token in tokens):
        return []
    items: list[list[str]] = []
    inside = False
    for token in tokens:
        if token.level == 1 and token.type in ("list_item_open", "list_item_close"):
            inside = token.type == "list_item_open"
            items += [[]] if inside else []
        elif inside and token.type == "inline":
            items[-1].append(_CHECKBOX.sub("", token.content))
    return ["; ".join(parts) for parts in items if any(parts)]
