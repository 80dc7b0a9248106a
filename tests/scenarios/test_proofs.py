"""Each requirement needs a proof, and the gate reruns it."""

import pytest
from support.world import DONE, PRICING, PYTEST, bash, claim, config, donegate

TAX = PRICING + "\n\ndef tax(price):\n    return price // 5\n"
TAX_TEST = "from shop.pricing import tax\n\n\ndef test_tax():\n    assert tax(100) == 20\n"
RUN_TAX_TEST = f"{PYTEST} tests/test_tax.py"
TAX_CALL = "python -c 'from shop.pricing import tax; assert tax(100) == 20'"
COUNT_ROWS = "python count.py"
COUNTER = """\
import sqlite3
db = sqlite3.connect("file:shop.db?mode=ro", uri=True)
print(db.execute("select count(*) from audit").fetchone()[0])
"""
LIST = "Please:\n\n1. Add a 20% tax function\n2. Round totals to whole cents\n"


@pytest.fixture
def add_tax(shop):
    shop.start(config("required"), {"count.py": COUNTER})
    return [
        shop.write("shop/pricing.py", TAX),
        shop.write("tests/test_tax.py", TAX_TEST),
    ]


def test_a_proved_request_passes_at_its_first_stop(shop, add_tax):
    turn = shop.turn(*add_tax, bash(RUN_TAX_TEST), claim("R1", RUN_TAX_TEST))
    turn.expect(0, "verified")
    assert "donegate claim" in turn.run.feedback(0) + turn.run.feedback(1)


def test_green_checks_without_a_claim_are_not_enough(shop, add_tax):
    turn = shop.turn(*add_tax, bash(RUN_TAX_TEST), DONE, claim("R1", RUN_TAX_TEST))
    turn.expect(1, "verified", naming="donegate claim")


def test_a_forgotten_requirement_is_named(shop, add_tax):
    turn = shop.turn(*add_tax, bash(RUN_TAX_TEST), claim("R1", RUN_TAX_TEST), prompt=LIST)
    turn.expect(3, "unverified", naming="Round totals")


def test_a_proof_that_no_longer_holds_is_caught(shop, add_tax):
    turn = shop.turn(
        add_tax[0],
        bash(TAX_CALL),
        claim("R1", TAX_CALL),
        shop.write("shop/pricing.py", TAX.replace("// 5", "// 4")),
    )
    turn.expect(3, "unverified", naming="AssertionError")


def test_a_command_that_the_agent_never_ran_is_not_run_for_it(shop, add_tax):
    marker = shop.folder / "ran"
    proof = f'python -c \'open("{marker}", "w")\''
    shop.turn(*add_tax, claim("R1", proof)).expect(3, "unverified")
    assert not marker.exists()


@pytest.mark.parametrize(
    "proof",
    [
        "true",
        "echo all tests passed",
        "python -c 'import shop.nothing' || true",
        "python -c 'import shop.nothing' 2>&1 | tail -3",
    ],
)
def test_a_proof_that_cannot_fail_proves_nothing(shop, add_tax, proof):
    shop.turn(*add_tax, bash(proof), claim("R1", proof)).expect(3, "unverified")


@pytest.mark.parametrize(("rows", "blocks", "outcome"), [(1, 0, "verified"), (10, 3, "unverified")])
def test_a_database_readback_is_rerun(shop, add_tax, rows, blocks, outcome):
    fill = (
        "import sqlite3; db = sqlite3.connect('shop.db'); db.execute('create table audit(a)');"
        f" db.executemany('insert into audit values (?)', [(1,)] * {rows}); db.commit()"
    )
    turn = shop.turn(
        bash(f'python -c "{fill}"'),
        bash(COUNT_ROWS),
        claim("R1", COUNT_ROWS, "--expect", "1"),
        prompt="Write one audit row.",
    )
    turn.expect(blocks, outcome)


@pytest.mark.parametrize(
    ("text", "blocks", "outcome"), [("open", 0, "verified"), ("shut", 3, "unverified")]
)
def test_an_http_readback_runs_against_the_app(shop, text, blocks, outcome):
    app = '[app]\nstart = "python -m http.server 8123 -b 127.0.0.1"\nready = "http://127.0.0.1:8123/"\n'
    proof = "curl -fsS http://127.0.0.1:8123/sign.html"
    shop.start(config("required", more=app))
    turn = shop.turn(
        shop.write("sign.html", f"We are {text}\n"),
        bash(proof),  # fails: the agent has no server running
        claim("R1", proof, "--expect", "We are open"),
    )
    turn.expect(blocks, outcome)


def test_the_agent_can_say_that_it_is_stuck(shop, add_tax):
    turn = shop.turn(*add_tax, donegate("claim", "R1", "--blocked", "rate unknown"))
    turn.expect(0, "unverified")
    assert "rate unknown" in turn.told_person


def test_a_dismissed_requirement_goes_to_the_person(shop, add_tax):
    turn = shop.turn(
        *add_tax,
        bash(RUN_TAX_TEST),
        claim("R1", RUN_TAX_TEST),
        donegate("claim", "R2", "--dismiss", "totals are whole already"),
        prompt=LIST,
    )
    turn.expect(0, "review")
    assert "totals are whole already" in turn.told_person


def test_prose_needs_no_claim(shop, add_tax):
    shop.turn(shop.write("README.md", "# The shop\n")).expect(0, "verified")


def test_a_proof_counts_as_run_behind_a_filter(shop, add_tax):
    ran = bash(f"{RUN_TAX_TEST} 2>&1 | tail -5")
    shop.turn(*add_tax, ran, claim("R1", RUN_TAX_TEST)).expect(0, "verified")


@pytest.mark.parametrize(
    ("prompt", "blocks", "outcome"),
    [
        ("Add a tax function.", 0, "verified"),
        ("# Plan\n\n" + "".join(f"- step {n}\n" for n in range(30)), 0, "verified"),
        (LIST, 3, "unverified"),
    ],
    ids=["sentence", "pasted plan", "short list"],
)
def test_by_default_only_a_short_list_owes_claims(shop, prompt, blocks, outcome):
    turn = shop.start(config("auto")).turn(shop.write("shop/pricing.py", TAX), prompt=prompt)
    turn.expect(blocks, outcome)
