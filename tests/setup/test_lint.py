import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import realclient

from donegate.clients.claude import lint

HERE = '"$CLAUDE_PROJECT_DIR"'


def hooks(event="PreToolUse", run="true", matcher=None, **fields):
    group = {"hooks": [{"type": "command", "command": run, **fields}]}
    return {"hooks": {event: [group if matcher is None else {"matcher": matcher, **group}]}}


@pytest.fixture
def kinds(tmp_path):
    def of(value):
        (file := tmp_path / "settings.json").write_text(json.dumps(value, indent=1))
        return {each.kind for each in lint.check_alone(file) if each.certain}

    return of


FAULTY = {
    "unknown-event": [hooks("preToolUse"), hooks("PostEdit")],
    "bad-shape": [
        {"hooks": []},
        {"hooks": {"Stop": "make"}},
        {"hooks": {"Stop": [{"type": "command", "command": "make"}]}},
        {"hooks": {"Stop": [{"hooks": ["make"]}]}},
        {"hooks": {"Stop": [{"hooks": [{"command": "make"}]}]}},
        {"hooks": {"Stop": [{"hooks": [{"type": "http"}]}]}},
        {"hooks": {"SessionStart": [{"hooks": [{"type": "prompt", "prompt": "Hello"}]}]}},
        hooks()["hooks"],
        hooks(matcher={"tools": ["Bash"]}),
        hooks(timeout="30"),
        hooks(run="npx prettier", args=[]),
    ],
    "bad-setting": [{**hooks(), "model": 3}, {**hooks(), "permissions": {"allow": "Bash"}}],
    "dead-matcher": [
        *(hooks(matcher=each) for each in ("bash", "*.py", "Edit:*.ts", "(write|edit)", "Commit")),
        *(hooks(matcher=each) for each in ("mcp__memory", "Write(*.py)", r".*\.tsx?$", "(?i)bash")),
        hooks(matcher='tool == "Bash"'),
        hooks(matcher="Edit|Bash(git push*)"),
        hooks("SessionStart", matcher="start"),
        hooks("StopFailure", matcher="rate_limit, overloaded"),
        hooks("SubagentStop", matcher="Edit|Write"),
        hooks("UserPromptSubmit", matcher="deploy"),
        hooks("Stop", **{"if": "Bash(git *)"}),
        hooks(**{"if": "Bash(git *) || Bash(rm *)"}),
        hooks(matcher="Edit", **{"if": "Bash(git *)"}),
    ],
    "unset-variable": [
        *(hooks(run=f'fmt "{each}"') for each in ("$CLAUDE_FILE_PATH", "${file}", "$1", "$STDIN")),
        *(hooks(run=f'fmt "{each}"') for each in ("${TOOL_INPUT:-x}", "{{file_path}}")),
        *(hooks(run=f"fmt {each}") for each in ("{file}", '"${tool_input.file_path}"')),
        *(hooks(run=f'sh "{each}/a.sh"') for each in ("$PROJECT_ROOT", "%CLAUDE_PROJECT_DIR%")),
        hooks(run='log "$CLAUDE_SESSION_ID"'),
        hooks(run='"${CLAUDE_PLUGIN_ROOT}/run"'),
        hooks(run="bash -c 'grep x <<<\"$CLAUDE_TOOL_INPUT\"'"),
        hooks(run="python3 -c \"import os; os.environ.get('CLAUDE_TOOL_INPUT', '')\""),
        hooks(run="echo 'saved $CLAUDE_FILE_PATH'"),
        hooks(type="prompt", prompt="Is $TOOL_INPUT safe?"),
        hooks(run="node", args=["$HOME/hook.js"]),
    ],
    "exit-1-guard": [
        hooks(run="grep -q secret && exit 1; exit 0"),
        hooks("Stop", "make test || exit 1"),
        hooks(run="if grep -q a; then echo BLOCKED >&2; exit 1; fi; grep -q b && exit 2"),
        hooks(run="python3 -c 'import sys; sys.exit(1 if bad() else 0)'"),
    ],
    "timeout-unit": [hooks(timeout=each) for each in (1000, 3000, 2500, 60000)],
    "relative-path": [
        *(hooks(run=each) for each in ("./a.sh", "python3 -u a.py", "uv run .claude/a.py")),
        *(hooks(run=each) for each in ("cd web && make", "npx tsx hooks/a.ts", "sh -c './a b'")),
        hooks(run="pwsh -ExecutionPolicy Bypass -File a.ps1"),
        hooks(run="node", args=[".claude/a.js"]),
        *(hooks(run=f"{each} a/b.sh") for each in ("bash -e", "bash -euo pipefail", "cmd /c")),
        *(hooks(run=f"{each} a/b.ts") for each in ("pnpm tsx", "node --import tsx")),
        *(hooks(run=each) for each in ('"$PWD"/a.sh', "node -e \"require('./a.js')\"")),
    ],
    "unquoted-path": [
        hooks(run="$CLAUDE_PROJECT_DIR/a.sh"),
        hooks(run='bash -c "cd \\${CLAUDE_PROJECT_DIR} && make"'),
        hooks(run="sh $(git rev-parse --show-toplevel)/a.sh"),
        hooks(run="bash '$CLAUDE_PROJECT_DIR/a.sh'"),
    ],
    "cannot-block": [
        hooks("PostToolUse", "echo 'Blocked: no edits here' >&2; exit 2"),
        hooks("SessionStart", "check || exit 2"),
        hooks("PermissionRequest", "exit 2"),
        hooks(run="grep -q rm && (echo no >&2; exit 2) || true"),
        hooks(run="jq -r .a | while read -r a; do exit 2; done; exit 0"),
        hooks(run="grep -q rm && echo 'BLOCKED: no' >&2; exit 0"),
        hooks(run="""echo '{"decision": "deny"}'"""),
        hooks(run="check || exit 2", **{"async": True}),
        hooks(run="python3 -c 'import sys; sys.exit(2)' || true"),
        hooks(run="""echo '{"permissionDecision": "deny"}'"""),
    ],
}
SOUND = [
    {},
    {"hooks": {"_comment": "mine", "Stop": []}},
    *(hooks(matcher=each) for each in ("", "*", "Edit, Write", "Edit|Update", "^(Bash|Read)$")),
    *(
        hooks(matcher=each)
        for each in ("mcp__a-b__.*", "mcp__a__b", ".*_search$", "Task", "Bash.*")
    ),
    hooks("SubagentStop", matcher="my-reviewer"),
    hooks("FileChanged", matcher=".envrc|.env"),
    *(hooks(timeout=each) for each in (0.5, 600, 1800, 3600, 86400)),
    hooks(run=f"cd {HERE} && ./a.sh"),
    hooks(run=f"cd {HERE} || exit 1; make"),
    hooks(run='root=$CLAUDE_PROJECT_DIR; "$root/a.sh"'),
    hooks(run="~/a.sh && /usr/bin/make && npx @scope/tool && python3 -m tool a.py && go vet ./..."),
    hooks(run="${CLAUDE_PROJECT_DIR}/a.sh", args=["${CLAUDE_PROJECT_DIR}"]),
    hooks(run='jq -r .x | { read -r FILE_PATH; fmt "$FILE_PATH"; }'),
    hooks(run="""jq -r --arg file x '$file' | awk '{print $1}' | xargs sh -c 'fmt "$1"' _"""),
    hooks(run='[ -n "$CLAUDE_SKIP_HOOKS" ] || [ "$CLAUDE_CODE_REMOTE" = true ] || curl "$URL"'),
    {**hooks(run='fmt "$CLAUDE_STYLE"'), "env": {"CLAUDE_STYLE": "x"}},
    hooks("SessionStart", 'echo export A=1 >> "$CLAUDE_ENV_FILE"'),
    hooks("PostToolUse", "lint >&2 || exit 2"),
    hooks(run="grep -q rm && exit 2 || true"),
    hooks(run="if grep -q rm; then echo BLOCKED >&2; exit 2; fi; exit 0"),
    hooks(run="if ! command -v jq; then echo 'no jq' >&2; exit 1; fi; jq ."),
    hooks(run="go run golang.org/x/tools/cmd/goimports -w . && bun run --filter ./a/* lint"),
    hooks(run="jq -r .a | xargs -I {file} fmt {file}"),
    hooks(run="jq -c '.tool_input | {file_path}' >> ~/log"),
    hooks(run="echo 'Blocked files: none'; cmd /c npx prettier --write a.js"),
    hooks("Stop", "make || exit 2", asyncRewake=True),
    {"hooks": {"Stop": [{"hooks": [{"type": "agent", "prompt": "Check $ARGUMENTS; exit 1"}]}]}},
]


@pytest.mark.parametrize(("kind", "value"), [(k, v) for k, each in FAULTY.items() for v in each])
def test_a_fault_gets_its_kind_and_no_other(kinds, kind, value):
    assert kinds(value) == {kind}


@pytest.mark.parametrize("value", SOUND)
def test_sound_settings_get_no_finding(kinds, value):
    assert kinds(value) == set()


NAMES = [
    "hooks",
    "Stop",
    "PreToolUse",
    "matcher",
    "command",
    "type",
    "args",
    "if",
    "timeout",
    "env",
]
SHAPES = st.recursive(
    st.none() | st.integers() | st.text("a($|/'\" *[\\\0", max_size=6) | st.sampled_from(NAMES),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner),
)


@settings(max_examples=200)
@given(SHAPES)
def test_no_shape_crashes_the_lint(tmp_path_factory, value):
    file = tmp_path_factory.getbasetemp() / "any.json"
    file.write_text(json.dumps({"hooks": {"Stop": value, "PreToolUse": [{"hooks": [value]}]}}))
    assert all(each.line == 1 and each.fix for each in lint.check_file(file, file.parent))


@pytest.mark.parametrize("matcher", ["Bash*", "Edit, Bash", "Bash Edit", "Bash(echo*)", "*|Bash"])
def test_the_real_client_agrees_on_matchers(repo, client, kinds, matcher):
    repo.write(".claude/settings.json", json.dumps(hooks(matcher=matcher)))
    run = realclient.run(repo.path, [realclient.call("Bash", command="echo hi")], **client)
    assert bool(run.hooks("PreToolUse")) == (not kinds(hooks(matcher=matcher)))


@pytest.mark.parametrize(
    ("script", "mode", "kind"),
    [
        (None, 0, "missing-script"),
        ("#!/bin/sh\n", 0o644, "not-executable"),
        ("#!/bin/sh\r\n", 0o755, "not-executable"),
        ("#!/bin/sh\ngrep -q rm && { echo Blocked; exit 1; }\n", 0o755, "exit-1-guard"),
        ('#!/bin/sh\nfmt "$CLAUDE_FILE_PATH"\n', 0o755, "unset-variable"),
    ],
)
def test_scripts_count_only_where_the_project_is_there(repo, command, script, mode, kind):
    file = repo.write(".claude/settings.json", json.dumps(hooks(run=f"{HERE}/tools/a.sh")))
    assert command("doctor", file, "--json")["findings"] == []
    repo.write("README.md", "")
    if script:
        repo.write("tools/a.sh", script).chmod(mode)
    assert [each["kind"] for each in command("doctor", file, "--json", code=1)["findings"]] == [
        kind
    ]


def test_a_file_is_read_with_lines_and_fixes_and_never_run(repo, command):
    file = repo.write("s.json", json.dumps(hooks("Stop", "touch ran", timeout=30000), indent=2))
    said = command("doctor", file, code=1)
    assert "s.json:9: timeout-unit (Stop)" in said and "fix: Write 30." in said
    assert not (repo.path / "ran").exists()
    assert "is not a file" in command("doctor", "absent.json", code=2)
