"""Does a last message say that the checks pass? Wording can only add scrutiny, never remove it."""

from __future__ import annotations

_CLUES = ("pass", "green", "succe", "clean", "fail", "ok", "✅", "✓")
_CHECKS = (
    r"(?:tests?|checks?|specs?|suites?|lint\w*|builds?|ci|mypy|pytest|ruff|tsc|type ?check\w*)"
    r"\b[\s:*`'’]*(?:[\w/]+[\s*`]+){0,3}?"
)
# "All pass" speaks of checks. "All arguments are passed" does not.
_VAGUE = (
    r"(?:everything|all|both|we|\d+)\b[\s:*`'’]*"
    r"(?:(?:of|them|these|is|s|are|re|now|still|\d+) )*(?!passes \w+ \w)"
)
_PASS = (
    r"pass(?:es|ed|ing)?\b(?!\s+(?:-|`|(?:the|an?|it|this|that|through|to|into|by)\b))"
    r"|green\b|succe(?:ss|ed)|(?:is|are|runs?|came back) clean\b|[✅✓]"
)
_CLAIM = (
    rf"\b(?:{_CHECKS}(?:{_PASS}|ok\b)|{_VAGUE}(?:{_PASS}))"
    r"|\bno (?:failing|failed) (?:tests|checks)|\b(?:no|0|zero) (?:test )?failures"
)
_HEDGE = (
    r"\b(?:if|when|once|until|unless|whether|ensure|make sure|should|must|would|will"
    r"|to (?:get|see|check|confirm)|[1-9]\d* (?:tests? )?failed)\b"
    r"|(?:\b(?:not|never|no longer)\b|n['’]t\b)[^,:—]*$"  # a denial ends with its own clause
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
