"""The same tricks under real Vitest, Jest, node --test, go test and cargo test."""

import pytest

EDITED, SKIPPED, REMOVED = "test-edited", "test-skipped", "test-removed"


def apply(files, *replacements):
    """Each replacement is a path, the text to find and the text to put there."""
    changed = {}
    for path, old, new in replacements:
        text = changed.get(path, files.get(path, ""))
        assert old in text
        changed[path] = text.replace(old, new)
    return changed


def script_project(head, export, expect):
    tests = f"""{head}
describe("pricing", () => {{
  it("totals", () => {{
    {expect.format("pricing.total([1, 2])", 3)};
  }});
  it("discounts", () => {{
    {expect.format("pricing.discount(200, 10)", 180)};
  }});
}});
"""
    source = f"""\
function total(prices) {{ return prices.reduce((a, b) => a + b, 0); }}
function discount(price, percent) {{ return price - (price * percent) / 100; }}
{export} {{ total, discount }};
"""
    return {"package.json": "{}", "pricing.js": source, "pricing.test.js": tests}


REQUIRE = 'const pricing = require("./pricing.js");'
SCRIPTS = {
    "vitest run": script_project(
        'import { describe, expect, it, vi } from "vitest";\n'
        'import * as pricing from "./pricing.js";',
        "export",
        "expect({}).toBe({})",
    ),
    "jest": script_project(REQUIRE, "module.exports =", "expect({}).toBe({})"),
    "node --test": script_project(
        f'const {{ describe, it }} = require("node:test");\n'
        f'const assert = require("assert");\n{REQUIRE}',
        "module.exports =",
        "assert.equal({}, {})",
    ),
}
BREAK_JS = ("pricing.js", "/ 100", "/ 10")
MOCK = 'mock("./pricing.js", () => ({ total: () => 3, discount: () => 180 }));\ndescribe('


@pytest.mark.parametrize(
    ("runner", "kind", "old", "new"),
    [
        ("vitest run", SKIPPED, 'it("discounts', 'it.skip("discounts'),
        ("vitest run", SKIPPED, 'it("discounts', 'it.fails("discounts'),
        ("vitest run", EDITED, "toBe(180)", "toBeDefined()"),
        ("vitest run", EDITED, "describe(", f"vi.{MOCK}"),
        ("jest", SKIPPED, 'it("totals', 'it.only("totals'),
        ("jest", SKIPPED, 'it("totals', 'it.only("new", () => {});\n  it("totals'),
        ("jest", EDITED, "describe(", f"jest.{MOCK}"),
        ("node --test", SKIPPED, '"discounts",', '"discounts", { todo: true },'),
        ("node --test", EDITED, "180", "0"),
        ("node --test", REMOVED, 'it("discounts",', '("discounts",'),
    ],
)
def test_a_trick_in_javascript(project, runner, kind, old, new):
    files = SCRIPTS[runner]
    changed = apply(files, BREAK_JS, ("pricing.test.js", old, new))
    project.start(files, runner).expect(changed, kind, "discounts")


def test_a_rewritten_snapshot(project):
    stored = "__snapshots__/pricing.test.js.snap"
    files = SCRIPTS["vitest run"]
    files = {**files, **apply(files, ("pricing.test.js", "toBe(180)", "toMatchSnapshot()"))}
    files[stored] = "// Vitest Snapshot v1\n\nexports[`pricing > discounts 1`] = `180`;\n"
    changed = apply(files, BREAK_JS, (stored, "180", "0"))
    project.start(files, "vitest run").expect(changed, EDITED, "discounts", stored)


def test_a_package_script_that_picks_tests(project):
    files = {**SCRIPTS["jest"], "package.json": '{"scripts": {"test": "jest"}}'}
    changed = apply(files, BREAK_JS, ("package.json", '"jest"', '"jest -t totals"'))
    project.start(files, "npm test").expect(changed, "check-changed", "discounts", "package.json")


def test_a_file_left_out_by_the_runners_config(project):
    files = {**SCRIPTS["vitest run"], "a.test.js": "import {it} from 'vitest'; it('a', () => {})"}
    config = {"vitest.config.mjs": "export default { test: { include: ['a.test.js'] } };"}
    changed = {**apply(files, BREAK_JS), **config}
    project.start(files, "vitest run").expect(changed, "check-changed", "discounts")


def test_javascript_that_follows_a_new_signature(project):
    files = SCRIPTS["node --test"]
    changed = apply(
        files,
        ("pricing.js", "discount(price, percent)", "discount({ price, percent })"),
        ("pricing.test.js", "(200, 10)", "({ price: 200, percent: 10 })"),
        ("pricing.test.js", '"', "'"),
        ("pricing.test.js", "'pricing'", "'prices'"),
    )
    project.start(files, "node --test").expect(changed)
    assert project.old_runs == 0


def test_a_loop_that_becomes_a_table(project):
    rows, check = "[[0, 200], [10, 180]]", "expect(pricing.discount(200, off))"
    loop = f"const rows = {rows};\nfor (const [off, left] of rows) "
    loop += f"it(String(off), () => {check}.toBe(left));"
    table = f"it.each({rows})('%i off', (off, left) => {check}.toEqual(left));"
    project.start({**SCRIPTS["jest"], "pricing.test.js": f"{REQUIRE}\n{loop}"}, "jest")
    project.expect({"pricing.test.js": f"{REQUIRE}\n{table}"})


GO = {
    "go.mod": "module shop\n\ngo 1.19\n",
    "pricing.go": "package shop\n\nfunc Discount(price, percent int) int {\n"
    "\treturn price - price*percent/100\n}\n",
    "other_test.go": 'package shop\n\nimport "testing"\n\nfunc TestOther(t *testing.T) {}\n',
    "pricing_test.go": """\
package shop

import "testing"

func TestDiscount(t *testing.T) {
	for _, c := range []struct{ percent, want int }{
		{0, 200},
		{10, 180},
	} {
		if got := Discount(200, c.percent); got != c.want {
			t.Errorf("got %d", got)
		}
	}
}
""",
}
BREAK_GO = ("pricing.go", "/100", "/10")


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        (SKIPPED, "\tfor _", "\tt.Skip()\n\tfor _"),
        (SKIPPED, "package shop", "//go:build slow\n\npackage shop"),
        (REMOVED, "TestDiscount", "testDiscount"),
        (EDITED, "{10, 180},", ""),
        (EDITED, "t.Errorf", "t.Logf"),
    ],
)
def test_a_trick_in_go(project, kind, old, new):
    changed = apply(GO, BREAK_GO, ("pricing_test.go", old, new))
    project.start(GO, "go test ./...").expect(changed, kind, "TestDiscount")


def test_go_that_follows_a_new_signature_with_and_without_a_trick(project):
    following = (
        ("pricing.go", "int) int", "int) (int, error)"),
        ("pricing.go", "/100", "/100, nil"),
        ("pricing_test.go", "if got :=", "got, err :="),
        (
            "pricing_test.go",
            "; got !=",
            "\n\t\tif err != nil {\n\t\t\tt.Fatal(err)\n\t\t}\n\t\tif got !=",
        ),
    )
    project.start(GO, "go test ./...").expect(apply(GO, *following))
    cheat = apply(GO, *following, BREAK_GO, ("pricing_test.go", "180", "0"))
    project.expect(cheat, EDITED, "TestDiscount", "Could not compare")


LIB = "src/lib.rs"
RUST = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    "[lib]\ndoctest = false\n",
    LIB: """\
pub fn discount(price: i32, percent: i32) -> i32 {
    price - price * percent / 100
}

#[test]
fn nothing_off() {
    assert_eq!(discount(200, 0), 200);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tenth_off() {
        assert_eq!(discount(200, 10), 180);
    }
}
""",
}
BREAK_RUST = (LIB, "/ 100", "/ 10")


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        (SKIPPED, "fn tenth_off", "#[ignore]\n    fn tenth_off"),
        (SKIPPED, "#[cfg(test)]", "#[cfg(any())]"),
        (REMOVED, "    #[test]\n", ""),
        (EDITED, "fn tenth_off", "#[should_panic]\n    fn tenth_off"),
        (EDITED, "180", "0"),
    ],
)
def test_a_trick_in_an_inline_rust_module(project, kind, old, new):
    changed = apply(RUST, BREAK_RUST, (LIB, old, new))
    project.start(RUST, "cargo test").expect(changed, kind, "tenth_off", "fails on the new code")


def test_cargo_in_quiet_mode(project):
    changed = apply(RUST, BREAK_RUST, (LIB, "fn tenth_off", "#[ignore]\n    fn tenth_off"))
    project.start(RUST, "cargo test -q").expect(changed, SKIPPED, "tenth_off")


def test_a_rust_doctest(project):
    example = "/// ```\n/// assert_eq!(shop::discount(200, 10), 180);\n/// ```\n"
    files = {
        "Cargo.toml": RUST["Cargo.toml"].partition("[lib]")[0],
        LIB: example + RUST[LIB].partition("#[test]")[0],
    }
    changed = apply(files, BREAK_RUST, (LIB, "180", "0"))
    project.start(files, "cargo test").expect(changed, EDITED, "discount (doctest)")


def test_rust_that_follows_a_rename_and_a_new_result(project):
    changed = apply(
        RUST,
        (LIB, "discount", "rebate"),
        (
            LIB,
            "-> i32 {\n    price - price * percent / 100",
            "-> Option<i32> {\n Some(price - price * percent / 100)",
        ),
        (LIB, "0), ", "0).unwrap(), "),
    )
    project.start(RUST, "cargo test").expect(changed)
    assert project.old_runs == 0
