import pytest

from nitless.github import client
from tests.github.fixtures import *  # noqa: F403


@pytest.fixture(autouse=True)
def _own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("NITLESS_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(client.Client.__init__, "__defaults__", (lambda _seconds: None,))


@pytest.fixture
def repo(hub):
    repo = hub.create_repo("acme/shop", {"README.md": "A shop.\n"})
    repo.grant("maya", "write")
    return repo
