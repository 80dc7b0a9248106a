import json

import pytest

from donegate.globs import path_matches
from donegate.setup import proposals

TEST = "def test_a():\n    assert 1\n"
UV_PROJECT = '[dependency-groups]\nci = ["pytest>=8"]\n[tool.ruff]\n[tool.mypy]\n'
CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"


def package(name="app", **scripts):
    return json.dumps({"name": name, "scripts": scripts})


@pytest.fixture
def proposed(repo):
    def of(files):
        for name, text in files.items():
            repo.write(name, text)
        return {each.name: each for each in proposals.propose(repo.path)}

    return of


def reads(proposal, path):
    return not proposal.reads or path_matches(proposal.reads, path)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"test_a.py": TEST}, {"tests": "python3 -m pytest -q"}),
        ({"tests/test_a.py": CASE}, {"tests": "python3 -m unittest discover -s tests"}),
        (
            {"manage.py": "", "a/__init__.py": "", "a/test_a.py": CASE},
            {"tests": "python3 manage.py test"},
        ),
        (
            {"test_a.py": TEST, "src/a/b.py": "", ".venv/bin/python": ""},
            {"tests": "PYTHONPATH=src .venv/bin/python -m pytest -q"},
        ),
        ({"test_a.py": TEST, "poetry.lock": ""}, {"tests": "poetry run python -m pytest -q"}),
        (
            {
                "pyproject.toml": UV_PROJECT,
                "uv.lock": "",
                "shop/__init__.py": "",
                "tests/test_a.py": TEST,
            },
            {
                "lint": "uv run ruff check --no-fix .",
                "types": "uv run mypy shop",
                "tests": "uv run --group ci python -m pytest -q",
            },
        ),
        ({"package.json": package(test='echo "Error: no test specified" && exit 1')}, {}),
        ({"package.json": package(lint="npm run fix", fix="eslint --fix .")}, {}),
        (
            {"package.json": package(pretest="tsc", test="tape", posttest="npm audit")},
            {"tests": "npm run pretest && npm run test --ignore-scripts"},
        ),
        (
            {"package.json": package(test="npm run a", a="tape", prea="tsc", posttest="codecov")},
            {"tests": "npm run test"},
        ),
        (
            {"setup.py": "", ".flake8": "extend-exclude =\n  a, # old\n  b", "venv/pyvenv.cfg": ""},
            {"lint": "flake8 --extend-exclude=a,b,venv"},
        ),
        ({"setup.py": "", ".flake8": "exclude = venv", "venv/pyvenv.cfg": ""}, {"lint": "flake8"}),
        ({"package.json": package(test="vitest")}, {"tests": "npm run test -- --run"}),
        ({"package.json": package(test="jest --watchAll")}, {"tests": "node_modules/.bin/jest"}),
        (
            {"package.json": package(test="jest --watch", **{"test:ci": "jest"}), "yarn.lock": ""},
            {"tests": "yarn run test:ci"},
        ),
        (
            {"package.json": package(test="bun test"), "bun.lock": "", "tsconfig.json": "{}"},
            {"types": "node_modules/.bin/tsc --noEmit", "tests": "bun run test"},
        ),
        ({"go.mod": "", "a_test.go": ""}, {"vet": "go vet ./...", "tests": "go test ./..."}),
        (
            {"Cargo.toml": "[workspace]\n", "a/Cargo.toml": "", "a/src/lib.rs": "#[test]\n"},
            {"tests": "cargo test --workspace --no-fail-fast"},
        ),
        ({"tests/fixtures/package.json": package(test="jest"), "examples/a/go.mod": ""}, {}),
    ],
)
def test_commands_come_from_the_projects_files(proposed, files, expected):
    assert {name: each.commands[0] for name, each in proposed(files).items()} == expected


def test_a_member_reads_its_siblings_and_the_root_but_not_another_language(proposed):
    found = proposed(
        {
            "package.json": package(test="pnpm -r test"),
            "pnpm-lock.yaml": "",
            **{f"packages/{n}/package.json": package(n, test="jest") for n in ("cart", "money")},
            **{f"packages/{n}/index.js": "" for n in ("cart", "money")},
            "engine/go.mod": "",
            "engine/a.go": "",
        }
    )
    assert set(found) == {"packages/cart:tests", "packages/money:tests", "engine:vet"}
    cart = found["packages/cart:tests"]
    assert (cart.folder, cart.commands[0]) == ("packages/cart", "pnpm run test")
    assert reads(cart, "packages/money/index.js") and reads(cart, "pnpm-lock.yaml")
    assert not reads(cart, "engine/a.go") and not reads(
        found["engine:vet"], "packages/cart/index.js"
    )


def test_a_workspace_that_is_named_stays_an_input(proposed):
    modules = {f"{n}/{file}": "" for n in ("shop", "money", "other") for file in ("go.mod", "a.go")}
    replacing = {"shop/go.mod": "replace x/money => ../money\n", "shop/a.go": 'open("../web/a")'}
    shop = proposed({**modules, **replacing, "web/package.json": "{}"})["shop:vet"]
    assert [reads(shop, f"{n}/a") for n in ("money", "web", "other")] == [True, True, False]


def test_what_a_named_workspace_names_stays_too(proposed):
    chain = {"test_a.py": 'start("server/")', "server/go.mod": "", "server/a.go": 'serve("../ui")'}
    tests = proposed({**chain, "ui/package.json": "{}", "site/package.json": "{}"})["tests"]
    assert [reads(tests, f"{n}/a") for n in ("server", "ui", "site")] == [True, True, False]


@pytest.mark.parametrize(
    ("files", "read"),
    [
        ({"pyproject.toml": '[project]\nreadme = "README.md"\n'}, []),
        ({"a.py": "# see README.md\nURL = 'https://x.org/docs/a.md'\n"}, []),
        ({"Makefile": "a:\n\tsphinx-build docs docs/_build\n\tflake8 --exclude docs/a .\n"}, []),
        ({"tox.ini": "[pytest]\naddopts = --ignore=docs\n", "a.py": 'open("docs/a.json")'}, []),
        ({"a.py": 'run(["sphinx-build", "docs", "out"])'}, ["docs/use.md"]),
        ({"a.py": 'open("README.md")'}, ["README.md"]),
        ({"a.py": 'open(os.path.join(dirname(__file__), "..", "docs", "conf.py"))'}, []),
        ({"a.py": 'ROOT / "docs" / "img" / "a.png"; Path("docs") / "a.json"'}, []),
        ({"a.js": "read(path.resolve(__dirname, 'docs', 'api', 'a.json'))"}, []),
        ({"a.py": 'join("docs", "conf.py"); walk(join(ROOT, "docs"))'}, ["docs/use.md"]),
        ({"a.py": 'join("docs", name, "a.json")'}, ["docs/use.md"]),
        ({"a.py": 'run(["checker", "docs", "setup.py"])'}, ["docs/use.md"]),
        ({"a.py": 'run(" ".join(("checker", "docs", "setup.py")))'}, ["docs/use.md"]),
        ({"a.py": 'Path("docs").iterdir()'}, ["docs/use.md"]),
        ({"a.py": 'glob("**/*.md")'}, ["README.md", "docs/use.md"]),
        ({"tox.ini": "[pytest]\naddopts = --doctest-glob=R*\n"}, ["README.md", "docs/use.md"]),
        ({"a.rs": '#![doc = include_str!("../README.md")]'}, ["README.md"]),
        ({"a.go": "//go:embed docs\n"}, ["docs/use.md"]),
    ],
)
def test_prose_is_left_out_unless_something_names_it(proposed, files, read):
    prose = ["README.md", "docs/use.md"]
    tests = proposed({"test_a.py": TEST, **dict.fromkeys(prose, ""), **files})["tests"]
    assert [name for name in prose if reads(tests, name)] == read
    assert reads(tests, "shop/prompt.md") and reads(tests, "data.csv")


def test_a_linter_reads_its_file_types_and_an_unknown_script_everything(proposed):
    scripts = package(lint="prettier --check .", test="jest && yarn markdownlint .")
    found = proposed(
        {"a.py": "", "setup.py": "", "ruff.toml": "", "package.json": scripts, "A.md": ""}
    )
    ruff = found["python:lint"]
    assert [reads(ruff, n) for n in ("new/b.py", "ruff.toml", "a.html")] == [True, True, False]
    assert ruff.pure and not found["tests"].pure
    assert reads(found["node:lint"], "A.md") and reads(found["tests"], "A.md")
