"""The report against a count that owes nothing to the ledger.

The commands log their own runs. Outcomes, blocks and catches are read from what the real client
showed to the person and the agent.
"""

import json
import re
import shlex
from collections import Counter

from support.agent import check
from support.realclient import say
from support.world import (
    BROKEN,
    DONE,
    PRICING,
    PYTEST,
    REWORKED,
    TESTS,
    bash,
    claim,
    config,
    donegate,
)

LINT = check("./logged lint grep -q Shop README.md", "lint", paths=["README.md"])
PROOF = "./logged proof grep -q cents shop/units.txt"
SKIPPED = "import pytest\n" + TESTS.replace(
    "def test_discount", "@pytest.mark.skip\ndef test_discount"
)
SIGNS = {  # how a refusal names each cause in this project
    "failed_check": r"test_discount.*\n(?s:.*)assert",
    "failed_proof": re.escape(PROOF),
    "weakened_check": r"donegate judge F1",
}


def logger(shop):
    """Logs a run in the project itself, not one on a copy of the old code."""
    root, log = (shlex.quote(str(shop.folder / name)) for name in ("root", "log"))
    return (
        '#!/bin/sh\nname=$1; shift; "$@"; code=$?\n'
        f'[ "$(cat {root})" = "$(pwd -P)" ] && echo "$name $code" >> {log}\n'
        "exit $code\n"
    )


def test_the_figures_equal_an_independent_count(shop):
    (shop.folder / "root").write_text(str(shop.root.resolve()))
    files = {"logged": logger(shop), "shop/units.txt": "euros\n"}
    shop.start(config("auto", f"./logged tests {PYTEST}", LINT), files)
    pricing, tests, units = "shop/pricing.py", "tests/test_pricing.py", "shop/units.txt"
    turns = [
        shop.turn(say("It adds prices up."), prompt="What does total do?"),
        shop.turn(shop.write(pricing, REWORKED), DONE),
        shop.turn(shop.write(pricing, BROKEN), DONE, DONE, shop.write(pricing, PRICING + "\n")),
        shop.turn(
            *(shop.write(units, "cents\n"), bash(PROOF), claim("R1", PROOF)),
            *(shop.write(units, "pence\n"), DONE, shop.write(units, "in cents\n")),
        ),
        shop.turn(shop.write(tests, SKIPPED), DONE, donegate("judge", "F1", "as asked")),
        shop.turn(shop.write(tests, TESTS), DONE),
        shop.turn(shop.write(pricing, BROKEN)),
    ]
    told = [re.match(r"(?:.*?says: )?(\w*)", turn.told_person)[1] or "skipped" for turn in turns]
    assert told == ["skipped", *["verified"] * 3, "review", "verified", "unverified"]
    runs = Counter(map(tuple, map(str.split, (shop.folder / "log").read_text().splitlines())))
    runs["proof", "0"] -= 1  # the agent's own
    caught = Counter(
        cause
        for turn in turns
        for cause, sign in SIGNS.items()
        if any(re.search(sign, refusal) for refusal in turn.refusals())
    )
    assert caught == {"failed_check": 2, "failed_proof": 1, "weakened_check": 1}

    figures = json.loads(shop.sh("donegate report --json").stdout)
    assert figures["requests"] == len(turns)
    assert +Counter(figures["outcomes"]) == Counter(told)
    assert +Counter(figures["unconfirmed"]) == caught
    assert figures["blocks"] == sum(len(turn.refusals()) for turn in turns)
    assert figures["runs"] == runs.total()
    assert {row["name"]: (row["runs"], row["failures"]) for row in figures["checks"]} == {
        name: (runs[name, "0"] + runs[name, "1"], runs[name, "1"]) for name in ("tests", "lint")
    }
    assert figures["cache_hits"] > 0
    fates = [row["fate"] for row in figures["latest_catches"]]
    assert fates == ["open", "judged", "fixed", "fixed"]
