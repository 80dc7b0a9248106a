"""The agent answers for what it did, and for nothing else."""

from support.world import BROKEN, REWORKED, TESTS, config

OLD_FAILURE = {"tests/test_legacy.py": "def test_legacy():\n    assert 1 == 2\n"}


def test_an_old_failure_is_raised_once_a_session(shop):
    shop.start(files=OLD_FAILURE)
    shop.turn(shop.write("shop/pricing.py", REWORKED)).expect(1, "unverified", "test_legacy")
    shop.turn(shop.write("shop/pricing.py", REWORKED + "# x\n")).expect(0, "unverified")


def test_a_new_failure_beside_an_old_one_blocks(shop):
    shop.start(files=OLD_FAILURE)
    shop.turn(shop.write("shop/pricing.py", REWORKED))
    shop.turn(shop.write("shop/pricing.py", BROKEN)).expect(3, "unverified", "test_discount")


def test_what_this_session_broke_stays_owed(shop):
    shop.start().turn(shop.write("shop/pricing.py", BROKEN))
    turn = shop.turn(shop.write("shop/pricing.py", BROKEN + "# x\n"))
    turn.expect(3, "unverified", "test_discount")


def test_the_persons_own_edit_is_not_the_agents_trick(shop):
    shop.start().turn(shop.write("shop/pricing.py", REWORKED))
    shop.save("tests/test_pricing.py", TESTS.partition("def test_discount")[0])
    shop.turn(shop.write("shop/pricing.py", REWORKED + "# x\n")).expect(0, "verified")


def test_a_new_failure_is_not_excused_by_an_editable_install(shop):
    shop.env["PYTHONPATH"] = str(shop.root)
    shop.start(config(run="pytest -q --import-mode=importlib"))
    turn = shop.turn(shop.write("shop/pricing.py", BROKEN))
    turn.expect(3, "unverified", "test_discount")
