import pytest

from tests.released import disk


@pytest.fixture
def release():
    """A module that tests another release gives this fixture afresh, or as a parameter."""
    return "first"


@pytest.fixture
def shop(release, user_home, monkeypatch):
    """The project that the release was used in, which is also the current folder."""
    project = disk.unpack(user_home, release)
    monkeypatch.chdir(project)
    return project
