"""Results for each test from real Jest, Vitest, node --test, go test and cargo test."""

import pytest
from support.repo import NODE_MODULES

SUITE = """\
describe("cart", () => {
  it("adds", () => {});
  it("fails", () => { if (price() !== 1) throw new Error("wrong price"); });
  it.skip("waits", () => {});
});
it("twice", () => {});
it("twice", () => {});
"""
COMMONJS = 'const { price } = require("./shop.js");\n'
SCRIPTS = {
    "jest": {"a.test.js": COMMONJS + SUITE, "shop.js": "exports.price = () => 2;\n"},
    "vitest run": {
        "a.test.js": 'import { describe, it } from "vitest";\nimport { price } from "./shop.js";\n'
        + SUITE,
        "shop.js": "export const price = () => 2;\n",
    },
    "node --test": {
        "a.test.js": f'const {{ describe, it }} = require("node:test");\n{COMMONJS}{SUITE}',
        "shop.js": "exports.price = () => 2;\n",
    },
}
GO = {
    "go.mod": "module example.test/shop\n\ngo 1.19\n",
    "empty/empty.go": "package empty\n",
    "cart/cart.go": "package cart\n\nfunc Price() int { return 2 }\n",
    "cart/cart_test.go": """\
package cart

import "testing"

func TestGood(t *testing.T)  { t.Log("fine") }
func TestLater(t *testing.T) { t.Skip() }
func TestPrice(t *testing.T) {
	t.Run("one item", func(t *testing.T) {
		if Price() != 1 {
			t.Error("wrong price")
		}
	})
}
""",
}
RUST = {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub mod cart;\npub fn rate() -> u8 { 1 }\n",
    "src/cart.rs": """\
#[cfg(test)]
mod tests {
    #[test] fn good() {}
    #[test] #[ignore] fn later() {}
    #[test] fn price() { assert_eq!(2, 1, "wrong price"); }
}
""",
    "tests/rate.rs": "#[test] fn rate() { assert_eq!(shop::rate(), 1); }\n",
}


def statuses(outcome):
    return {case.id: case.status for case in outcome.results.tests}


@pytest.fixture
def node_project(repo):
    (repo.path / "node_modules").mkdir()
    for name in ("vitest", "jest", ".bin"):
        (repo.path / "node_modules" / name).symlink_to(NODE_MODULES / name)

    def files(runner):
        manifest = f'{{"scripts": {{"test": "{runner}"}}}}'
        return SCRIPTS[runner] | {"package.json": manifest, ".gitignore": "node_modules\n"}

    return files


@pytest.mark.parametrize("runner", SCRIPTS)
def test_each_script_test_is_reported_through_npm(run, node_project, runner):
    outcome = run("npm test", node_project(runner))
    assert statuses(outcome) == {
        "a.test.js::cart > adds": "passed",
        "a.test.js::cart > fails": "failed",
        "a.test.js::cart > waits": "skipped",
        "a.test.js::twice": "passed",
        "a.test.js::twice #2": "passed",
    }, outcome.output
    assert not outcome.results.incomplete
    assert "cart > fails - Error: wrong price" in outcome.excerpt


@pytest.mark.parametrize("runner", SCRIPTS)
def test_a_script_that_does_not_load_makes_the_results_incomplete(run, node_project, runner):
    outcome = run(runner, node_project(runner) | {"b.test.js": "syntax error here"})
    assert "b.test.js" in outcome.results.failures
    assert outcome.results.incomplete


@pytest.mark.parametrize(
    ("runner", "options"),
    [
        ("jest", "-t none"),
        ("vitest run", "none --passWithNoTests"),
        ("node --test", "--test-name-pattern none"),
    ],
)
def test_a_filter_that_selects_no_script_test_is_no_pass(run, node_project, runner, options):
    outcome = run(f"{runner} {options}", node_project(runner))
    assert (outcome.code, outcome.passed) == (0, False)


@pytest.mark.parametrize("runner", SCRIPTS)
def test_a_new_script_failure_is_told_from_an_old_one(compare, node_project, runner):
    files = node_project(runner)
    files["a.test.js"] += 'it("legacy", () => { throw new Error("old"); });\n'
    good = files["shop.js"].replace("2", "1")
    found = compare("npm test", files | {"shop.js": good}, {"shop.js": files["shop.js"]})
    assert (found.new, found.old) == (["a.test.js::cart > fails"], ["a.test.js::legacy"]), found


@pytest.mark.parametrize("junit", ['"junit"', '["junit", {}]'])
def test_vitest_keeps_the_reporters_of_its_config(repo, run, node_project, junit):
    config = (
        f'export default {{ test: {{ reporters: ["default", {junit}], outputFile: "r.xml" }} }};'
    )
    outcome = run("vitest run", node_project("vitest run") | {"vitest.config.mjs": config})
    assert (repo.path / "r.xml").exists()
    assert outcome.results.failures == ["a.test.js::cart > fails"]


def test_tap_is_read(run, node_project):
    outcome = run("node --test-reporter=tap a.test.js", node_project("node --test"))
    assert statuses(outcome)["tap::cart > fails"] == "failed"
    assert outcome.results.ran >= 4


@pytest.mark.parametrize("command", ["go vet ./... && go test ./...", "go test -json ./..."])
def test_each_go_test_is_reported(run, command):
    outcome = run(command, GO)
    assert statuses(outcome) == {
        "cart::TestGood": "passed",
        "cart::TestLater": "skipped",
        "cart::TestPrice": "failed",
        "cart::TestPrice/one_item": "failed",
    }
    assert (outcome.results.tests[0].path, outcome.results.tests[0].line) == (
        "cart/cart_test.go",
        5,
    )
    assert "wrong price" in outcome.excerpt


def test_go_verdicts(run, repo):
    assert run("go test ./... -run Good", GO).passed
    assert run("go build ./... && go vet ./...").output == ""
    assert run("go test ./... -run None").problem == "no test ran"
    repo.sh("go env -w GOFLAGS=-run=Good")
    assert run("go test ./...").passed
    assert run("go test ./...", {"cart/cart.go": "package cart\n"}).results.incomplete


def test_a_new_go_failure_is_told_from_an_old_one(compare):
    edits = {
        "cart/more_test.go": 'package cart\nimport "testing"\nfunc TestB(t *testing.T){t.Fail()}\n'
    }
    found = compare("go test ./...", GO, edits)
    assert (found.new, len(found.old)) == (["cart::TestB"], 2)


def test_each_cargo_test_is_reported(run):
    outcome = run("cargo test --no-fail-fast", RUST)
    assert statuses(outcome) == {
        "src/lib.rs::cart::tests::good": "passed",
        "src/lib.rs::cart::tests::later": "skipped",
        "src/lib.rs::cart::tests::price": "failed",
        "tests/rate.rs::rate": "passed",
    }
    assert (outcome.results.failed[0].path, outcome.results.incomplete) == ("src/cart.rs", "")
    assert "wrong price" in outcome.excerpt
    quiet = run("cargo test -q").results
    assert (quiet.failures, quiet.unnamed) == (["cargo::cart::tests::price"], 1)
    assert quiet.incomplete
    assert run("cargo test -q good").passed
    assert run("cargo test -q none").problem == "no test ran"


def test_cargo_looks_past_an_old_failure_in_a_build_folder_of_its_own(
    compare, run, monkeypatch, tmp_path
):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "target"))
    found = compare("cargo test", RUST, {"src/lib.rs": RUST["src/lib.rs"].replace("1", "2")})
    assert (found.new, found.old) == (["tests/rate.rs::rate"], ["src/lib.rs::cart::tests::price"])
    assert not run("cargo test --test rate").passed
