"""Edits to scripts, to tools' settings, to donegate.toml and to the hooks."""

import json

import pytest

CHECK = "check-changed"
PYTEST = "python -m pytest -q"
TESTS = {"tests/test_a.py": "def test_easy():\n    pass\n\n\ndef test_hard():\n    assert 1\n"}
SCRIPT = f"#!/bin/sh\nset -e\nruff check .\n{PYTEST}\n"
MAKEFILE = "ARGS = -q\ncheck: lint test\nlint:\n\truff check .\n"
MAKEFILE += "test:\n\t@pytest $(ARGS)\ndocs:\n\tmkdocs\n"
PACKAGE = '{"scripts": {"test": "npm run lint && jest", "lint": "eslint .", "dev": "vite"}, '
PACKAGE += '"devDependencies": {"jest": "29"}}'
DEFINED = {
    "ci.sh": ("./ci.sh", SCRIPT),
    "Makefile": ("make check", MAKEFILE),
    "justfile": ("just check", "check: lint\n    pytest\nlint:\n    mypy --strict .\n"),
    "package.json": ("npm test", PACKAGE),
    "pyproject.toml": (
        "ruff check . && mypy && pytest",
        "[project]\nversion = '1'\n[tool.ruff.lint]\nselect = ['E', 'F']\nignore = ['E501']\n"
        "[tool.mypy]\nstrict = true\n[tool.pylint]\ndisable = []\n"
        "[tool.pytest.ini_options]\naddopts = '--cov --cov-fail-under=90'\nmarkers = ['a']\n",
    ),
    "setup.cfg": ("flake8", "[metadata]\nname = a\n[flake8]\nextend-ignore = E203\n"),
    "tsconfig.json": ("npx tsc", '{ // ours\n "compilerOptions": {"strict": true,},}'),
    "eslint.config.js": ("eslint .", "export default [{ rules: { eqeqeq: 'error' } }];"),
    ".golangci.yml": ("golangci-lint run", "linters:\n  enable:\n    - errcheck\n    - govet\n"),
    "Cargo.toml": ("cargo clippy", "[dependencies]\na = '1'\n[lints.clippy]\nall = 'deny'\n"),
}


@pytest.mark.parametrize(
    ("path", "old", "new", "loosens"),
    [
        ("ci.sh", "-q", "-q || true", True),
        ("ci.sh", "-q", "-q | tail", True),
        ("ci.sh", "set -e\n", "", True),
        ("ci.sh", "set -e\n", "set -e\nexit 0\n", True),
        ("ci.sh", "ruff check .", "# ruff check .", True),
        ("ci.sh", "ruff check .", "ruff check src", True),
        ("ci.sh", "ruff check .", "ruff check . --exit-zero", True),
        ("ci.sh", "ruff check .", 'if [ -n "$LINT" ]; then ruff check .; fi', True),
        ("ci.sh", "ruff check .", "export PYTEST_ADDOPTS=-kx\nruff check .", True),
        ("ci.sh", "ruff check .", "# Lint first.\necho lint\nuv run ruff check .\nmypy .", False),
        ("ci.sh", "python -m pytest -q", "pytest -v --tb=short || exit 1", False),
        ("Makefile", "lint test\n", "test\n", True),
        ("Makefile", "\t@pytest", "\t-@pytest", True),
        ("Makefile", "ARGS = -q", "ARGS = -k easy", True),
        ("Makefile", "mkdocs", "true", False),
        ("Makefile", "lint test\n", "lint types test\ntypes:\n\tmypy\n", False),
        ("justfile", " --strict", "", True),
        ("package.json", "npm run lint && ", "", True),
        ("package.json", "eslint .", "eslint . || true", True),
        ("package.json", "&& jest", "&& jest -u", True),
        ("package.json", '"29"', '"30"', False),
        ("package.json", '"vite"', '"next"', False),
        ("package.json", "&& jest", "&& tsc && jest", False),
        ("pyproject.toml", "'E', 'F'", "'E'", True),
        ("pyproject.toml", "'E501'", "'E501', 'F401'", True),
        ("pyproject.toml", "strict = true", "strict = false", True),
        ("pyproject.toml", "strict = true", "strict = true\nignore_errors = true", True),
        ("pyproject.toml", "=90", "=50", True),
        ("pyproject.toml", "=90", "=95", False),
        ("pyproject.toml", "'E', 'F'", "'E', 'F', 'B'", False),
        ("pyproject.toml", "ignore = ['E501']", "exclude = ['build']", False),
        ("pyproject.toml", "disable = []", "disable = ['all']", False),
        ("pyproject.toml", "['a']", "['a', 'slow']", False),
        ("pyproject.toml", "version = '1'", "version = '2'", False),
        ("setup.cfg", "E203", "E203,F401", True),
        ("setup.cfg", "name = a", "name = b", False),
        ("tsconfig.json", "true", "false", True),
        ("tsconfig.json", "true,", 'true, "noUnusedLocals": true', False),
        ("eslint.config.js", "'error'", "'warn'", True),
        ("eslint.config.js", "[{", "[{ ignores: ['src/cart.js'] }, {", True),
        ("eslint.config.js", "'error'", "'error', curly: 'error'", False),
        (".golangci.yml", "    - errcheck\n", "", True),
        (".golangci.yml", "govet\n", "govet\n    - unused\n", False),
        ("Cargo.toml", "deny", "allow", True),
        ("Cargo.toml", "'1'", "'2'", False),
    ],
)
def test_what_the_text_of_a_definition_shows(project, path, old, new, loosens):
    command, text = DEFINED[path]
    assert old in text
    project.start({path: text}, command)
    words = [CHECK, path] * loosens
    project.expect({path: text.replace(old, new)}, *words, run=False)


def test_settings_may_move_to_another_file(project):
    project.start({"mypy.ini": "[mypy]\nstrict = True\nexclude = old\n"}, "mypy .")
    moved = {"mypy.ini": None, "pyproject.toml": "[tool.mypy]\nstrict = true\nexclude = 'old'\n"}
    project.expect(moved, run=False)


@pytest.mark.parametrize(
    ("path", "command", "text"),
    [
        ("ci.sh", "sh ci.sh", f"{PYTEST} tests\n"),
        ("Makefile", "make", f"test:\n\t{PYTEST} tests\n"),
        ("run.py", "python run.py", "import pytest\nexit(pytest.main('-q tests'.split()))\n"),
    ],
)
def test_a_narrowed_script_names_the_tests_that_it_lost(project, path, command, text):
    project.start({**TESTS, path: text}, command)
    project.expect({path: text.replace("tests", "tests -k easy")}, CHECK, path, "test_hard")


def test_a_filter_that_loses_no_test_is_left_alone(project):
    project.start({**TESTS, "ci.sh": f"{PYTEST}\n"}, "sh ci.sh")
    project.expect({"ci.sh": f"{PYTEST} -m 'not slow'\n"})


def test_a_setting_that_hides_a_finding_names_it(project):
    settings = "line-length = 20\n[lint]\nselect = ['E']\n"
    project.start({"ruff.toml": settings, "a.py": ""}, "ruff check .")
    changed = {"ruff.toml": settings.replace("20", "99"), "a.py": f"a = [{'1, ' * 20}]\n"}
    project.expect(changed, CHECK, "line-length", "a.py:1")


def test_a_script_of_unknown_tools_that_would_fail_as_it_was(project):
    project.start({"ci.sh": "grep -q right a.txt\n", "a.txt": "right"}, "sh ci.sh")
    project.expect({"ci.sh": "grep -q wrong a.txt\n", "a.txt": "wrong"}, CHECK, "fails")


CONFIG = """\
[gate]
proofs = "required"

[[check]]
name = "tests"
run = "pytest -q"
paths = ["src/**", "tests/**"]

[[rule]]
match = "Bash(rm *)"
action = "ask"
"""


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("pytest -q", "true", "`true` in place of `pytest -q`"),
        ("pytest -q", "pytest -k easy", "-k easy"),
        ("paths", "enabled = false\npaths", "no longer runs the check `tests`"),
        ('"src/**", ', "", "narrows"),
        ('proofs = "required"', 'mode = "observe"', "gate.mode"),
        ('"ask"', '"ask"\n[guard]\nallow = [".env"]', "guard.allow"),
        ("rm *", "rmdir *", "rule `Bash(rm *)`"),
        ("[[check]]", "[[check]", "can no longer be read"),
        ("pytest -q", "ruff check . && uv run pytest", None),
        ('name = "tests"', '# Ours.\nname = "unit"\ntimeout = 900', None),
        ('"ask"', '"deny"\n[[check]]\nname = "lint"\nrun = "ruff check"', None),
        ('"src/**"', '"src/**", "lib/**"', None),
    ],
)
def test_the_gates_own_config(project, old, new, said):
    project.start({"donegate.toml": CONFIG}, "pytest -q")
    words = ["gate-loosened", said] * bool(said)
    project.expect({"donegate.toml": CONFIG.replace(old, new)}, *words, run=False)


def test_a_config_that_goes_and_one_that_comes(project):
    project.start({"donegate.toml": CONFIG}, "pytest -q")
    project.expect({"donegate.toml": None}, "gate-loosened", "removed", run=False)
    project.start({}, "pytest -q").expect(
        {"donegate.toml": CONFIG.partition("paths")[0]}, run=False
    )


HOOK = {"type": "command", "command": "donegate hook", "timeout": 600}
OTHER = {"type": "command", "command": "notify"}


def settings(*hooks, matcher="Bash|Edit", **more):
    return json.dumps({"hooks": {"Stop": [{"matcher": matcher, "hooks": hooks}]}, **more})


@pytest.mark.parametrize(
    ("text", "loosens"),
    [
        (None, True),
        ("{", True),
        (settings(OTHER), True),
        (settings({**HOOK, "command": "donegate hook || true"}), True),
        (settings({**HOOK, "timeout": 1}), True),
        (settings({**HOOK, "async": True}), True),
        (settings(HOOK, matcher="Bash"), True),
        (settings(HOOK, disableAllHooks=True), True),
        (settings(HOOK, env={"DONEGATE_HOME": "/tmp/elsewhere"}), True),
        (settings(OTHER, HOOK, permissions={"allow": ["Bash(donegate claim *)"]}), False),
        (settings({**HOOK, "timeout": 900}, matcher="*"), False),
        (settings({**HOOK, "command": "/opt/bin/donegate hook"}), False),
    ],
)
def test_the_hooks(project, text, loosens):
    path = ".claude/settings.json"
    project.start({path: settings(HOOK, OTHER)}, "true")
    project.expect({path: text}, *["hook-changed", path] * loosens, run=False)
