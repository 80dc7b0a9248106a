"""Checks for each Go module."""

from __future__ import annotations

from collections.abc import Iterator

from donegate.setup.proposals.project import Language, Project, Proposal

LANGUAGE = Language(sources=("*.go",), manifests=("go.mod",))


def propose(project: Project) -> Iterator[Proposal]:
    modules = project.workspaces(LANGUAGE)
    for folder in modules:
        if not project.under(folder, LANGUAGE.sources, less=modules):
            continue
        yield Proposal("vet", folder, ["go vet ./..."], pure=True)
        if project.under(folder, ["/.golangci.*"]):
            yield Proposal("lint", folder, ["golangci-lint run --fix=false"], pure=True)
        if project.under(folder, ["*_test.go"], less=modules):
            yield Proposal("tests", folder, ["go test ./..."], is_test=True)
