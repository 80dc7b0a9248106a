"""`[[format]]` and `[[lint]]` entries."""

import json

import pytest

SQUEEZE = '#!/bin/sh\nnew=$(tr -s " " < "${1#--file=}") && echo "$new" > "${1#--file=}"\n'
ODD_NAME = "-a b'\"$(touch x)`touch x`;.sql"


def entry(table, run, more=""):
    return {"donegate.toml": f"[[{table}]]\nrun = {json.dumps(run)}\n{more}\n", "fmt": SQUEEZE}


@pytest.mark.parametrize(
    "run",
    ["./fmt {file}", "./fmt '{file}'", './fmt "--file={file}"', "./fmt", "cd . && ./fmt {file}"],
)
def test_a_file_name_stays_text(repo, edit, run):
    repo.commit(entry("format", run))
    text, note = edit(ODD_NAME, "select   1\n")
    assert text == "select 1\n"
    assert "Read it again" in note
    assert not (repo.path / "x").exists()


def test_an_odd_name_is_not_written_into_an_inner_script(repo, edit):
    repo.commit(entry("format", "sh -c './fmt {file}'"))
    assert edit("plain.sql", "select   1\n")[0] == "select 1\n"
    assert edit("$(touch x).sql", "select   1\n")[0] == "select   1\n"
    assert not (repo.path / "x").exists()


def test_an_entry_keeps_to_its_paths_and_to_formatted_files(repo, edit):
    files = {"neat.sql": "a b\n", "untidy.sql": "a   b\n"}
    repo.commit({**entry("format", "./fmt {file}", 'paths = ["*.sql"]'), **files})
    texts = [edit(name, "a   c\n")[0] for name in (*files, "notes.txt")]
    assert texts == ["a c\n", "a   c\n", "a   c\n"]


def test_an_entry_replaces_the_built_in_formatter(repo, edit):
    repo.commit({**entry("format", "./fmt {file}"), "ruff.toml": ""})
    assert edit("a.py", "x=[1,   2]\n")[0] == "x=[1, 2]\n"


@pytest.mark.parametrize(
    ("run", "said"),
    [(": > {file}; echo no luck; exit 3", "no luck"), (": > {file}; sleep 60", "timed out")],
)
def test_a_command_that_fails_halfway_loses_nothing(repo, edit, run, said):
    repo.commit(entry("format", run, "timeout = 2"))
    text, note = edit("a.sql", "select 1\n")
    assert text == "select 1\n"
    assert said in note


@pytest.mark.parametrize("flags", ["", "--output-format=concise", "--output-format=pylint"])
def test_only_new_findings_are_fed_back(repo, edit, flags):
    repo.commit({**entry("lint", f"ruff check --select F {flags} {{file}}"), "a.py": "import os\n"})
    assert edit("a.py", "# moved down\nimport os\n")[1] == ""
    text, note = edit("a.py", "import sys\n\nimport os\n")
    assert "a.py:1" in note
    assert "`sys`" in note
    assert "`os`" not in note
    assert text == "import sys\n\nimport os\n"


def test_findings_in_other_files_are_left_out(repo, edit):
    repo.commit({**entry("lint", "mypy --cache-dir=/dev/null {file}"), "b.py": "x: int = 'b'\n"})
    note = edit("a.py", "import b\ny: str = 1\n")[1]
    assert "a.py:2" in note
    assert "b.py" not in note


def test_eslint(repo, edit):
    rules = 'module.exports = [{ rules: { "no-undef": "error" } }];'
    repo.commit({**entry("lint", "eslint {file}"), "eslint.config.js": rules, "a.js": "old();\n"})
    note = edit("a.js", "fresh();\nold();\n")[1]
    assert "'fresh'" in note
    assert "'old'" not in note


def test_of_two_equal_findings_the_new_one_is_named(repo, edit):
    run = "grep -Hn TODO {file} | sed 's/TODO.*/unfinished/'"
    repo.commit({**entry("lint", run), "a.txt": "TODO old\n"})
    note = edit("a.txt", "TODO new\nTODO old\n")[1]
    assert note.splitlines()[1:] == ["  a.txt:1: unfinished"]


def test_a_finding_holds_no_secret(repo, edit):
    repo.commit({**entry("lint", "echo bad {file}; cat .env; exit 1"), ".gitignore": ".env\n"})
    repo.write(".env", "API_TOKEN=dummy-4f9c2b7e1a\n")
    note = edit("a.txt", "text\n")[1]
    assert "API_TOKEN" in note
    assert "4f9c2b7e1a" not in note


def test_a_missing_linter_is_named(repo, edit):
    repo.commit(entry("lint", "no-such-linter {file}"))
    assert "could not be started" in edit("a.py", "x = 1\n")[1]
