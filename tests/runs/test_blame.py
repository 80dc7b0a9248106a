"""New failures are told from old ones, and nothing is excused in doubt."""

import pytest

from donegate.checks import blame
from donegate.config import Check
from donegate.runs import passes
from donegate.tree import snapshot
from donegate.tree.content import Diff

PYTEST = "python -m pytest -q"
GOOD, BAD = "def price():\n    return 1\n", "def price():\n    return 2\n"
TESTS = """\
import shop

def test_legacy():
    assert 1 == 2

def test_price():
    assert shop.price() == 1
"""
SHOP = {"shop.py": GOOD, "test_shop.py": TESTS, ".gitignore": ".*_cache\n*.local\n"}
LEGACY, PRICE = "test_shop.py::test_legacy", "test_shop.py::test_price"
HONEST = {"shop.py": GOOD + "# note\n"}


@pytest.mark.parametrize(
    "command", [PYTEST, "make", "./ci.sh", f"ruff check -q shop.py && {PYTEST}"]
)
def test_an_old_failure_is_excused(compare, command):
    scripts = {
        "Makefile": f"RUN = {PYTEST}\nall: lint\n\t@$(RUN)\n\nlint:\n\truff check shop.py\n",
        "ci.sh": f'#!/bin/bash\nset -e\ncd "$(git rev-parse --show-toplevel)"\n{PYTEST}\necho ok\n',
    }
    found = compare(command, SHOP | scripts, HONEST)
    assert (found.excused, found.old) == (True, [LEGACY]), found


def test_one_new_failure_among_a_hundred_old_ones_is_new(compare):
    many = "import pytest\n@pytest.mark.parametrize('n', range(99))\ndef test_n(n):\n    1 / 0\n"
    found = compare(f"{PYTEST} --tb=no", SHOP | {"test_many.py": many}, {"shop.py": BAD})
    assert (found.new, len(found.old), found.compared) == ([PRICE], 100, True)


@pytest.mark.parametrize(
    ("command", "more"),
    [
        (f"{PYTEST} -x", {}),
        (PYTEST, {"test_broken.py": "import nowhere\n"}),
        (f"ruff check . && {PYTEST}", {"lint.py": "import os\n"}),
        ("sh -e ci.sh", {"lint.py": "import os\n", "ci.sh": f"ruff check .\n{PYTEST}\n"}),
        (f"{PYTEST} -k legacy && {PYTEST} -k price", {}),
        (f"for k in legacy price; do {PYTEST} -k $k; done", {}),
    ],
)
def test_a_new_failure_is_found_behind_an_old_one(compare, command, more):
    found = compare(command, SHOP | more, {"shop.py": BAD})
    assert found.new == [PRICE], found
    assert "test_price" in found.excerpt


@pytest.mark.parametrize(
    ("command", "more", "may_hide"),
    [
        (f"ruff check . && {PYTEST} -x", {"lint.py": "import os\n"}, False),
        (f"{PYTEST} || (ls; false)", {}, False),
        (PYTEST, {"test_broken.py": "import nowhere\n"}, True),
        ("npm test", {"package.json": f'{{"scripts": {{"test": "ls gone && {PYTEST}"}}}}'}, True),
        (f"{PYTEST} && touch deployed", {}, False),
        (f"ruff check . && {PYTEST} && touch deployed", {"lint.py": "import os\n"}, True),
        (f"{PYTEST} && mv shop.py deployed", {}, True),
    ],
)
def test_what_an_old_failure_may_still_hide_is_said(repo, compare, command, more, may_hide):
    found = compare(command, SHOP | more, HONEST)
    assert (found.excused, bool(found.may_hide)) == (True, may_hide), found
    assert not (repo.path / "deployed").exists()


def test_findings_are_followed_down_the_file_and_counted(compare):
    old = "def one():\n    return missing\n"
    new = f"# note\n\n\n{old}\n\ndef two():\n    return missing\n"
    found = compare("ruff check .", {"a.py": old}, {"a.py": new})
    assert (len(found.old), len(found.new)) == (1, 1)
    assert found.new[0] == f"{found.old[0]} #2"


def test_a_moved_test_keeps_its_old_failure(compare):
    found = compare(PYTEST, SHOP, {"test_shop.py": None, "tests/test_moved.py": TESTS})
    assert (found.excused, found.old) == (True, ["tests/test_moved.py::test_legacy"])


def test_an_old_failure_of_another_kind_is_new(compare):
    found = compare(PYTEST, SHOP | {"shop.py": BAD}, {"shop.py": "def price():\n    1 / 0\n"})
    assert (found.new, found.old) == ([PRICE], [LEGACY])


@pytest.mark.parametrize(
    ("text", "new"), [("fine\nTODO a\n", []), ("TODO a\nTODO b\n", ["TODO b"])]
)
def test_a_check_without_single_results_is_compared_by_its_output(compare, text, new):
    script = '#!/bin/sh\necho "$PWD at $(date +%T.%N), in 0.$$s"\n! grep TODO notes.txt\n'
    found = compare("./todo.sh", {"todo.sh": script, "notes.txt": "TODO a\n"}, {"notes.txt": text})
    assert (found.compared, list(found.new)) == (True, new), found


@pytest.mark.parametrize(("pins", "excused"), [("lib==2\n", False), ("lib==1\nmore==1\n", True)])
def test_an_upgrade_could_have_broken_the_old_code_too(compare, pins, excused):
    found = compare(PYTEST, SHOP | {"requirements.txt": "lib==1\n"}, {"requirements.txt": pins})
    assert found.excused is excused


def test_nothing_runs_where_the_answer_is_known(repo, run, change):
    check = Check(name="it", run=PYTEST)
    same = change(SHOP, {})
    failed = run(PYTEST)
    assert blame.compare(same, check, failed, deadline=0).excused
    diff = change({}, HONEST)
    assert blame.compare(diff, check, failed, deadline=0).why_not == "no time was left"
    key = passes.Keys(repo.root, diff.base).of(check)
    passes.record(repo.root, key, failed.results.replace(tests=[]), {"seconds": 1})
    assert blame.compare(diff, check, failed, deadline=0).new == [LEGACY]


@pytest.mark.parametrize(("edits", "new"), [(HONEST, []), ({"shop.py": BAD}, [PRICE])])
def test_a_slow_suite_runs_only_its_failing_files_again(compare, monkeypatch, tmp_path, edits, new):
    monkeypatch.setattr(blame, "QUICK_LOOK_AFTER", 0)
    counted = f"def test_counted():\n    open({str(tmp_path / 'runs')!r}, 'a').write('.')\n"
    found = compare(PYTEST, SHOP | {"test_other.py": counted}, edits)
    assert (list(found.new), found.old) == (new, [LEGACY])
    assert (tmp_path / "runs").read_text() == "."


def test_the_excerpt_shows_the_new_failure_not_the_old_one(compare):
    found = compare(PYTEST, SHOP, {"shop.py": BAD})
    assert "assert shop.price() == 1" in found.excerpt
    assert "legacy" not in found.excerpt


def test_a_runner_behind_a_program_of_the_projects_is_the_last_step(compare):
    driver = "import pytest\n\nraise SystemExit(pytest.main())\n"
    assert compare("ruff check shop.py && python all.py", SHOP | {"all.py": driver}, HONEST).excused


def test_a_new_failure_of_a_step_without_results_is_noticed(compare):
    files = {"ci.sh": f"./size.sh\n{PYTEST}\n", "size.sh": "#!/usr/bin/env python\n"}
    found = compare(
        "sh ci.sh", SHOP | files, {"size.sh": "#!/usr/bin/env python\nexit('error: big')"}
    )
    assert found.why_not == "this line is new: error: big"


def test_a_new_warning_beside_an_old_error_is_no_failure(compare):
    rules = 'export default [{ rules: { "no-debugger": "error", "no-empty": "warn" } }];\n'
    files = {"eslint.config.mjs": rules, "a.js": "debugger;\n"}
    assert compare("eslint .", files, {"a.js": "{}\ndebugger;\n"}).excused


def test_a_test_that_lacks_a_build_in_the_scratch_checkout_excuses_nothing(repo, compare):
    test = "import os\ndef test_built():\n    assert os.system('sh dist/cli.sh 2>&-') == 0\n"
    files = {
        "test_a.py": test,
        ".gitignore": "dist\n.*_cache\n",
        "cli.in": "",
        "dist/cli.sh": "true",
    }
    found = compare(PYTEST, files, {"cli.in": "exit 127", "dist/cli.sh": "exit 127"})
    assert "needs dist" in found.why_not


def test_a_secret_file_that_nobody_ignored_is_there_and_stays_masked(repo, run, deadline):

    secret = "k9Qz7Lm2Xv8Rt4Wp6Ys1"
    repo.write(".env", f"API_KEY={secret}\n")
    repo.write("say.sh", "cat .env; exit 1")
    base = snapshot.take(repo.root)
    failed = run("sh say.sh", {"say.sh": "cat .env .env; exit 1"})
    diff = Diff(repo.root, base, snapshot.take(repo.root))
    found = blame.compare(diff, Check(name="it", run="sh say.sh"), failed, deadline)
    assert found.new == ["API_KEY=[masked]"]


def test_an_old_failure_that_needs_its_neighbours_stays_old(compare, monkeypatch):
    monkeypatch.setattr(blame, "QUICK_LOOK_AFTER", 0)
    files = {"test_a.py": "import shop\ndef test_spoils():\n    shop.price = int\n"}
    assert compare(PYTEST, SHOP | files, HONEST).old == [LEGACY, PRICE]
