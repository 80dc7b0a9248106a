import json

import pytest

from donegate import cli

TEXT = """\
# a comment = with a sign
export API_TOKEN=abc123 # note
EMPTY=
spaced = 'x'
CERT="line one
INSIDE=of a value
"
KEY=-----BEGIN PRIVATE KEY-----
TUlJRXZRSUJBREFO=
-----END PRIVATE KEY-----
//registry.example.com/:_authToken=npm_1
"""


@pytest.mark.parametrize(
    "data",
    [TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig")],
    ids=["plain", "windows"],
)
def test_only_names_are_listed(tmp_path, capsys, data):
    (file := tmp_path / ".env").write_bytes(data)
    assert cli.main(["keys", str(file)]) == 0
    assert capsys.readouterr().out.splitlines() == [
        *("API_TOKEN", "EMPTY (empty)", "spaced", "CERT", "KEY"),
        "//registry.example.com/:_authToken",
    ]


def test_json_and_the_default_file(tmp_path, capsys, monkeypatch):
    (tmp_path / ".env").write_text("A=1\nB=\n")
    monkeypatch.chdir(tmp_path)
    assert cli.main(["keys", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == [
        {"name": "A", "empty": False},
        {"name": "B", "empty": True},
    ]


def test_a_bare_key_is_not_taken_for_a_name(tmp_path, capsys):
    (file := tmp_path / "a.key").write_text("c2VjcmV0S2V5TWF0ZXJpYWw=\n")
    assert cli.main(["keys", str(file)]) == 0
    assert "c2Vj" not in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("data", "cause"), [(None, "does not exist"), ("A=1".encode("utf-16"), "not UTF-8")]
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, capsys, data, cause):
    if data:
        (tmp_path / ".env").write_bytes(data)
    assert cli.main(["keys", str(tmp_path / ".env")]) == cli.BROKEN_EXIT
    assert cause in capsys.readouterr().err
