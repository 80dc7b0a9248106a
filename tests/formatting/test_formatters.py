"""The built-in formatters, with the real programs."""

import os
import subprocess
import sys

import pytest
from support.repo import NODE_MODULES

from donegate.formatting import choice

RUFF = {"ruff.toml": "line-length = 88\n"}
BLACK = {"pyproject.toml": "[tool.black]\n"}
CARGO = {"Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n'}
GO = {"go.mod": "module a\n"}
# The project's files, the edited file, and its text as written and as formatted.
PROJECTS = {
    "ruff": (RUFF, "a.py", "import os\nx=[1,2]\n", "import os\n\nx = [1, 2]\n"),
    "black": (BLACK, "a.py", "import os\nx=[1,2]\n", "import os\n\nx = [1, 2]\n"),
    "biome": ({"biome.json": "{}"}, "a.ts", "import a from 'a'\n", 'import a from "a";\n'),
    "prettier": ({".prettierrc": "{}"}, "a.ts", "import a from 'a'\n", 'import a from "a";\n'),
    "gofmt": (GO, "a.go", 'package a\nimport "os"\n', 'package a\n\nimport "os"\n'),
    "rustfmt": (CARGO, "a.rs", "use a;\nasync fn f(){}\n", "use a;\nasync fn f() {}\n"),
}
each_formatter = pytest.mark.parametrize("name", PROJECTS)


@each_formatter
def test_a_new_file_is_formatted_and_keeps_its_unused_import(repo, edit, name):
    files, path, written, formatted = PROJECTS[name]
    repo.commit(files)
    text, note = edit(f"sub é/-$(touch x) [{path}", written)
    assert text == formatted
    assert f"with {name}" in note
    assert not (repo.path / "x").exists()


@each_formatter
def test_a_formatted_file_keeps_its_mode_and_line_endings(repo, edit, name):
    files, path, written, formatted = PROJECTS[name]
    repo.commit({**files, path: formatted.replace("\n", "\r\n")})
    (repo.path / path).chmod(0o751)
    text, _ = edit(path, written.replace("\n", "\r\n"))
    assert text == formatted.replace("\n", "\r\n")
    assert (repo.path / path).stat().st_mode & 0o777 == 0o751


@each_formatter
def test_a_file_that_was_never_formatted_is_left_so(repo, edit, name):
    files, path, written, _ = PROJECTS[name]
    repo.commit({**files, path: written})
    assert edit(path, written + "\n\n") == (written + "\n\n", "")


@each_formatter
def test_a_syntax_error_changes_nothing(repo, edit, name):
    files, path, *_ = PROJECTS[name]
    repo.commit(files)
    assert edit(path, "x  = (((\n") == ("x  = (((\n", "")


@pytest.mark.parametrize("name", ["ruff", "prettier", "gofmt", "rustfmt"])
def test_an_installed_formatter_is_not_used_unless_the_project_sets_it_up(repo, edit, name):
    _, path, written, _ = PROJECTS[name]
    repo.commit({"pyproject.toml": '[project]\nname = "a"\n', "package.json": "{}"})
    assert edit(path, written) == (written, "")


PRE_COMMIT = "repos:\n  - repo: x\n    hooks:\n      - id: ruff\n      - id: ruff-format\n"


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("ruff", {"ruff.toml": 'extend-exclude = ["gen"]\n'}),
        ("ruff", {"ruff.toml": '[format]\nexclude = ["gen/*"]\n'}),
        ("ruff", {".gitignore": "gen/\n"}),
        ("ruff", {".pre-commit-config.yaml": f"exclude: ^gen/\n{PRE_COMMIT}"}),
        ("ruff", {".pre-commit-config.yaml": f"{PRE_COMMIT}        exclude: '^gen/' # made\n"}),
        ("ruff", {".pre-commit-config.yaml": f"exclude: |\n  (?x)^(\n    gen/\n  )\n{PRE_COMMIT}"}),
        ("black", {"pyproject.toml": "[tool.black]\nextend-exclude = '''\n/(\n gen\n)/\n'''\n"}),
        ("black", {"pyproject.toml": "[tool.black]\nforce-exclude = 'gen'\n"}),
        ("biome", {"biome.json": '{"files": {"includes": ["**", "!gen"]}}'}),
        ("prettier", {".prettierignore": "gen\n"}),
        ("prettier", {".prettierignore": "gen\n", "gen/.prettierrc": "{}"}),
        ("rustfmt", {"rustfmt.toml": 'ignore = ["gen"]\n'}),
    ],
)
def test_excludes_are_honoured(repo, edit, name, files):
    project, path, written, formatted = PROJECTS[name]
    repo.commit({**project, **files})
    assert edit(f"gen/{path}", written) == (written, "")
    assert edit(f"src/{path}", written)[0] == formatted


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"pyproject.toml": "[tool.ruff]\nline-length = 99\n[tool.black]\n"}, "black"),
        ({**RUFF, "pyproject.toml": '[dependency-groups]\ndev = ["ruff", "black>=24"]\n'}, "black"),
        ({**RUFF, "requirements-dev.txt": "black==24.1\n"}, "black"),
        ({**RUFF, ".pre-commit-config.yaml": "    - id: ruff\n    - id: black\n"}, "black"),
        ({**BLACK, "pkg/ruff.toml": "line-length = 99\n"}, "black"),
        ({**BLACK, "pkg/pyproject.toml": "[tool.ruff]\n"}, "ruff"),
        ({**BLACK, ".pre-commit-config.yaml": PRE_COMMIT}, "ruff"),
        ({"pyproject.toml": "\ufeff[tool.ruff.format]  # ours\r\n"}, "ruff"),
        ({"pyproject.toml": "[tool.ruff.lint]\n", "Makefile": "fmt:\n\truff format\n"}, "ruff"),
        ({"pyproject.toml": "[tool.ruff.lint]\n"}, None),
        ({"pyproject.toml": "[tool.ruff]\n[tool.yapf]\n"}, None),
        ({"pyproject.toml": '[tool.isort]\nprofile = "black"\n# [tool.black]\n'}, None),
        ({"requirements.txt": "blacksheep\n"}, None),
    ],
)
def test_which_python_formatter_a_project_uses(repo, files, chosen):
    for name, text in {**files, "pkg/a.py": ""}.items():
        repo.write(name, text)
    assert [name for name, _ in choice.formatters(repo.root, "pkg/a.py")] == [chosen][
        : bool(chosen)
    ]


def test_biome_as_a_linter_leaves_the_layout_to_prettier(repo, edit):
    repo.commit({"biome.json": '{"formatter": {"enabled": false}}', ".prettierrc": "semi: false"})
    assert edit("a.js", "x=1;\n")[0] == "x = 1\n"


def test_each_project_of_a_monorepo_has_its_own_settings(repo, edit):
    repo.commit({"one/ruff.toml": '[format]\nquote-style = "single"\n', "two/ruff.toml": ""})
    texts = [edit(f"{folder}/a.py", 'x="a"\n')[0] for folder in ("one", "two", "three")]
    assert texts == ["x = 'a'\n", 'x = "a"\n', 'x="a"\n']


def test_the_projects_own_copy_of_the_program_comes_first(repo, edit):
    real = os.path.join(os.path.dirname(sys.executable), "ruff")
    repo.commit({**RUFF, ".venv/bin/ruff": f'#!/bin/sh\necho run >> runs\nexec "{real}" "$@"\n'})
    assert edit("a.py", "x = 1\n") == ("x = 1\n", "")
    assert edit("a.py", "x = 2\n") == ("x = 2\n", "")
    assert (repo.path / "runs").read_text().split() == ["run", "run"]  # one for each edit


def test_a_missing_program_is_no_error(repo, edit, monkeypatch):
    repo.commit(RUFF)
    monkeypatch.setenv("PATH", str(repo.path))
    assert edit("a.py", "x=1\n") == ("x=1\n", "")


def test_rustfmt_follows_no_mod_and_takes_the_workspaces_edition(repo, edit):
    repo.commit(
        {
            "Cargo.toml": '[workspace.package]\nedition = "2021"\n',
            "a/Cargo.toml": "[package]\nedition.workspace = true\n",
            "a/src/other.rs": "fn g(){}\n",
        }
    )
    assert (
        edit("a/src/lib.rs", "mod other;\nasync fn f(){}\n")[0] == "mod other;\nasync fn f() {}\n"
    )
    assert (repo.path / "a/src/other.rs").read_text() == "fn g(){}\n"


def test_a_plugin_that_drops_imports_is_not_obeyed(repo, edit):
    plugin = f"""
        const {{ parsers }} = require("{NODE_MODULES}/prettier/plugins/babel");
        const preprocess = (text) => text.replace(/^import.*/, "");
        exports.parsers = {{ babel: {{ ...parsers.babel, preprocess }} }};
    """
    repo.commit({".prettierrc": '{"plugins": ["./tidy.cjs"]}', "tidy.cjs": plugin})
    assert edit("a.js", "x=1\n")[0] == "x = 1;\n"
    assert edit("b.js", "import fs from 'fs'\nx=1\n")[0] == "import fs from 'fs'\nx=1\n"


@pytest.mark.parametrize(
    ("committed", "result"), [("x = 1\n", "x = 2\n"), ("x=1\n", "x=2\n"), (None, "x = 2\n")]
)
def test_head_speaks_where_the_client_does_not(repo, edit, committed, result):
    repo.commit({**RUFF, **({"a.py": committed} if committed else {})})
    assert edit("a.py", "x=2\n", told=False)[0] == result


def test_formatting_resumes_after_a_passing_syntax_error(repo, edit):
    repo.commit({**RUFF, "a.py": "x = 1\n"})
    edit("a.py", "x = (\n")
    assert edit("a.py", "x=2\n")[0] == "x = 2\n"


def test_a_byte_order_mark_stays_and_another_encoding_is_left_alone(repo, edit):
    repo.commit({**RUFF, "a.py": "\ufeffx = 1\n"})
    assert edit("a.py", "\ufeffx=2\n")[0] == "\ufeffx = 2\n"
    edit("b.py", latin := "# coding: latin-1\nx='é'\n".encode("latin-1"))
    assert (repo.path / "b.py").read_bytes() == latin


def test_it_can_be_switched_off(repo, edit):
    repo.commit({**RUFF, "donegate.toml": "[formatting]\nenabled = false\n"})
    assert edit("a.py", "x=1\n") == ("x=1\n", "")


def test_a_file_with_no_formatter_loads_nothing_costly(repo):
    repo.commit({"pyproject.toml": "[project]\n", "a.py": "x=1\n"})
    script = f"""
import sys
before = set(sys.modules)
from donegate import config, events, formatting
tool = events.Tool(kind="edit", paths=({str(repo.path / "a.py")!r},))
formatting.after_edit(events.Event(tool=tool), config.Config())
print(*set(sys.modules) - before)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "donegate.formatting" in loaded
    assert {"re", "tomllib", "subprocess", "donegate.process"}.isdisjoint(loaded)
