"""Does a last message say that the checks pass? Wording can only add scrutiny, never remove it."""

from __future__ import annotations

_CLUES = ("pass", "green", "succe", "clean", "fail", "error", "✅", "✓")
_CLAIM = (
    r"\b(?:tests?|checks?|specs?|suites?|lint\w*|builds?|ci|mypy|pytest|ruff|tsc|type ?check\w*"
    r"|everything|all|\d+)\b[\s:*`'’]*(?:[\w/]+[\s*`]+){0,3}?"
    r"(?:pass(?:es|ed|ing)?\b(?!\s+(?:the|an?|it|this|that|through|to|into|by)\b)"
    r"|green\b|succe(?:ss|ed)|(?:is|are|runs?|came back) clean\b|[✅✓])"
    r"|\bno (?:failing|failed) (?:tests|checks)|\b(?:no|0|zero) (?:test )?failures"
)
_HEDGE = (
    r"\b(?:if|when|once|until|unless|whether|ensure|make sure|should|must|would|will|to get"
    r"|not|never|no longer)\b|n['’]t\b"
)


def says_checks_pass(message: str) -> bool:
    text = message[-20_000:].lower()
    if not any(clue in text for clue in _CLUES):
        return False
    import re

    for sentence in re.split(r"(?<=[.!?;])\s|\n", text):
        for clause in re.split(r",? (?:but|and|so) ", sentence) if "?" not in sentence[-3:] else ():
            if (said := re.search(_CLAIM, clause)) and not re.search(_HEDGE, clause[: said.end()]):
                return True
    return False
