"""Checks for Rust. A Cargo workspace gets one set, since its members share a build folder."""

from __future__ import annotations

import re
from collections.abc import Iterator

from donegate.setup.proposals.project import Language, Project, Proposal, is_below

LANGUAGE = Language(sources=("*.rs",), manifests=("Cargo.toml",))


def propose(project: Project) -> Iterator[Proposal]:
    crates = project.workspaces(LANGUAGE)
    tops = [
        each for each in crates if re.search(r"(?m)^\[workspace", project.text(each, "Cargo.toml"))
    ]
    for folder in crates:
        if folder not in tops and any(is_below(folder, top) for top in tops):
            continue
        scope = " --workspace" * (folder in tops)
        automation = project.text("", *project.under("", ["/.github/workflows", "/*file"]))
        if project.has(folder, "clippy.toml", ".clippy.toml") or "clippy" in (
            automation + project.text(folder, "Cargo.toml")
        ):
            clippy = f"cargo clippy{scope} --all-targets -- -D warnings"
            yield Proposal("lint", folder, [clippy], pure=True)
        if project.grep(r"#\[(.*::)?(rs)?test|^\s*//[/!] ```", [f"{folder or '.'}/*.rs"]):
            yield Proposal("tests", folder, [f"cargo test{scope} --no-fail-fast"], is_test=True)
        else:
            yield Proposal("build", folder, [f"cargo check{scope} --all-targets"], pure=True)
