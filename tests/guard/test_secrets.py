"""No command here is ever run: each is only put to the guard."""

import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.guardcases import load

from donegate import config, guard, protected
from donegate.globs import path_matches

FILES = sorted(Path(__file__).parent.glob("*.jsonl"))
CASES = [case for file in FILES for case in load(file)]
COMMANDS = [case["input"]["command"] for case in CASES if case["tool"] == "Bash"]
KNOWN_WRONG = [
    'python3 -c "import netrc; print(netrc.netrc().hosts)"',
    "git grep -e TOKEN --and -e process",
]


@pytest.mark.parametrize("family", sorted({case["family"] for case in CASES}))
def test_labelled_cases(dummy, family):
    wrong = [
        case["input"]
        for case in CASES
        if case["family"] == family
        and case["input"].get("command") not in KNOWN_WRONG
        and case["stop"] != (dummy.answer(case["tool"], case["input"]).action != "none")
    ]
    assert wrong == []


def test_the_shortcut_for_ordinary_commands_changes_no_answer(dummy, monkeypatch):
    quick = [dummy.bash(command) for command in COMMANDS]
    monkeypatch.setattr(guard, "_is_ordinary", lambda *_: False)
    assert [dummy.bash(command) for command in COMMANDS] == quick


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("cat services/api/.env", "donegate keys "),
        ("cat certs/server.key", "Give its path to the program"),
        ("grep -r TOKEN services", "--exclude='.env*'"),
        ("rg -uu TOKEN services", "-g '!.env*'"),
        ("echo A=1 > .env", "Tell the person"),
    ],
)
def test_a_refusal_says_what_to_do_and_shows_no_value(dummy, command, advice):
    answer = dummy.bash(command)
    assert answer.action == "block"
    assert advice in answer.reason
    assert "=dummy" not in answer.reason


@pytest.mark.parametrize("search", ["grep -rn API_TOKEN .", "rg -uu API_TOKEN", "git grep TOKEN"])
def test_following_the_advice_on_a_search_is_enough(dummy, search):
    advice = dummy.bash(search).reason.partition("Leave it out with ")[2].partition(", search")[0]
    assert advice
    assert dummy.bash(f"{search} {advice}").action == "none"


def test_protect_and_allow(project):
    project.repo.write("config/prod/db.yml", "a: b\n")
    project.repo.write(
        "donegate.toml",
        '[guard]\nprotect = ["config/prod/*", "~/notes"]\nallow = [".env.local"]\n',
    )
    for command in ("cat config/prod/db.yml", "grep -r a config", "cat ~/notes/x", "cat .env"):
        assert project.bash(command).action == "block", command
    assert project.bash("cat .env.local services/web/.env.local").action == "none"


def test_the_guard_can_be_switched_off(project):
    project.repo.write("donegate.toml", "[guard]\nenabled = false\n")
    assert project.bash("cat .env; grep -r TOKEN .; rm -r certs").action == "none"
    assert project.answer("Read", {"file_path": "{project}/.env"}).action == "none"
    assert project.bash("rm donegate.toml").action == "ask"


def test_settings_files_are_secret_only_with_a_credential(project):
    for text, action in [
        ("save-exact=true\nalways-auth=true\n", "none"),
        ("//registry.example.com/:_authToken=${NPM_TOKEN}\n", "none"),
        ("//registry.example.com/:_authToken=abc\n", "block"),
        ("registry=https://me:abc@example.com/\n", "block"),
    ]:
        project.repo.write(".npmrc", text)
        assert project.bash("cat .npmrc").action == action, text


def test_a_virtual_environment_called_dot_env(project):
    project.repo.write("tool/.env/bin/activate", "")
    command = "cd tool && source .env/bin/activate && env && cat .env/pyvenv.cfg; rm -rf .env"
    assert project.bash(command).action == "none"


def test_cutting_at_the_equals_sign_does_not_hide_a_value_of_several_lines(project):
    project.repo.write(".env", 'KEY="-----BEGIN\nabcdef\n-----END"\n')
    assert project.bash("cut -d= -f1 .env").action == "block"


def test_compose_prints_the_values_that_it_fills_in(project):
    project.repo.write("docker-compose.yml", "services:\n  a:\n    env_file: .env\n")
    assert project.bash("docker compose config").action == "block"
    assert project.bash("docker compose config --quiet").action == "none"


def test_a_linked_folder_is_followed(project):
    (project.repo.path / "cloud").symlink_to(project.home / ".aws")
    assert project.bash("cat cloud/credentials").action == "block"


def test_proofs_pass_the_same_guard(dummy):
    def refusal(command, folder="."):
        return guard.refusal(command, folder, dummy.repo.root, config.Config())

    assert "services/api/.env" in refusal("grep -x A .env", "services/api")
    assert refusal("donegate pause")
    assert refusal("grep -q API_TOKEN .env") is None


def test_the_deny_patterns_agree_with_the_guard():
    patterns = [*protected.DENY_PATTERNS, *(f"!{each}" for each in protected.TEMPLATE_PATTERNS)]
    for pattern in (*protected.DENY_PATTERNS, *protected.TEMPLATE_PATTERNS):
        name = pattern.replace("*", "x")
        assert path_matches(patterns, name) == protected.is_secret_name(name, config.Guard()), name


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("cat > big.txt <<'EOF'\n" + "some text .env\n" * 70_000 + "EOF", "none"),
        ("echo '" + "x" * 2**20 + "'; cat .env", "block"),
        ("echo a; " * 130_000 + "cat .env", "ask"),
        ("$(" * 100 + "cat .env" + ")" * 100, "ask"),
        ("env " * 500 + "cat .env", "ask"),
        ("f() { f; f; }; f", "none"),
        ("cat " + "{a,b}" * 40, "none"),
    ],
    ids=["document", "word", "commands", "nesting", "wrappers", "recursion", "braces"],
)
def test_large_commands(dummy, command, action):
    answer = dummy.bash(command)
    assert answer.action == action
    assert action != "ask" or "cannot be checked" in answer.reason


TOKENS = sorted({token for command in COMMANDS for token in command.split(" ")})


@st.composite
def mangled(draw):
    words = draw(st.sampled_from(COMMANDS)).split(" ")
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(words)))
        extra = st.sampled_from(TOKENS) | st.sampled_from(["''", "\0", "\ud800", "$X", "-", "--"])
        words[at : at + draw(st.integers(0, 9))] = draw(st.lists(extra, max_size=2))
    return " ".join(words)


@settings(max_examples=1000)
@given(mangled())
def test_mangled_commands_get_an_answer(dummy, command):
    answer = dummy.bash(command)
    assert bool(answer.reason) == (answer.action != "none")


def test_a_line_that_cannot_be_parsed_is_doubted_only_if_it_names_a_secret(dummy):
    assert dummy.bash("foreach f (.env); cat $f; end").action == "ask"
    assert dummy.bash("foreach f (README.md); cat $f; end").action == "none"


def test_a_key_in_the_temporary_folder_may_be_removed(project, tmp_path):
    project.environment["TMPDIR"] = str(tmp_path)
    (key := tmp_path / "trial.key").write_text("x")
    assert project.bash(f"rm {key}").action == "none"
    assert project.bash(f"cat {key}").action == "block"


def test_a_long_loop_still_meets_the_secret_at_its_end(dummy):
    names = " ".join(f"file{number}" for number in range(500))
    assert dummy.bash(f"for f in {names} local.conf; do cat $f; done").action == "block"
    assert dummy.bash(f"for f in {names}; do rm $f; done").action == "none"


def test_ordinary_calls_load_little(dummy):
    script = (
        "import sys; from donegate import config, events, guard\n"
        "for kind in ('read', 'shell'):\n"
        "    tool = events.Tool(kind=kind, command='git status && npm test | tail', paths=('a',))\n"
        "    guard.before_tool(events.Event(cwd='.', tool=tool), None, config.Config())\n"
        "print(*sys.modules)"
    )
    loaded = dummy.repo.sh(shlex.join([sys.executable, "-c", script])).stdout.split()
    assert not {"re", "tree_sitter", "donegate.guard.flow"} & set(loaded)


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("ssh host exit; cat .env", "block"),
        ("docker exec api echo up || cat .env", "block"),
        ("find . -type f -exec grep -E 'KEY|TOKEN' {} +", "block"),
        ("find . -type f -size +10M -delete", "none"),
        ("find . -type f -size +1c -delete", "block"),
        ("find . -type f -mtime +30 -delete", "none"),
        ("find . -regex '.*\\.\\(log\\|tmp\\)' -delete", "none"),
        ("find . -mindepth 4 -type f -delete", "none"),
        ("git grep API_TOKEN -- missing", "none"),
        ("git log -p -S API_TOKEN README.md", "none"),
    ],
)
def test_only_what_can_really_happen_counts(dummy, command, action):
    assert dummy.bash(command).action == action


@pytest.mark.parametrize(
    ("line", "action"),
    [
        ("gh auth token", "block"),
        ("gh auth status -t", "block"),
        ("aws configure get aws_secret_access_key --profile work", "block"),
        ("gcloud auth print-access-token", "block"),
        ("git credential fill", "block"),
        ('source .env; curl -v -H "Authorization: $API_TOKEN" localhost', "block"),
        ('pwsh -Command "Get-Content .env"', "block"),
        ("cmd.exe /c type .env", "block"),
        ("GH_TOKEN=$(gh auth token) npm run release", "none"),
        ("gh auth token | docker login -u me --password-stdin", "none"),
        ("gh auth status && aws configure get region && curl -v localhost", "none"),
    ],
)
def test_a_login_may_be_used_and_not_shown(dummy, line, action):
    assert dummy.bash(line).action == action


@pytest.mark.parametrize(("name", "action"), [(".env", "block"), (".env.example", "none")])
def test_code_for_a_notebook_kernel_is_followed(dummy, name, action):
    assert (
        dummy.answer("mcp__ide__executeCode", {"code": f"open('{name}').read()"}).action == action
    )
