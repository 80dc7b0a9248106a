"""Our wildcards against the standard library's."""

from fnmatch import fnmatchcase

from hypothesis import given, settings
from hypothesis import strategies as st

from donegate.globs import name_matches


@settings(max_examples=1000)
@given(st.text("ab*?", max_size=5), st.text("ab/", max_size=5))
def test_a_name_matches_as_with_fnmatch(pattern, name):
    assert name_matches(pattern, name) == fnmatchcase(name, pattern)
