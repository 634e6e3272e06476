import pytest

from memcurator.curator import Curator


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return Curator(tmp_path / "shop")


@pytest.fixture
def blog(tmp_path):
    (tmp_path / "blog").mkdir()
    return Curator(tmp_path / "blog")
