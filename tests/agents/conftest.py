import pytest

from tests.standin.model import ModelStandIn


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NITLESS_HOME", str(tmp_path / "home"))


@pytest.fixture
def model():
    with ModelStandIn() as standin:
        yield standin
