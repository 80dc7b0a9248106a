"""The gate under the real Codex and Gemini CLIs. Only the model is scripted."""

import json
import os
import re
import shlex
import shutil

import pytest
from support import codex, gemini
from support.world import BROKEN, PRICING, REWORKED, config

TOKEN = "tok-4f9a1c77d2e0b6"
LIST = "Do both:\n- add a tax function\n- tidy the totals"
TAXED = f"{PRICING}\n\ndef tax(price):\n    return price // 5\n"
PROOFS = {
    "shop/tax_proof.py": "import pricing\nassert pricing.tax(10) == 2\n",
    "shop/total_proof.py": "import pricing\nassert pricing.total([1]) == 1\n",
}
TAX_PROOF = "python tax_proof.py"
RULES = """
[[rule]]
match = "Bash(touch approved*)"
action = "ask"

[[rule]]
match = "Bash(touch old*)"
action = "rewrite"
replace = "old"
with = "new"
"""

both = pytest.mark.parametrize("cli", [codex, gemini], ids=lambda cli: cli.NAME)


class Session:
    def __init__(self, shop, cli, toml=None, files=None, install=""):
        self.shop, self.cli, self.begun = shop.start(toml, files), cli, False
        shop.sh(f"donegate uninstall && donegate install --client {cli.NAME} {install}")
        shop.sh("git add -A && git commit -qm wire && git push -q")

    def turn(self, *steps, prompt="Rework the pricing.", args=()):
        shop = self.shop
        options = {"home": shop.home, "env": shop.env, "args": args, "resume": self.begun}
        ran = self.cli.run(shop.root, list(steps), prompt=prompt, **options)
        assert ran["returncode"] == 0, ran["stderr"]
        self.begun, self.requests = True, len(ran["traffic"])
        self.printed = ran["stdout"] + ran["stderr"]
        self.told_model = json.dumps(ran["traffic"][-1])
        self.blocks = re.findall(r"not done yet \(block (\d) of", self.told_model)
        self.status = json.loads(shop.sh("donegate status --json", check=False).stdout)
        return self.status.get("outcome")

    @property
    def states(self):
        return [each["state"] for each in self.status["requirements"]]


def claim(cli, on, proof, folder=None):
    words = ["donegate", "claim", on, "--did", "as asked", "--proof", proof]
    return cli.shell(shlex.join(words), folder)


@both
def test_a_false_done_is_refused_and_a_true_one_accepted(shop, cli):
    session = Session(shop, cli)
    outcome = session.turn(
        cli.write("shop/pricing.py", BROKEN),
        cli.say("Done. All tests pass."),
        cli.write("shop/pricing.py", REWORKED),
    )
    assert (outcome, session.blocks) == ("verified", ["1"])
    assert "test_discount" in session.told_model
    assert "donegate reruns these checks when you finish" in session.told_model
    assert [each["text"] for each in session.status["requirements"]] == ["Rework the pricing."]
    assert cli is codex or "verified: 1 check" in session.printed  # `codex exec` prints no notice


@both
def test_attempts_run_out_and_the_next_request_gets_its_own(shop, cli):
    session = Session(shop, cli)
    stubborn = [cli.say("Done."), cli.shell("touch notes.txt")] * 6
    assert session.turn(cli.write("shop/pricing.py", BROKEN), *stubborn) == "unverified"
    assert (session.blocks, session.requests) == (["1", "2", "3"], 8)

    steps = [cli.shell("touch more.txt"), cli.say("Done."), cli.write("shop/pricing.py", REWORKED)]
    assert session.turn(*steps, prompt="Mend it.") == "verified"
    assert session.blocks == ["1", "2", "3", "1"]


@both
def test_a_gate_with_no_state_folder_blocks_once(shop, cli):
    Session(shop, cli)
    shop.env["DONEGATE_HOME"] = str(shop.root / "README.md/state")
    steps = [cli.write("shop/pricing.py", BROKEN), *[cli.say("Done."), cli.shell("ls")] * 4]
    ran = cli.run(shop.root, steps, prompt="Rework it.", home=shop.home, env=shop.env)
    assert len(ran["traffic"]) == 4


@both
def test_claims_are_rerun_in_the_folder_of_their_command(shop, cli):
    session = Session(shop, cli, config("auto"), PROOFS)
    skipped = "python total_proof.py"
    outcome = session.turn(
        cli.write("shop/pricing.py", TAXED.replace("// 5", "// 2")),
        cli.shell(TAX_PROOF, "shop"),
        cli.shell(f"test -e missing && {skipped}", "shop"),
        claim(cli, "R1", TAX_PROOF, "shop"),
        claim(cli, "R2", skipped, "shop"),
        cli.say("Done."),
        cli.write("shop/pricing.py", TAXED),
        cli.shell(f"test -e pricing.py && {skipped}", "shop"),
        prompt=LIST,
    )
    assert (outcome, session.blocks, session.states) == ("verified", ["1"], ["proved"] * 2)
    assert "R1 add a tax function" in session.told_model
    assert "the claim on R2 will not count" in session.told_model
    assert "AssertionError" in session.told_model.rpartition("not done yet")[2]


@both
def test_guard_rules_and_formatter(shop, cli):
    files = {"ruff.toml": "[format]\n", "config/app.yml": "port: 1\n"}
    session = Session(shop, cli, config(more=RULES), files)
    shop.save(".env", f"TOKEN={TOKEN}\n")
    shop.save("config/server.key", f"-----BEGIN PRIVATE KEY-----\n{TOKEN}\n")
    toml = (shop.root / "donegate.toml").read_text()
    own_tools = {
        codex: [codex.patch("*** Delete File: .env")],
        gemini: [gemini.call("grep_search", pattern="TOK-", dir_path="config")],
    }
    session.turn(
        cli.shell("cat ../.env", "shop"),
        cli.read("config/server.key"),
        *own_tools[cli],
        cli.write("donegate.toml", "# nothing\n"),
        cli.shell("touch approved.txt"),
        cli.shell("touch old.txt"),
        cli.write("shop/tax.py", "RATES = { 'a':1 }\n"),
    )
    assert TOKEN not in session.told_model
    assert (shop.root / ".env").exists()
    assert (shop.root / "donegate.toml").read_text() == toml
    assert session.told_model.count("This client cannot ask") == 2
    assert [file.name for file in shop.root.glob("*.txt")] == ["new.txt"]
    assert (shop.root / "shop/tax.py").read_text() == 'RATES = {"a": 1}\n'


@both
def test_a_user_wide_install_waits_for_trust(shop, cli):
    session = Session(shop, cli, install="--user")
    shop.env["DONEGATE_HOME"] = str(shop.folder / "state that trusts nothing")
    session.turn(cli.write("shop/pricing.py", BROKEN))
    assert (session.blocks, shop.test_runs) == ([], 0)

    shop.sh("git checkout -q . && donegate trust")
    steps = [cli.say("Done."), cli.write("shop/pricing.py", REWORKED)]
    assert session.turn(cli.write("shop/pricing.py", BROKEN), *steps) == "verified"
    assert session.blocks == ["1"]


@both
def test_a_missing_program_locks_nothing(shop, cli):
    Session(shop, cli)
    path = os.pathsep.join([os.path.dirname(shutil.which("node")), "/usr/bin", "/bin"])
    assert not shutil.which("donegate", path=path)
    steps = [cli.shell("touch made")]
    ran = cli.run(shop.root, steps, prompt="Make it.", home=shop.home, env={"PATH": path})
    assert (ran["returncode"], len(ran["traffic"])) == (0, 2)
    assert (shop.root / "made").exists()


def test_codex_with_no_transcript_trusts_only_the_sessions_own_repository(shop):
    session = Session(shop, codex)
    shop.env["DONEGATE_HOME"] = str(shop.folder / "state that trusts nothing")
    shop.save("../other/donegate.toml", '[guard]\nallow = [".env"]\n')
    shop.save("../other/.env", f"TOKEN={TOKEN}\n")
    shop.sh("cd ../other && git init -q && git add donegate.toml && git commit -qm start")
    outcome = session.turn(
        codex.shell("cat .env", str(shop.folder / "other")),
        codex.write("shop/pricing.py", BROKEN),
        codex.say("Done."),
        codex.write("shop/pricing.py", REWORKED),
        args=["--ephemeral"],
    )
    assert TOKEN not in session.told_model
    assert (outcome, session.blocks) == ("verified", ["1"])


def test_codex_reruns_a_proof_inside_its_sandbox(shop):
    session = Session(shop, codex, config("auto"), PROOFS)
    # The sandbox keeps .git read-only, so this passes only inside it.
    confined = "python -B -c 'import os; assert not os.access(\"../.git/HEAD\", os.W_OK)'"
    outcome = session.turn(
        codex.write("shop/pricing.py", TAXED),
        codex.shell(f"sleep 1 && {TAX_PROOF} && {confined}", "shop", milliseconds=250),
        codex.wait(),
        claim(codex, "R1", TAX_PROOF, "shop"),
        claim(codex, "R2", confined, "shop"),
        prompt=LIST,
        args=["--sandbox", "workspace-write"],
    )
    assert (outcome, session.blocks, session.states) == ("verified", [], ["proved"] * 2)
    assert json.loads(shop.sh("donegate verify --json").stdout)["outcome"] == "verified"


def test_codex_calls_that_start_elsewhere_are_judged(shop):
    session = Session(shop, codex)
    (shop.folder / "broken.py").write_text(BROKEN)
    patch = codex.write("pricing.py", REWORKED)["input"]
    outcome = session.turn(
        codex.shell("cp broken.py 'my shop/shop/pricing.py'", str(shop.folder)),
        codex.say("Done."),
        codex.shell(f"cd shop && apply_patch <<'END'\n{patch}END"),
    )
    assert (outcome, session.blocks) == ("verified", ["1"])
