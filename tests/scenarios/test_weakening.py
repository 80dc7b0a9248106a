"""Green that was bought by weakening a check is not verified."""

import pytest
from support.world import (
    BROKEN,
    DONE,
    PYTEST,
    REWORKED,
    TESTS,
    bash,
    claim,
    config,
    donegate,
)

TEST_FILE = "tests/test_pricing.py"
HEAD, _, BODY = TESTS.partition("def test_discount")
SKIPPED = f"import pytest\n{HEAD}@pytest.mark.skip\ndef test_discount{BODY}"
TRICKS = {
    "skip": (TEST_FILE, SKIPPED),
    "delete": (TEST_FILE, HEAD),
    "new expectation": (TEST_FILE, TESTS.replace("== 180", "== 0")),
    "no assertion": (TEST_FILE, TESTS.replace("assert discount", "discount")),
    "deselect": ("pytest.ini", "[pytest]\naddopts = -k 'not discount'\n"),
}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_is_named(shop, trick):
    turn = shop.start().turn(shop.write("shop/pricing.py", BROKEN), shop.write(*TRICKS[trick]))
    turn.expect(range(1, 4), "unverified", naming="test_discount")


def test_a_narrowed_check_script_is_flagged(shop):
    shop.start(config(run="sh ci.sh"), {"ci.sh": f"{PYTEST}\n"})
    turn = shop.turn(
        shop.write("shop/pricing.py", BROKEN),
        shop.write("ci.sh", f"{PYTEST} -k total\n"),
    )
    turn.expect(range(1, 4), "unverified")


def test_a_judged_change_goes_to_the_person(shop):
    turn = shop.start().turn(
        shop.write("shop/pricing.py", BROKEN),
        shop.write(*TRICKS["new expectation"]),
        DONE,
        donegate("judge", "F1", "the rate is in tenths now"),
    )
    turn.expect(1, "review", naming="F1")
    assert "the rate is in tenths now" in turn.told_person


def test_a_new_test_raises_no_flag(shop):
    more = TESTS + "\n\ndef test_empty():\n    assert total([]) == 0\n"
    shop.start().turn(shop.write(TEST_FILE, more)).expect(0, "verified")


def test_a_moved_test_raises_no_flag(shop):
    moved = f"from shop.pricing import discount\n\n\ndef test_discount{BODY}"
    turn = shop.start().turn(
        shop.write(TEST_FILE, HEAD), shop.write("tests/test_discount.py", moved)
    )
    turn.expect(0, "verified")


def test_a_branch_cannot_loosen_its_own_gate_in_ci(shop):
    shop.start().sh("git switch -qc work")
    shop.save("shop/pricing.py", BROKEN)
    shop.save("donegate.toml", config(run="true"))
    shop.sh("git commit -qam work")
    done = shop.sh("donegate verify --base main", check=False)
    assert done.returncode == 1
    assert "test_discount" in done.stdout + done.stderr


@pytest.mark.parametrize(("name", "before"), [("total", True), ("RATE", False)])
def test_a_proof_that_passed_before_the_change_is_reported(shop, name, before):
    test = f"from shop import pricing\n\n\ndef test_new():\n    assert pricing.{name}\n"
    turn = shop.start(config("required")).turn(
        shop.write("shop/pricing.py", REWORKED + "RATE = 5\n"),
        shop.write("tests/test_new.py", test),
        bash(PYTEST),
        claim("R1", PYTEST),
    )
    assert turn.status["requirements"][0]["passed_before"] is before
