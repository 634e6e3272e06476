import pytest

from memcurator.workspace import Workspace


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return Workspace(tmp_path / "shop")


@pytest.fixture
def blog(tmp_path):
    (tmp_path / "blog").mkdir()
    return Workspace(tmp_path / "blog")
