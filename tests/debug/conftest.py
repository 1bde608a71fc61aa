import pytest

from tests.debug.support import Desk
from tests.standin.model import ModelStandIn


@pytest.fixture(scope="session")
def _go_cache(tmp_path_factory):
    """Shared, as filling it takes half a minute."""
    return tmp_path_factory.mktemp("go")


@pytest.fixture
def desk(tmp_path, monkeypatch, sandbox, _go_cache):
    folder, home = tmp_path / "desk", tmp_path / "home"
    folder.mkdir()
    home.mkdir()
    (home / "go").symlink_to(_go_cache)
    monkeypatch.chdir(folder)
    with ModelStandIn() as model:
        for name, value in {**model.environment, "NITLESS_HOME": str(home)}.items():
            monkeypatch.setenv(name, value)
        yield Desk(folder, model)
