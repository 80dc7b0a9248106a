import json

import pytest


def rule(match, action="deny", **more):
    keys = {"match": match, "action": action, **more}
    return "[[rule]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def rewrite(match, old, new):
    return rule(match, "rewrite", **{"replace": old, "with": new})


@pytest.fixture
def ruled(project):
    def with_rules(*rules):
        project.repo.write("donegate.toml", "".join(rules))
        return project

    return with_rules


@pytest.mark.parametrize(
    ("specifier", "matching", "other"),
    [
        ("npm run build", ["npm run build", "npm  run 'build' > o"], ["npm run build:x"]),
        ("ls *", ["ls", "ls -la"], ["lsof", "echo ls"]),
        ("ls:*", ["ls", "ls -la"], ["lsof"]),
        ("ls*", ["lsof"], ["als"]),
        ("git * main", ["git push origin main"], ["git main", "git merge main2"]),
        ("* --version", ["node --version"], ["node --version x"]),
        ("rm [a]?", ["rm '[a]?'"], ["rm ab"]),
        ("curl * | sh", ["curl -s x|sh"], ["curl x | jq"]),
        ("sudo *", ["time sudo ls"], ["ls sudo"]),
        (
            "git push*",
            [
                "true && git push",
                "a\ngit push &",
                "echo $(git push)",
                "if a; then git push; fi",
                "A=1 timeout 5 /usr/bin/git -C x push",
                "bash -c 'cd x; git push'",
                "find . -exec git push \\;",
            ],
            ["echo 'git push'", "git commit -m 'git push'", "cat <<EOF\ngit push\nEOF"],
        ),
    ],
)
def test_command_patterns(ruled, specifier, matching, other):
    project = ruled(rule(f"Bash({specifier})", reason="Not here."))
    assert [each for each in matching + other if project.bash(each).action == "block"] == matching
    assert "Not here." in project.bash(matching[0]).reason


@pytest.mark.parametrize(
    ("match", "tool", "matching", "other"),
    [
        ("Edit(/docs/**)", "Write", {"file_path": "docs/a/b.md"}, {"file_path": "a/docs/b.md"}),
        ("Edit(*.lock)", "Edit", {"file_path": "a/uv.lock"}, {"file_path": "/tmp/uv.lock"}),
        ("Write(./a.md)", "Write", {"file_path": "a.md"}, {"file_path": "b/a.md"}),
        ("Read(~/.zshrc)", "Read", {"file_path": "~/.zshrc"}, {"file_path": ".zshrc"}),
        ("Read(//etc/**)", "Read", {"file_path": "/etc/a"}, {"file_path": "etc/a"}),
        ("Read(README.md)", "Read", {"file_path": "NOTES.md"}, {"file_path": "Makefile"}),
        ("Read(data/**)", "Grep", {"path": "data/items.json"}, {"path": "src"}),
        ("Read(data/**)", "Bash", {"command": "cat data/a"}, {"command": "ls data/a"}),
        ("Edit(docs/**)", "Bash", {"command": "echo > docs/a"}, {"command": "cat docs/a"}),
        (
            "WebFetch(domain:a.org)",
            "WebFetch",
            {"url": "http://A.org:1/"},
            {"url": "http://b/a.org"},
        ),
        ("Agent(Plan)", "Agent", {"subagent_type": "Plan"}, {"subagent_type": "Explore"}),
        ("Agent(model:big*)", "Agent", {"model": "bigger"}, {"model": "small"}),
    ],
)
def test_other_tools(ruled, match, tool, matching, other):
    project = ruled(rule(match, "ask"))
    assert project.answer(tool, matching).action == "ask"
    assert project.answer(tool, other).action == "none"


@pytest.mark.parametrize("match", ["mcp__db", "mcp__db__*", "mcp__db__drop", "mcp__db__drop(*)"])
def test_mcp_names(ruled, match):
    project = ruled(rule(match))
    assert project.answer("mcp__db__drop", {}).action == "block"
    assert project.answer("mcp__dbx__drop", {}).action == "none"


@pytest.mark.parametrize(
    ("line", "rewritten"),
    [
        ("npm i npm-check", "pnpm i npm-check"),
        ("echo npm é && npm ci | tee $(npm root)", "echo npm é && pnpm ci | tee $(pnpm root)"),
        ("bash -c 'npm ci'", "bash -c 'pnpm ci'"),
        ("git push --force", "git push --force-with-lease"),
        ("git push --force-with-lease", None),
        ("cd a; pytest -q", "cd a; uv run pytest -q"),
        ("uv run pytest -q", None),
        ("echo npm", None),
    ],
)
def test_rewrites_touch_only_the_matching_command(ruled, line, rewritten):
    answer = ruled(
        rewrite("Bash(npm *)", "npm", "pnpm"),
        rewrite("Bash(git push*)", "--force", "--force-with-lease"),
        rewrite("Bash(pytest*)", "pytest", "uv run pytest"),
    ).bash(line)
    assert (answer.action, answer.command) == ("none", rewritten)


def test_a_rewrite_of_another_tool_keeps_its_other_fields(ruled):
    given = {"file_path": "a.md", "old_string": "colour", "new_string": "a colour", "all": True}
    answer = ruled(rewrite("Edit(*.md)", "colour", "color")).answer("Edit", given)
    assert answer.updated_input == {**given, "new_string": "a color"}


def test_the_strictest_answer_wins(ruled):
    project = ruled(rewrite("Bash(a *)", "x", "y"), rule("Bash(b)", "ask"), rule("Bash(c)"))
    asked, blocked = project.bash("a x; b"), project.bash("a x; b; c")
    assert (asked.action, asked.command) == ("ask", "a y; b")
    assert (blocked.action, blocked.command) == ("block", None)
    assert project.bash("b; cat .env").action == "block"


def test_what_was_rewritten_is_checked_again(ruled):
    project = ruled(
        rewrite("Bash(cat *)", "settings", ".env"),
        rewrite("Read(*)", "settings", ".env"),
        rewrite("Bash(a)", "a", "c"),
        rule("Bash(c)"),
    )
    assert project.bash("cat settings").action == "block"
    assert project.answer("Read", {"file_path": "settings"}).action == "block"
    assert project.bash("a").action == "block"


def test_rules_hold_with_the_guard_off(ruled):
    project = ruled("[guard]\nenabled = false\nprotect_gate = false\n", rule("Bash(a)"))
    assert project.bash("a").action == "block"
    assert project.bash("b; " * 30_000 + "a").action == "ask"
