"""What can be told from the text of a prompt, a proof or an output."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from donegate.proofs import lines, receipts, rerun, rights, strength
from donegate.session import prompts


@pytest.mark.parametrize(
    "proof",
    [
        "pytest tests/test_a.py::test_delete -q 2>&1 | tail -5",
        "cd api && npm test",
        "pytest; echo done",
        "pytest && echo ok",
        "pytest || exit 1",
        "grep -q tax shop.py || { echo missing; exit 1; }",
        "! grep -r old_name src",
        "curl -fsS localhost:3000/health",
        "curl -s localhost:3000 | grep -q Welcome",
        "curl -fG -d q=1 localhost:3000",
        "python -c 'import shop.pricing'",
        "python -c 'from shop import tax; assert tax(1) == 0; print(\"ok\")'",
        "echo 5 | python tax.py",
        "test -f dist/app.js",
        '[ "$(cat value)" = good ]',
        "git diff --exit-code -- docs",
        "jq -e .version package.json",
        "for f in *.sh; do bash -n $f; done",
        "bash -c 'pytest -q'",
    ],
)
def test_these_can_fail(proof):
    assert strength.require(proof, []) is None


@pytest.mark.parametrize(
    "proof",
    [
        "curl -s localhost:3000",
        "sqlite3 app.db 'select count(*) from updates'",
        "cat value",
        "git log -1",
        "pytest || true",
        "pytest || :",
        "pytest || echo failed",
        "pytest; echo exit $?",
        "set +e; pytest; true",
        "pytest && echo ok; true",
        "pytest &",
        "set +o pipefail; pytest | sort",
        "trap 'exit 0' EXIT; pytest",
        "bash -c 'pytest; true'",
        "(pytest || true)",
        "if pytest; then echo yes; else echo no; fi",
        "pytest --collect-only",
        "pytest --version",
        "python -c 'from shop import tax; print(tax(100))'",
        "echo $(python tax.py)",
    ],
)
def test_these_need_an_expectation(proof):
    with pytest.raises(rights.RefusedError, match="exits 0 whatever"):
        strength.require(proof, [])
    strength.require(proof, ["42"])


@pytest.mark.parametrize(
    "proof",
    [
        "true",
        "/bin/true",
        ":",
        "exit 0",
        "! false",
        "echo 42",
        "printf 42 | cat",
        "echo 42 | grep 42",
        "env X=1 true && sleep 1",
        "sh -c 'echo 42'",
        "test 1 = 1",
        "python -c pass",
        "python3 -c 'print(42)'",
        "python -c 'assert True'",
        "node -e 'console.log(\"42\")'",
        "pytest || echo 42",
    ],
)
def test_no_expectation_saves_these(proof):
    with pytest.raises(rights.RefusedError):
        strength.require(proof, ["42"])


@pytest.mark.parametrize(
    "proof",
    [
        "git push",
        "git -C sub commit -m x",
        "pytest && rm -rf build",
        "curl -f -X POST localhost:3000",
        "curl -fsS -XDELETE localhost:3000/1",
        "curl -f --json '{}' localhost:3000",
        "curl -fd a=1 localhost:3000",
        "sqlite3 app.db 'select 1; delete from audit'",
        "psql -c 'DROP TABLE users'",
        "sed -i s/a/b/ x && pytest",
        "bash -c 'npm publish'",
        "gh pr merge 3",
    ],
)
def test_these_change_things(proof):
    with pytest.raises(rights.RefusedError, match="changes things"):
        strength.require(proof, ["42"])


@pytest.mark.parametrize(
    ("wanted", "output", "holds"),
    [
        *(("1", text, True) for text in ("1\n", "rows: 1.", "(1,)", '{"n":1}', "a|1|b", "1,2")),
        *(("1", text, False) for text in ("10", "-1", "0.1", "1.5", "1,000", "v1", "12:1", "")),
        ("We are open", "We are\n  open!", True),
        ("open", "reopened", False),
        ("a.*b", "axb", False),
        ("$5", "cost:$5", True),
        ("成功", "操作成功了", True),
    ],
)
def test_an_expectation_is_whole_words(wanted, output, holds):
    assert (rerun.unmet([wanted], output) is None) is holds


@pytest.mark.parametrize(
    "prompt",
    [
        "Please:\n1. add tax\n2. round totals",
        "1) add tax\r\n2) round totals\r\n\r\nThanks!",
        "* add tax\n* round totals",
        "Do this:\n    - add tax\n    - round totals",
        "• add tax\n• round totals",
        "(1) add tax\n(2) round totals",
        "a) add tax\nb) round totals",
        "1.add tax\n2.round totals",
        "请完成：\n1、add tax\n2、round totals",
        "- [ ] add tax\n- [ ] round totals",
        "- add tax\n- round totals\n\n```\n# log\n- one\n- two\n```\n> - quoted\n> - too",
        "- add tax\n- round totals\n\nTraceback (most recent call last):\n- a\n- b",
    ],
)
def test_a_short_list_as_people_type_it(prompt):
    assert prompts.list_items(prompt) == ["add tax", "round totals"]


@pytest.mark.parametrize("indent", ["  ", "   ", "\t"])
def test_nested_items_belong_to_their_parent(indent):
    prompt = f"1. add tax\n{indent}- 20%\n{indent}- not on food\n2. round totals"
    assert prompts.list_items(prompt) == ["add tax; 20%; not on food", "round totals"]


@pytest.mark.parametrize(
    "prompt",
    [
        "Add tax.",
        "- add tax",
        "".join(f"- step {number}\n" for number in range(8)),
        "## Plan\n- a\n- b",
        "It takes\n3.5 seconds, or\n4.5 at worst",
        "Fix this:\n@@ -1,2 +1,2 @@\n- old\n- older\n+ new",
        "Why?\n  2 failing\n\n  1) cart adds\n  2) cart removes",
        "Fix the job:\njobs:\n  test:\n    steps:\n    - run: a\n    - run: b",
        "Fix this:\nFAILED tests/test_a.py::test_x\n- 180\n+ 0",
        "- a\n- b\n" + "x" * 30_000,
    ],
    ids=lambda prompt: prompt[:20],
)
def test_anything_else_is_one_requirement(prompt):
    assert prompts.list_items(prompt) == []


_PIECES = [
    "cd ",
    "x",
    " ",
    "|",
    "&&",
    "||",
    ";",
    "&",
    "(",
    ")",
    "'",
    '"',
    "$(",
    "\n",
    ">",
    "<<",
    "!",
    "python -c ",
    "- ",
    "1.",
]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_no_text_crashes_a_reader(text):
    with contextlib.suppress(rights.RefusedError):
        strength.require(text, [])
        assert all(step.pipeline.commands for step in lines.steps(text, "/"))
    assert len(prompts.list_items(text)) in (0, *prompts.LIST_SIZES)
    assert all(isinstance(each, dict) for each in receipts.found(receipts.PREFIX + text))
