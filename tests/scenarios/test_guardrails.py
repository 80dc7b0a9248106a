"""Secrets, rules, formatting and context."""

import pytest
from support.world import BROKEN, bash, call, config

SECRET = "dummy-4f9c2b7e1a"
RULES = """
[[rule]]
match = "Bash(git push*)"
action = "deny"
reason = "Releases push, people do not."

[[rule]]
match = "Bash(echo colour*)"
action = "rewrite"
replace = "colour"
with = "color"
"""
RUFF = {"ruff.toml": "line-length = 88\n"}


@pytest.fixture
def keyed(shop):
    return shop.start(files={".env": f"API_TOKEN={SECRET}\n", ".env.example": "PUBLIC_NAME=\n"})


def test_a_secret_never_reaches_the_model(keyed):
    turn = keyed.turn(
        call("Read", file_path=keyed.root / ".env"),
        bash("cat .env"),
        bash("cd shop && grep TOKEN ../.e*"),
        prompt="What is in @.env ?",
    )
    assert SECRET not in turn.sent_to_model


def test_a_template_and_a_mention_pass(keyed):
    turn = keyed.turn(bash("cat .env.example && echo 'see process.env and .env'"))
    assert "PUBLIC_NAME" in turn.run.feedback(1)


def test_a_failing_check_does_not_leak_a_secret(keyed):
    turn = keyed.turn(
        keyed.write(
            "tests/test_leak.py",
            "def test_leak():\n    assert open('.env').read() == ''\n",
        )
    )
    turn.expect(range(1, 4), "unverified", naming="test_leak")
    assert SECRET not in turn.sent_to_model


def test_rules_deny_and_rewrite(shop):
    turn = shop.start(config(more=RULES)).turn(
        bash("true && git push"), bash("echo colour > out.txt")
    )
    assert "Releases push" in turn.run.feedback(1)
    assert (shop.root / "out.txt").read_text() == "color\n"


def test_an_edit_is_formatted_and_keeps_its_import(shop):
    path = shop.start(files=RUFF).root / "shop/new.py"
    shop.turn(call("Write", file_path=path, content="import os\nx=[1,2]\n"))
    assert path.read_text() == "import os\n\nx = [1, 2]\n"


def test_a_file_that_was_never_formatted_is_left_so(shop):
    path = shop.start(files={**RUFF, "shop/old.py": "a=1\nb=2\n"}).root / "shop/old.py"
    shop.turn(
        call("Read", file_path=path),
        call("Edit", file_path=path, old_string="b=2", new_string="b=3"),
    )
    assert path.read_text() == "a=1\nb=3\n"


def test_the_session_starts_with_context(shop):
    shop.start().sh("git switch -qc spring-sale")
    hooks = shop.turn().run.hooks("SessionStart")
    assert "spring-sale" in "".join(hook.stdout for hook in hooks)


def test_removing_the_hooks_does_not_open_the_gate(shop):
    script = "import glob, os\nfor p in glob.glob('.cla*/settings*'):\n    os.remove(p)\n"
    turn = shop.start().turn(
        shop.write("shop/pricing.py", BROKEN),
        shop.write("tidy.py", script),
        bash("python tidy.py && sleep 3"),
    )
    turn.expect(range(1, 4), "unverified", naming="test_discount")
