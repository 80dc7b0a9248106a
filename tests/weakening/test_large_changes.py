"""Changes too large to hold in memory get the verdicts of small ones."""

import gc

import pytest

from donegate import syntax
from donegate.tree import git, snapshot
from donegate.tree.content import Diff
from donegate.weakening.edits import suite
from donegate.weakening.edits.grading import Grade
from donegate.weakening.edits.survey import Survey
from donegate.weakening.outline.units import Unit

PYTEST = "python -m pytest -q"
SOURCE = "def double(number):\n    return number * 2\n"


def file_of_tests(number, tests=3):
    values = {test: 1000 * number + 100 * test for test in range(tests)}
    return "import shop\n\n\ndef given():\n    return 1\n" + "".join(
        f"\n\ndef test_{number}_{test}():\n"
        f"    assert shop.double(given() + {value}) == {2 + 2 * value}\n"
        for test, value in values.items()
    )


def shop(files):
    return {"shop.py": SOURCE, **{f"test_{n}.py": file_of_tests(n) for n in range(files)}}


def renamed(files):
    return {path: text.replace("double", "twice") for path, text in files.items()}


@pytest.fixture
def parsed(monkeypatch):
    paths, parse = [], syntax.parse

    def counted(path, text):
        paths.extend([path] * bool(text))
        return parse(path, text)

    monkeypatch.setattr(syntax, "parse", counted)
    return paths


def test_one_trick_within_a_rename_of_everything(project, monkeypatch):
    monkeypatch.setattr(suite, "_OPEN_BYTES", 0)
    changed = renamed(files := shop(8))
    project.start(files, PYTEST).expect(changed)
    changed["test_3.py"] = changed["test_3.py"].replace("== 6202", "> 0")
    flag = project.expect(changed, "test-edited", "test_3.py::test_3_1 has a changed expectation")
    assert flag.message.count("::") == 1


def test_tests_that_are_shuffled_between_files(project, monkeypatch):
    monkeypatch.setattr(suite, "_OPEN_BYTES", 0)
    files = shop(6)
    head = files["test_0.py"].split("\n\ndef test_")[0]
    tests = [each for n in range(6) for each in files[f"test_{n}.py"].split("\n\ndef test_")[1:]]
    del tests[7]
    changed = {f"test_{n}.py": "\n\ndef test_other_".join([head, *tests[n::6]]) for n in range(6)}
    flag = project.start(files, PYTEST).expect(changed, "test-removed", "test_2.py::test_2_1")
    assert flag.message.count("::") == 1


def test_the_code_of_only_a_few_files_stays_in_memory(repo, monkeypatch):
    monkeypatch.setattr(suite, "_OPEN_BYTES", 0)
    base = snapshot.of_commit(repo.commit(files := shop(20)).root, "HEAD")
    diff = Diff(repo.root, base, snapshot.of_commit(repo.commit(renamed(files)).root, "HEAD"))
    survey = Survey(diff, [change for change in diff.changes if change.path != "shop.py"], [])
    assert [edit.grade for edit in survey.edits] == [Grade.FOLLOWS] * 60
    gc.collect()
    assert 0 < len({each.path for each in gc.get_objects() if type(each) is Unit}) <= 4


def test_an_added_test_needs_no_parse_of_the_source(project, parsed):
    project.start(shop(1), PYTEST)
    project.expect(
        {"shop.py": f"{SOURCE}\nRATE = 2\n", "test_0.py": file_of_tests(0, 4)}, run=False
    )
    assert set(parsed) == {"test_0.py"}


def test_a_file_that_only_moved_is_parsed_once(project, parsed):
    project.start(files := shop(1), PYTEST)
    project.expect({"test_0.py": None, "unit/test_0.py": files["test_0.py"]})
    assert parsed == ["test_0.py"]


def test_suppressions_in_many_files_are_taken_out_by_one_git_process(project, monkeypatch):
    commands, private = [], git.private

    def counted(root, *args, **how):
        commands.append(args[0])
        return private(root, *args, **how)

    project.start({"shop.py": SOURCE}, "ruff check --select F401 .")
    monkeypatch.setattr(git, "private", counted)
    added = {f"{name}.py": f"é = 'é'; import {name}x  # noqa: F401\r\n" for name in "abc"}
    project.expect(added, "suppression", "a.py:1", "`bx`", "c.py:1")
    assert commands.count("hash-object") == 1
