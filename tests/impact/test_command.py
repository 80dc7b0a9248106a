"""`donegate impact`, and what the search costs and shows."""

import json
import re
import shlex
import subprocess
import sys
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from donegate import cli, impact
from donegate.impact import literals, signatures
from donegate.impact.documents import Document
from donegate.impact.edits import Edit

SHOP = {
    "shop/__init__.py": "",
    "shop/pricing.py": "def net_price(amount):\n    return amount + 1\n",
    "shop/cart.py": "from shop.pricing import net_price\n",
    "shop/api.py": "from . import cart\n",
    "tests/test_api.py": "from shop import api\n",
    "tests/test_other.py": "cart = 1\n",
}
RENAME = {"shop/pricing.py": ("net_price", "net_cost")}


def test_json_names_the_place_and_the_tests_that_reach_it(repo, change):
    change(SHOP, RENAME)
    (row,) = json.loads(repo.sh("cd tests && donegate impact --json").stdout)
    assert (row["path"], row["line"], row["name"]) == ("shop/cart.py", 1, "net_price")
    assert "net_cost" in row["why"]
    assert row["tests"] == ["tests/test_api.py"]


@pytest.mark.parametrize(
    ("project", "test"),
    [
        ({"a.go": 'package a\nvar x = Get("old_key")\n', "b_test.go": "package a\n"}, "b_test.go"),
        ({"src/a.rs": 'fn f() { get("old_key"); }\n#[test]\nfn t() {}\n'}, "src/a.rs"),
        (
            {
                "lib/a.js": "get('old_key');\n",
                "index.js": "require('./lib/a');\n",
                "test/all.js": "require('..');\n",
            },
            "test/all.js",
        ),
        (
            {
                "templates/page.html": "<p>{{ old_key }}</p>\n",
                "views.py": "render('page.html')\n",
                "test_views.py": "import views\n",
            },
            "test_views.py",
        ),
    ],
)
def test_tests_are_found_in_each_languages_way(change, project, test):
    outcome = change({**project, "app.yml": "old_key: 1\n"}, {"app.yml": ("old_key", "new_key")})
    assert [row["tests"] for row in outcome.rows] == [[test]]


def test_a_base_is_compared_from_where_the_branches_part(repo, change):
    repo.commit(SHOP).sh("git switch -qc work")
    change({}, RENAME)
    repo.commit().sh("git switch -q main")
    repo.commit({"shop/api.py": "def later(): ...\n", "b.py": "from shop.api import later\n"})
    shown = repo.sh("git switch -q work && donegate impact --base main").stdout
    assert "shop/cart.py:1" in shown
    assert "later" not in shown
    assert "Nothing has changed" in repo.sh("donegate impact --base HEAD").stdout


@pytest.mark.parametrize("command", ["donegate impact --base nope", "cd .. && donegate impact"])
def test_usage_errors(repo, command):
    done = repo.commit(SHOP).sh(command, check=False)
    assert done.returncode == 2
    assert re.search("nope is no revision|no git repository", done.stderr)


def test_a_repository_with_no_commit(repo):
    repo.write("a.py", "x = 1\n")
    assert json.loads(repo.sh("donegate impact --json").stdout) == []


def test_no_secret_is_shown(change):
    secret = "dummy-4f9c2b7e1a"
    project = {
        ".env": f"API_TOKEN={secret}\n",
        "app.py": "getenv('API_TOKEN')\n",
        "run.sh": f"API_TOKEN={secret} ./app\n",
    }
    outcome = change(project, {"app.py": ("API_TOKEN", "API_KEY")})
    shown = [(row["path"], row["text"]) for row in outcome.rows]
    assert shown == [("run.sh", "API_TOKEN=[masked] ./app"), (".env", "API_TOKEN")]
    assert ".env" not in outcome.flags[0].message
    assert secret not in repr((outcome.rows, outcome.flags))


def test_odd_file_names_and_the_users_grep_settings(repo, change):
    repo.sh("git config grep.lineNumber true && git config grep.patternType fixed")
    name = "shop/a b:é\n.py"
    outcome = change({**SHOP, name: SHOP["shop/cart.py"]}, RENAME)
    assert {row["path"] for row in outcome.rows} == {name, "shop/cart.py"}


def test_a_passed_deadline_ends_the_search(change):
    outcome = change(SHOP, RENAME)
    assert outcome.flags
    assert impact.find_flags(outcome.diff, deadline=0) == []


@pytest.mark.parametrize("edit", [("+ 1", "- 2"), ("+ 1", "+ 1\nother = len('new')")])
def test_an_edit_that_removes_no_word_loads_nothing_costly(repo, change, edit):
    change(SHOP, {"shop/pricing.py": edit})
    script = """
import sys
before = set(sys.modules)
from donegate import impact
from donegate.tree import content, snapshot
root = sys.argv[1]
diff = content.Diff(root, snapshot.of_commit(root, "HEAD"), snapshot.take(root))
assert diff.changes and impact.find_flags(diff, float("inf")) == []
print(*set(sys.modules) - before)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script, repo.root], text=True).split()
    assert [name for name in loaded if "impact" in name] == ["donegate.impact"]
    assert {"re", "tree_sitter"}.isdisjoint(loaded)


def test_the_skills_commands_parse():
    skill = files("donegate.impact").joinpath("skill/SKILL.md").read_text()
    commands = [
        shlex.split(line)[1:] for line in skill.splitlines() if line.startswith("donegate ")
    ]
    assert skill.startswith("---\nname: what-could-break\n")
    parsed = [cli.build_parser(words[0]).parse_args(words).command for words in commands]
    assert parsed == ["impact", "claim"]


PIECES = (
    "def class fn func use import from name a_b ( ) { } < ' \" ` : = . , # é \ufeff \r \n \n --a /b"
)
texts = st.lists(st.sampled_from([*PIECES.split(" "), " ", " "]), max_size=30).map("".join)


@settings(max_examples=300)
@given(st.sampled_from(["py", "ts", "js", "go", "rs", "sql", "html", "yml", "sh"]), texts, texts)
def test_half_written_files_are_read_without_a_crash(ending, old, new):
    edit = Edit(Document(f"a.{ending}", old), Document(f"a.{ending}", new), not new)
    list(signatures.changed(edit))
    for name, lines in edit.lost.items():
        assert edit.successor(lines[0], name) != name
        for mention in edit.old.mentions(name):
            literals.declared_as(mention, edit.old)
            assert mention.text == edit.old.lines[mention.line - 1].rstrip("\r")
