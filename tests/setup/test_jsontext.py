import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from donegate.clients.jsontext import BrokenFileError, Document

FILE = Path("settings.json")
KEYS = st.text('ab,:"{[ é\\', max_size=3)
VALUES = st.recursive(
    st.none() | st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=150)
@given(
    st.dictionaries(KEYS, VALUES, max_size=3),
    st.lists(VALUES, max_size=2),
    VALUES,
    st.sampled_from([None, 1, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_an_insertion_means_what_it_says_and_can_be_undone(
    rest, items, new, indent, newline, first
):
    text = json.dumps({**rest, "list": items}, indent=indent).replace("\n", newline)
    document = Document(text, FILE)
    document.insert(["list"], [new], first=first)
    assert json.loads(document.text) == {**rest, "list": [new, *items] if first else [*items, new]}
    document.remove(["list", 0 if first else len(items)])
    assert document.text == text


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b'{\n  // mine\n  "a": 1\n}', ":2: not valid JSON: comments"),
        (b'{\n  "a": 1,\n}', ":2: not valid JSON: the last item takes no comma"),
        (b"[]", ":1: the file must hold one JSON object"),
        ('{"a": 1}'.encode("utf-16"), "save the file as UTF-8"),
        (b'{"a":' + b"[" * 5000 + b"]" * 5000 + b"}", "nested"),
        (b" " * 2**21, "1 MiB"),
    ],
    ids=["comment", "comma", "list", "utf-16", "deep", "large"],
)
def test_a_broken_file_is_named_with_its_line(tmp_path, data, said):
    (tmp_path / FILE).write_bytes(data)
    with pytest.raises(BrokenFileError, match=said):
        Document.read(tmp_path / FILE)
