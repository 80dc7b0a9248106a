from pathlib import Path

import pytest
from support.guardcases import World

FIXTURE = Path(__file__).with_name("fixture.json")


@pytest.fixture(scope="session")
def dummy(tmp_path_factory):
    """One for all tests, which must leave it as it is."""
    return World(FIXTURE, tmp_path_factory.mktemp("dummy"))


@pytest.fixture
def project(tmp_path):
    return World(FIXTURE, tmp_path / "my répo")
