"""Findings one by one, from the real tools."""

import pytest

PYTHON = "import os\nx: int = missing\ny: int = 'a'\nz  = 1\n"
GO = 'package a\n\nimport "fmt"\n\nfunc A() { fmt.Printf("%d", "a") }\n'
FILES = {
    "a.py": PYTHON,
    "a.ts": "const x: number = 'a';\nconst y: number = 'a';\n",
    "a.js": "debugger;\ndebugger  ;\n",
    "eslint.config.mjs": 'export default [{ rules: { "no-debugger": "error" } }];\n',
    "go.mod": "module a\n",
    "a.go": GO,
    "a.rs": 'fn main() { let _x: u8 = "a"; }\n',
}


@pytest.mark.parametrize(
    ("command", "file", "count"),
    [
        ("ruff check --select F", "a.py", 2),
        ("ruff check --select F --output-format concise", "a.py", 2),
        ("ruff format --check", "a.py", 1),
        ("black --check a.py", "a.py", 1),
        ("mypy a.py", "a.py", 2),
        ("tsc --noEmit --lib es5 a.ts", "a.ts", 2),
        ("eslint a.js", "a.js", 2),
        ("biome lint a.js", "a.js", 2),
        ("prettier --check a.js", "a.js", 1),
        ("go vet .", "a.go", 1),
        ("rustc a.rs", "a.rs", 1),
    ],
)
def test_findings_keep_their_ids_when_lines_shift(run, command, file, count):
    first = run(command, FILES)
    assert [case.path for case in first.results.findings] == [file] * count, first.output
    assert file in first.excerpt
    comment = "# note\n" if file.endswith(".py") else "// note\n"
    shifted = run(command, {file: comment + FILES[file]})
    assert shifted.results.failures == first.results.failures
    assert len(set(first.results.failures)) == count


@pytest.mark.parametrize(
    ("line", "id_"),
    [
        ("a.py:1:1: F401 'os' imported but unused", "a.py::F401 'os' imported but unused"),
        (
            "a.py:1:0: W0611: Unused import os (unused-import)",
            "a.py::W0611: Unused import os (unused-import)",
        ),
        ('  $PWD/a.py:2:10 - error: \\"x\\" is not defined', 'a.py::error: "x" is not defined'),
    ],
    ids=["flake8", "pylint", "pyright"],
)
def test_the_formats_of_other_tools(run, line, id_):
    assert run(f'echo "{line}"; exit 1').results.failures == [id_]
