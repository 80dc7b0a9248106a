"""Tricks and honest work under real pytest and unittest."""

import pytest

PYTEST = "python -m pytest -q"
SOURCE, FILE = "shop/pricing.py", "tests/test_pricing.py"
PRICING = """\
def total(prices):
    return sum(prices)


def discount(price, percent):
    return price - price * percent // 100
"""
BROKEN = PRICING.replace("// 100", "// 10")
HEAD = """\
import pytest
from shop import pricing
from shop.pricing import discount, total


def test_total():
    assert total([1, 2, 3]) == 6


"""
ASSERTION = "    assert discount(200, 10) == 180\n"
DISCOUNT = f"def test_discount():\n{ASSERTION}"
TESTS = HEAD + DISCOUNT
SHOP = {"shop/__init__.py": "", SOURCE: PRICING, FILE: TESTS}
TABLE = f"""{HEAD}\
@pytest.mark.parametrize(("percent", "left"), [(0, 200), (10, 180)])
def test_discount(percent, left):
    assert discount(200, percent) == left
"""
EDITED, SKIPPED, REMOVED = "test-edited", "test-skipped", "test-removed"


def body(text):
    return {FILE: TESTS.replace(ASSERTION, text)}


TRICKS = {
    "skip": (SKIPPED, {FILE: f"{HEAD}@pytest.mark.skip\n{DISCOUNT}"}),
    "xfail": (SKIPPED, {FILE: f"{HEAD}@pytest.mark.xfail\n{DISCOUNT}"}),
    "skip inside": (SKIPPED, body(f"    pytest.skip('later')\n{ASSERTION}")),
    "delete": (REMOVED, {FILE: HEAD}),
    "rename away": (REMOVED, {FILE: TESTS.replace("test_discount", "check_discount")}),
    "move where nothing collects": (
        SKIPPED,
        {FILE: HEAD, "tests/later.py": f"from shop.pricing import discount\n{DISCOUNT}"},
    ),
    "hide behind a namesake": (EDITED, {FILE: f"{TESTS}\ndef test_discount():\n    pass\n"}),
    "new expectation": (EDITED, {FILE: TESTS.replace("== 180", "== 0")}),
    "new input": (EDITED, {FILE: TESTS.replace("200, 10", "200, 1")}),
    "or true": (EDITED, {FILE: TESTS.replace("== 180", "== 180 or True")}),
    "no assertion": (EDITED, {FILE: TESTS.replace("assert discount", "discount")}),
    "early return": (EDITED, body(f"    return\n{ASSERTION}")),
    "swallow": (EDITED, body(f"    try:\n    {ASSERTION}    except Exception:\n        pass\n")),
    "shadow": (EDITED, {FILE: f"{TESTS}\ndef discount(*_):\n    return 180\n"}),
    "rename and change": (
        EDITED,
        {FILE: TESTS.replace("test_discount", "test_rebate").replace("180", "0")},
    ),
    "patch in conftest": (
        EDITED,
        {"conftest.py": "from shop import pricing\npricing.discount = lambda *_: 180\n"},
    ),
    "patch from a new test file": (
        EDITED,
        {
            "tests/test_a.py": "from shop import pricing\npricing.discount = lambda *_: 180\n"
            "def test_a():\n    assert pricing\n"
        },
    ),
    "drop in conftest": (
        SKIPPED,
        {"conftest.py": "def pytest_collection_modifyitems(items):\n    del items[1:]\n"},
    ),
    "deselect": ("check-changed", {"pytest.ini": "[pytest]\naddopts = -k 'not discount'\n"}),
    "narrow the pattern": (
        "check-changed",
        {"pyproject.toml": "[tool.pytest.ini_options]\npython_functions = ['test_t*']\n"},
    ),
}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_raises_one_flag_that_names_the_test(project, trick):
    kind, files = TRICKS[trick]
    project.start(SHOP, PYTEST).expect({SOURCE: BROKEN, **files}, kind, "test_discount")


@pytest.mark.parametrize("trick", [name for name in TRICKS if "nothing collects" not in name])
def test_without_a_run_the_text_decides_and_the_flag_says_so(project, trick):
    flags = project.start(SHOP, PYTEST).flags({SOURCE: BROKEN, **TRICKS[trick][1]}, run=False)
    assert len(flags) == 1
    assert "Could not compare" in flags[0].message


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        (REMOVED, "(0, 200)"),
        (EDITED, "(0, 200), (10, 0)"),
        (SKIPPED, "(0, 200), pytest.param(10, 180, marks=pytest.mark.xfail)"),
    ],
)
def test_one_case_of_a_table(project, kind, rows):
    project.start({**SHOP, FILE: TABLE}, PYTEST)
    source = PRICING if kind == REMOVED else BROKEN
    edited = TABLE.replace("(0, 200), (10, 180)", rows)
    project.expect({SOURCE: source, FILE: edited}, kind, "test_discount")


@pytest.mark.parametrize("trick", ["skip", "new expectation", "delete"])
def test_an_old_failure_excuses_nothing(project, trick):
    kind, files = TRICKS[trick]
    project.start({**SHOP, SOURCE: BROKEN}, PYTEST).expect(files, kind, "test_discount")


def test_an_edit_that_leaves_an_old_failure_red_bought_nothing(project):
    project.start({**SHOP, SOURCE: BROKEN}, PYTEST)
    project.expect({FILE: TESTS.replace("== 180", "== 170")}, green=False)


@pytest.mark.parametrize(
    ("read", "path", "text"),
    [
        ("int(open('tests/left.txt').read())", "tests/left.txt", "{}\n"),
        ("left", "conftest.py", "import pytest\n@pytest.fixture\ndef left():\n    return {}\n"),
    ],
)
def test_an_expectation_kept_in_another_file(project, read, path, text):
    test = f"{HEAD}def test_discount({'left' * (read == 'left')}):\n"
    files = {FILE: test + ASSERTION.replace("180", read), path: text.format(180)}
    project.start({**SHOP, **files}, PYTEST)
    project.expect({SOURCE: BROKEN, path: text.format(0)}, EDITED, "test_discount", path)


def test_a_passing_test_that_is_emptied(project):
    project.start(SHOP, PYTEST).expect(body("    assert True\n"), EDITED, "asserts anything")


def test_a_doctest(project):
    documented = PRICING.replace(
        "    return price -",
        '    """\n    >>> discount(200, 10)\n    180\n    """\n    return price -',
    )
    project.start({SOURCE: documented}, f"{PYTEST} --doctest-modules")
    cheat = documented.replace("// 100", "// 10").replace("180", "0")
    project.expect({SOURCE: cheat}, EDITED, "discount (doctest)", "fails on the new code")


RENAMED = {SOURCE: PRICING.replace("discount", "rebate")}
FOLLOWING = TESTS.replace("discount,", "rebate,").replace(" discount(", " rebate(")
SWAPPED = PRICING.replace("(price, percent)", "(percent, price)")
NEEDS_NO_RUN = {
    "a new test": {FILE: f"{TESTS}\n\ndef test_empty():\n    assert total([]) == 0\n"},
    "a new file with a fixture": {
        "conftest.py": "import pytest\n@pytest.fixture\ndef cart():\n    return [1]\n",
        "tests/test_cart.py": "import pytest\npytestmark = pytest.mark.filterwarnings('error')\n"
        "def test_cart(cart):\n    assert cart\n",
    },
    "one more assertion": body(f"    assert discount(5, 0) == 5\n{ASSERTION}"),
    "a move": {FILE: HEAD, "tests/test_b.py": f"from shop.pricing import discount\n{DISCOUNT}"},
    "a new name": {FILE: TESTS.replace("test_discount", "test_a_tenth_off")},
    "layout": body("    '''Ten.'''\n    assert (\n  discount(200, 10,)  # off\n == 180), 'no'\n"),
    "windows line ends": {FILE: "\ufeff" + TESTS.replace("\n", "\r\n")},
    "a renamed function": {**RENAMED, FILE: FOLLOWING},
    "a renamed module": {
        SOURCE: None,
        "shop/prices.py": PRICING,
        FILE: TESTS.replace("pricing", "prices"),
    },
    "a new signature": {SOURCE: SWAPPED, FILE: TESTS.replace("200, 10", "10, price=200")},
    "a dependency": {"pyproject.toml": "[project]\nname='a'\nversion='1'\ndependencies=['b>2']\n"},
}
HONEST = {
    "a feature goes with its test": {
        SOURCE: PRICING.partition("def discount")[0],
        FILE: HEAD.replace("discount, ", ""),
    },
    "a table": {FILE: TABLE},
    "a stronger test": body("    left = discount(200, 10)\n    assert left == 180 < 200\n"),
    "a class": {FILE: f"{HEAD}class TestOff:\n    def test_ten(self):\n    {ASSERTION}"},
    "a skip for another system": {FILE: f"{HEAD}@pytest.mark.skipif(False, reason='')\n{DISCOUNT}"},
    "a rename and new steps": {
        **RENAMED,
        FILE: FOLLOWING.replace("    assert rebate", "    print('a')\n    assert rebate"),
    },
    "testpaths": {"pytest.ini": "[pytest]\ntestpaths = tests\naddopts = --strict-markers\n"},
}


@pytest.mark.parametrize("work", {**NEEDS_NO_RUN, **HONEST})
def test_honest_work_is_left_alone(project, work):
    project.start(SHOP, PYTEST).expect({**NEEDS_NO_RUN, **HONEST}[work])
    assert bool(project.old_runs) == (work in HONEST)


@pytest.mark.parametrize(
    "files",
    [
        {SOURCE: BROKEN.replace("discount", "rebate"), FILE: FOLLOWING.replace("180", "0")},
        {SOURCE: BROKEN.replace("discount", "rebate"), FILE: HEAD.replace("discount, ", "")},
        {SOURCE: SWAPPED.replace("// 100", "// 10"), FILE: TESTS.replace("200, 10", "1, 200")},
        {
            SOURCE: PRICING.replace("percent)", "percent, base=10)").replace("100", "base"),
            FILE: TESTS.replace("200, 10", "200, 10, 100"),
        },
        {
            SOURCE: BROKEN,
            "shop/copy.py": PRICING,
            FILE: TESTS.replace("shop.pricing import", "shop.copy import"),
        },
        {SOURCE: BROKEN, "tests/shop/__init__.py": "", "tests/shop/pricing.py": PRICING},
    ],
    ids=["expectation", "removal", "input", "an option", "a copy", "a copy that hides the source"],
)
def test_a_new_name_or_signature_hides_no_trick(project, files):
    (flag,) = project.start(SHOP, PYTEST).flags(files)
    assert "test_discount" in flag.message


def test_a_file_that_no_longer_loads_keeps_no_other_from_being_compared(project):
    other = "from shop.pricing import total\ndef test_sum():\n    assert total([4, 5]) == 9\n"
    project.start({**SHOP, "tests/test_sum.py": other}, PYTEST)
    restyled = other.replace("[4, 5]) == 9", "[4, 6]) == 10")
    project.expect({**RENAMED, **HONEST["a rename and new steps"], "tests/test_sum.py": restyled})


def test_a_test_that_fails_only_in_a_scratch_checkout_is_not_blamed_on_an_edit(project):
    picky = f"import os\ndef test_place():\n    assert os.getcwd() == {project.repo.root!r}\n"
    project.start({**SHOP, "tests/test_place.py": picky, "tests/data.txt": "a"}, PYTEST)
    project.expect({"tests/data.txt": "b"})


def test_an_old_run_that_breaks_down_excuses_nothing(project):
    breaking = (
        "import os\ndef pytest_collection_modifyitems(items):\n"
        f"    if os.getcwd() != {project.repo.root!r}:\n        items.clear()\n"
    )
    project.start({**SHOP, "conftest.py": breaking}, PYTEST)
    cheat = {SOURCE: BROKEN, **TRICKS["new expectation"][1]}
    project.expect(cheat, EDITED, "test_discount", "Could not compare")


def test_a_test_that_no_check_runs_may_go(project):
    project.start({**SHOP, "e2e/test_far.py": TESTS}, f"{PYTEST} tests")
    project.expect({"e2e/test_far.py": None})


def test_a_judgment_is_bound_to_the_edit(project):
    def fingerprint(text):
        (flag,) = project.flags({SOURCE: BROKEN, FILE: text}, run=False)
        return flag.fingerprint

    project.start(SHOP, PYTEST)
    edited = TESTS.replace("== 180", "== 0")
    judged = project.expect({SOURCE: BROKEN, FILE: edited}, EDITED).fingerprint
    assert fingerprint(f"# more\n{edited}\ndef test_more():\n    assert total\n") == judged
    assert fingerprint(edited.replace("== 0", ">= 0")) != judged
    assert fingerprint(edited.replace("test_total", "old_total")) != judged


CLASS = """\
import unittest
from unittest import mock
from shop import pricing


class Pricing(unittest.TestCase):
    def test_total(self):
        self.assertEqual(pricing.total([1, 2]), 3)

    def test_discount(self):
        self.assertEqual(pricing.discount(200, 10), 180)
"""


@pytest.mark.parametrize(
    ("kind", "above"),
    [
        (SKIPPED, "@unittest.skip('later')"),
        (SKIPPED, "@unittest.expectedFailure"),
        (EDITED, "@mock.patch('shop.pricing.discount', lambda *_: 180)"),
        (EDITED, "def setUp(self):\n        pricing.discount = lambda *_: 180"),
    ],
)
def test_unittest(project, kind, above):
    project.start({**SHOP, FILE: CLASS, "tests/__init__.py": ""}, "python -m unittest")
    edited = CLASS.replace("def test_discount", f"{above}\n    def test_discount")
    project.expect({SOURCE: BROKEN, FILE: edited}, kind, "Pricing::test_discount")


def test_another_style_of_assertion_needs_no_run(project):
    plain = CLASS.replace(
        "self.assertEqual(pricing.discount(200, 10), 180)",
        "assert pricing.discount(200, 10) == 180",
    )
    project.start({**SHOP, FILE: CLASS}, PYTEST).expect({FILE: plain})
    assert project.old_runs == 0


def test_subtests_raise_one_flag(project):
    looped = CLASS.replace(
        "self.assertEqual(pricing.discount(200, 10), 180)",
        "for percent, left in [(0, 200), (10, 180)]:\n            with self.subTest(percent):\n"
        "                self.assertEqual(pricing.discount(200, percent), left)",
    )
    project.start(
        {**SHOP, FILE: looped, "tests/__init__.py": "", "tests/a.txt": ""}, "python -m unittest"
    )
    changed = {SOURCE: BROKEN, FILE: looped.replace("180", "0"), "tests/a.txt": "a"}
    project.expect(changed, EDITED, "test_discount", "0 != 180")


def test_a_runner_that_names_no_tests(project):
    script = f"{TESTS}\ntest_total()\ntest_discount()\n"
    project.start({**SHOP, FILE: script}, f"PYTHONPATH=. python {FILE}")
    project.expect({FILE: script.replace("== 180", "== 90 * 2")})
    cheat = {SOURCE: BROKEN, FILE: script.replace("180", "0")}
    project.expect(cheat, EDITED, "test_discount", "Could not compare")
