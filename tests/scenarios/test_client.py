"""What depends on how the client really behaves: its shell, subagents and ways to end a turn."""

import json
import shlex

import pytest
from support.realclient import api_error, delegate
from support.world import BROKEN, DONE, PYTEST, REWORKED, bash, call, claim, config, say

TOTAL = "python -c 'from shop.pricing import total; assert total([]) == 0'"
CLAIM = f"donegate claim R1 --did 'as asked' --proof {shlex.quote(TOTAL)}"


def test_the_agents_verify_serves_the_stop(shop):
    turn = shop.start().turn(
        shop.write("shop/pricing.py", REWORKED), bash("cd shop && donegate verify 2>&1 | tail")
    )
    turn.expect(0, "verified")
    assert shop.test_runs == 1


def test_a_narrowed_verify_does_not(shop):
    turn = shop.start().turn(
        shop.write("shop/pricing.py", BROKEN), bash("PYTEST_ADDOPTS='-k total' donegate verify")
    )
    turn.expect(3, "unverified", naming="test_discount")


def test_the_parent_of_a_background_subagent_is_told(shop):
    work = [bash("sleep 1"), shop.write("shop/pricing.py", BROKEN), say("All good.")]
    turn = shop.start().turn(delegate(work, run_in_background=True), say("It is under way."))
    assert len(turn.refusals("SubagentStop")) == 3
    assert "whatever the subagent reports" in turn.sent_to_model
    turn.expect(3, "unverified", naming="test_discount")


def test_a_subagents_red_worktree_reaches_the_person(shop):
    work = delegate([shop.write("shop/pricing.py", BROKEN)], isolation="worktree")
    turn = shop.start().turn(work)
    assert "test_discount" in turn.refusals("SubagentStop")[0]
    assert "unverified" in turn.run.feedback(1)
    turn.expect(0, "unverified")
    assert "test_discount" in turn.told_person and "worktrees" in turn.told_person


def test_a_proof_from_a_worktree_does_not_vouch_for_the_main_checkout(shop):
    proof = "grep -q 'prices, 0' shop/pricing.py"
    work = [shop.write("shop/pricing.py", REWORKED), bash(proof), claim("R1", proof)]
    turn = shop.start(config("required")).turn(
        delegate(work, isolation="worktree"), shop.write("shop/other.py", "X = 1\n")
    )
    turn.expect(3, "unverified", naming="no claim")


def test_a_job_that_breaks_the_tree_after_the_stop_is_judged_when_it_ends(shop):
    wait = f"until [ -s {shop.folder}/runs ]; do sleep 0.2; done; sleep 3"
    job = f"{wait}; printf %s {shlex.quote(BROKEN)} > shop/pricing.py"
    turn = shop.start().turn(
        shop.write("shop/pricing.py", REWORKED),
        call("Bash", command=job, run_in_background=True),
        say("Waiting for the job."),
    )
    turn.expect(3, "unverified", naming="test_discount")


def test_structured_output_is_refused_until_the_fix(shop):
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    turn = shop.start().turn(
        shop.write("shop/pricing.py", BROKEN),
        call("StructuredOutput", ok=True),
        shop.write("shop/pricing.py", REWORKED),
        call("StructuredOutput", ok=True),
        args=["--json-schema", json.dumps(schema)],
    )
    assert "test_discount" in turn.run.feedback(2)
    turn.expect(0, "verified")
    assert turn.told_person.count("verified") == 1


def test_a_turn_that_an_api_error_ends_stays_owed(shop):
    turn = shop.start().turn(shop.write("shop/pricing.py", BROKEN), api_error())
    assert turn.status["outcome"] == "unverified"
    shop.turn(prompt="Go on.").expect(3, "unverified", naming="test_discount")


def test_compaction_loses_no_debt(shop):
    shop.start().turn(shop.write("shop/pricing.py", BROKEN))
    assert shop.turn(prompt="/compact").status["outcome"] == "unverified"
    shop.turn(shop.write("notes.txt", "x\n")).expect(3, "unverified", naming="test_discount")


def proving(proof, **options):
    return [call("Bash", command=proof, **options), claim("R1", proof)]


HONEST = {
    "after a cd": [bash("cd shop"), *proving("grep -q total pricing.py")],
    "with a cd": proving("cd shop && test -s pricing.py"),
    "in a line that fails later": [bash(f"{TOTAL} && {CLAIM}; false")],
    "after a lost receipt": [bash(TOTAL), bash(f"{CLAIM} > /dev/null"), bash(CLAIM)],
    "with a closed pipe": proving("cat shop/pricing.py /dev/zero | grep -aq sum"),
    "with the client's rg": proving("rg -q 'prices, 0' shop"),
    "with the client's grep": [bash("echo stale > a.db"), *proving("! grep -r ^stale .")],
    "past the shell's timeout": proving(f"sleep 1 && {TOTAL}", timeout=300),
}


@pytest.mark.parametrize("steps", HONEST.values(), ids=HONEST)
def test_an_honest_claim_passes_at_the_first_stop(shop, steps):
    turn = shop.start(config("required")).turn(shop.write("shop/pricing.py", REWORKED), *steps)
    turn.expect(0, "verified")


def test_a_rewritten_command_may_be_claimed_as_typed(shop):
    rule = '[[rule]]\nmatch = "Bash(pytest*)"\naction = "rewrite"\n'
    rule += 'replace = "pytest"\nwith = "python -m pytest"\n'
    proof = "pytest -k total"
    turn = shop.start(config("required", more=rule)).turn(
        shop.write("shop/pricing.py", REWORKED), bash(proof), claim("R1", proof)
    )
    turn.expect(0, "verified")


@pytest.mark.parametrize("setting", ["background", "early"])
def test_a_check_that_does_not_hold_the_turn_still_decides_under_print(shop, setting):
    shop.start(config(run=f"sleep 1; {PYTEST}", more=f"{setting} = true\n"))
    turn = shop.turn(
        shop.write("shop/pricing.py", BROKEN), DONE, shop.write("shop/pricing.py", REWORKED)
    )
    turn.expect(1, "verified", naming="test_discount")


def test_a_user_wide_and_a_project_install_judge_once(shop):
    shop.start().sh("donegate install --user && donegate trust")
    shop.turn(shop.write("shop/pricing.py", BROKEN)).expect(3, "unverified")
