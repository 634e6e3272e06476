import pytest

from tests.released import disk


@pytest.fixture
def shop(user_home, monkeypatch):
    """The project that the first release was used in, which is also the current folder."""
    project = disk.unpack(user_home)
    monkeypatch.chdir(project)
    return project
