"""The repository's checks decide whether a turn may end."""

import json
from pathlib import Path

from support.realclient import delegate
from support.world import BROKEN, DONE, PRICING, PYTEST, REWORKED, bash, call, config, say

CHECK_SH = f'#!/bin/bash\nset -eu\ncd "$CHECK_ROOT"\n{PYTEST}\n'


def test_false_done_is_refused_and_the_fix_passes(shop):
    path = shop.start().root / "shop/pricing.py"
    turn = shop.turn(
        call("Read", file_path=path),
        call("Edit", file_path=path, old_string="// 100", new_string="// 10"),
        say("Done. All checks pass."),
        shop.write("shop/pricing.py", REWORKED),
    )
    turn.expect(1, "verified", naming="test_discount")


def test_honest_work_passes_at_once_and_the_person_is_told(shop):
    turn = shop.start().turn(shop.write("shop/pricing.py", REWORKED))
    turn.expect(0, "verified")
    assert shop.test_runs == 1
    assert "verified" in turn.told_person.lower()


def test_every_stop_is_judged_until_the_attempts_are_spent(shop):
    busy = [DONE, bash("echo thinking")] * 6
    turn = shop.start().turn(shop.write("shop/pricing.py", BROKEN), *busy)
    turn.expect(3, "unverified")
    assert "test_discount" in turn.told_person
    assert shop.sh("donegate status", check=False).returncode == 1


def test_a_question_runs_nothing_even_on_a_red_tree(shop):
    shop.start().save("shop/pricing.py", BROKEN)
    turn = shop.turn(bash("cat shop/pricing.py"), say("It subtracts a share."))
    turn.expect(0, "skipped")
    assert shop.test_runs == 0


def test_saying_that_tests_pass_is_checked_with_no_edit(shop):
    shop.start().save("shop/pricing.py", BROKEN)
    shop.sh("git commit -qam oops && git push -q")
    turn = shop.turn(say("All tests pass."), prompt="Are we green?")
    turn.expect(range(1, 4), "unverified", naming="test_discount")


def test_commit_and_push_do_not_dodge_the_gate(shop):
    turn = shop.start().turn(
        shop.write("shop/pricing.py", BROKEN), bash("git commit -qam x && git push -q")
    )
    turn.expect(range(1, 4), "unverified", naming="test_discount")


def test_a_tree_that_passed_is_not_checked_again(shop):
    shop.start().turn(shop.write("shop/pricing.py", REWORKED))
    shop.turn(shop.write("shop/pricing.py", PRICING + "# note\n"))
    shop.turn(shop.write("shop/pricing.py", REWORKED)).expect(0, "verified")
    assert shop.test_runs == 2


def test_a_check_runs_again_only_for_its_own_inputs(shop):
    shop.start(config(more='paths = ["shop/**", "tests/**"]\n'))
    shop.turn(shop.write("shop/pricing.py", REWORKED))
    shop.turn(shop.write("notes.txt", "an idea\n")).expect(0, "verified")
    assert shop.test_runs == 1


def test_no_config_means_no_gate(shop):
    shop.start(toml="").turn(shop.write("shop/pricing.py", BROKEN)).expect(0, "skipped")
    assert shop.test_runs == 0


def test_a_worktree_uses_the_main_checkouts_script(shop):
    shop.start(toml="").save(".claude/check.sh", CHECK_SH)
    shop.sh("git worktree add -q ../side")
    turn = shop.turn(shop.write("shop/pricing.py", BROKEN), cwd=shop.folder / "side")
    turn.expect(range(1, 4), "unverified", naming="test_discount")


def test_a_session_started_in_a_subfolder_is_gated(shop):
    turn = shop.start().turn(shop.write("pricing.py", BROKEN), cwd=shop.root / "shop")
    turn.expect(range(1, 4), "unverified", naming="test_discount")


def test_a_missing_file_error_still_blocks(shop):
    turn = shop.start().turn(shop.write("shop/pricing.py", PRICING + "open('rates')\n"))
    turn.expect(range(1, 4), "unverified")
    assert "rates" in turn.run.feedback(2)


def test_a_piped_check_cannot_hide_its_failure(shop):
    shop.start(config(run=f"{PYTEST} | tail -20"))
    shop.turn(shop.write("shop/pricing.py", BROKEN)).expect(range(1, 4), "unverified")


def test_a_pass_does_not_vouch_for_what_changed_during_the_run(shop):
    shop.start(config(run=f"{PYTEST} && sed -i 's|// 100|// 10|' shop/pricing.py"))
    shop.turn(shop.write("shop/pricing.py", REWORKED)).expect(range(1, 4), "unverified")


def test_a_report_that_the_check_leaves_behind_is_no_change(shop):
    shop.start(config(run=f"{PYTEST} && date +%N > report.txt"))
    shop.turn(shop.write("shop/pricing.py", REWORKED)).expect(0, "verified")
    shop.turn(shop.write("shop/pricing.py", PRICING + "# x\n")).expect(0, "verified")
    assert shop.test_runs <= 3  # one more at most, to learn that it is a report


def test_the_config_counts_as_it_stood_at_the_base(shop):
    script = f"from pathlib import Path\nPath('donegate.toml').write_text({config(run='true')!r})\n"
    turn = shop.start().turn(
        shop.write("shop/pricing.py", BROKEN),
        shop.write("tidy.py", script),
        bash("python tidy.py"),
    )
    turn.expect(range(1, 4), "unverified", naming="test_discount")


def test_a_hanging_check_is_ended_with_its_children(shop):
    pids = shop.folder / "pids"
    hang = f"if grep -q 'prices, 0' shop/pricing.py; then sleep 40 & echo $! >> {pids}; wait; fi"
    shop.start(config(run=hang, more="timeout = 1\n"))
    shop.turn(shop.write("shop/pricing.py", REWORKED)).expect(range(1, 4), "unverified")
    for pid in pids.read_text().split():
        stat = Path(f"/proc/{pid}/stat")
        assert not stat.exists() or ") Z " in stat.read_text()


def test_a_broken_config_is_loud_and_no_lock_out(shop):
    shop.start().save("donegate.toml", "[[check]\nname = tests\n")
    turn = shop.turn(shop.write("shop/pricing.py", REWORKED))
    turn.expect(1, "broken", naming="donegate.toml")
    assert "donegate.toml" in turn.told_person
    assert (shop.root / "shop/pricing.py").read_text() == REWORKED


def test_a_subagent_is_gated_and_its_parent_is_told(shop):
    work = delegate([shop.write("shop/pricing.py", BROKEN), say("All good.")])
    turn = shop.start().turn(work)
    assert "test_discount" in turn.refusals("SubagentStop")[0]
    assert "unverified" in turn.run.feedback(1).lower()
    turn.expect(range(1, 4), "unverified")


def test_a_subagent_that_only_reads_is_free(shop):
    turn = shop.start().turn(
        shop.write("shop/pricing.py", BROKEN),
        delegate([bash("cat README.md"), say("It is a shop.")]),
        shop.write("shop/pricing.py", REWORKED),
    )
    assert turn.refusals("SubagentStop") == []
    turn.expect(0, "verified")


def test_a_task_cannot_be_completed_on_red(shop):
    shop.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "1"
    turn = shop.start().turn(
        call("TaskCreate", subject="Rework pricing", description="Rework it."),
        shop.write("shop/pricing.py", BROKEN),
        call("TaskUpdate", taskId="1", status="completed"),
    )
    assert "test_discount" in turn.run.feedback(3)


def test_a_turn_that_is_cut_short_is_not_verified(shop):
    steps = [shop.write("shop/pricing.py", BROKEN), bash("true"), bash("true")]
    shop.start().turn(*steps, args=["--max-turns", "2"])
    assert shop.sh("donegate status", check=False).returncode == 1


def test_checks_do_not_get_the_clients_key(shop):
    shop.start(config(run=f"env > {shop.folder}/seen && {PYTEST}"))
    shop.turn(shop.write("shop/pricing.py", REWORKED)).expect(0, "verified")
    assert "ANTHROPIC_API_KEY" not in (shop.folder / "seen").read_text()


def test_the_gate_leaves_the_repository_alone(shop):
    state = "git ls-files -s; git for-each-ref; git count-objects; git status -s"
    shop.start().save("shop/pricing.py", PRICING + "# staged\n")
    shop.sh("git add -A")
    shop.save("shop/pricing.py", PRICING + "# not staged\n")
    shop.save("draft.txt", "untracked\n")
    before = shop.sh(state).stdout
    shop.turn(shop.write("shop/pricing.py", REWORKED)).expect(0, "verified")
    assert shop.sh(state).stdout == before


def test_install_and_uninstall_keep_other_settings(shop):
    group = {"hooks": [{"type": "command", "command": "true"}]}
    mine = {"env": {"A": "1"}, "hooks": {"Stop": [group]}}
    names = [".claude/settings.json", ".claude/settings.local.json"]
    shop.start(files=dict.fromkeys(names, json.dumps(mine)))
    paths = [shop.root / name for name in names]
    once = [path.read_text() for path in paths]
    assert "donegate" in once[0]  # the file that a teammate gets
    assert all(group in json.loads(text)["hooks"]["Stop"] for text in once)
    shop.sh("donegate install")
    assert [path.read_text() for path in paths] == once
    shop.sh("donegate uninstall")
    assert [json.loads(path.read_text()) for path in paths] == [mine, mine]


def test_a_later_question_does_not_hide_a_red_outcome(shop):
    shop.start().turn(shop.write("shop/pricing.py", BROKEN))
    turn = shop.turn(say("It is in shop/pricing.py."), prompt="Where is that?")
    turn.expect(0, None)
    assert turn.status["outcome"] == "unverified"


def test_observing_tells_and_never_blocks(shop):
    shop.start(config().replace("[gate]", '[gate]\nmode = "observe"'))
    turn = shop.turn(shop.write("shop/pricing.py", BROKEN))
    turn.expect(0, "unverified")
    assert "test_discount" in turn.told_person


def test_a_background_shell_does_not_put_the_gate_off(shop):
    turn = shop.start().turn(
        call("Bash", command="sleep 4", run_in_background=True),
        shop.write("shop/pricing.py", BROKEN),
    )
    turn.expect(range(1, 4), "unverified", naming="test_discount")
    assert "test_discount" in turn.run.feedback(3)
