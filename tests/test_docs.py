"""The manual's examples run, and its reference agrees with the program."""

import json
import re
import shlex

import pytest
from support.repo import PROJECT

from donegate import cli, config
from donegate.config import parse, schema

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def examples(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.startswith("donegate ")]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "toml")], ids=lambda page: page.name
)
def test_every_config_example_is_valid(page):
    for block in blocks(page, "toml"):
        assert parse.tables(block.encode())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
def test_every_command_example_runs(page, repo):
    """With no network, so one that names a server or a missing file gives its clear error."""
    test = "import unittest\nclass Test(unittest.TestCase):\n    def test_it(self): pass\n"
    repo.commit({"pyproject.toml": '[project]\nname = "shop"\n', "tests/test_it.py": test})
    for line in examples(page):
        done = repo.sh(f"unshare -rn bash -c {shlex.quote(line)}", check=False)
        assert "usage:" not in done.stderr and "Traceback" not in done.stderr, line + done.stderr
        assert done.returncode == 0 or (done.stdout + done.stderr).strip(), line


def test_the_quick_start_ends_verified(repo):
    test = "def test_it():\n    assert True\n"
    repo.commit({"pyproject.toml": "[tool.pytest.ini_options]\n", "tests/test_it.py": test})
    said = [repo.sh(line).stdout for line in examples(PROJECT / "README.md")]
    assert said[-1].startswith("verified")


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_reference_is_complete():
    commands, keys = ((PROJECT / f"docs/{name}.md").read_text() for name in ("commands", "config"))
    assert [name for name in cli.COMMANDS if f"`{name}`" not in commands] == []
    for table in config.TABLES:
        assert [name for name, key in schema.keys(table).items() if key.help not in keys] == []
    readme = (PROJECT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_saved_schema_is_current(repo):
    saved = json.loads((PROJECT / "docs/donegate.schema.json").read_text())
    assert saved == json.loads(repo.sh("donegate schema").stdout)


def test_completion_completes(repo):
    ask = 'COMP_WORDS=(donegate ver); COMP_CWORD=1; _shtab_donegate; echo "${COMPREPLY[@]}"'
    assert repo.sh(f"source <(donegate completion bash); {ask}").stdout.split() == ["verify"]
