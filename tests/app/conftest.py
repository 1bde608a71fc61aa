import pytest

from nitless.github import client
from nitless_webhook.database import Database
from tests import services
from tests.app.service import Service
from tests.github.fixtures import *  # noqa: F403
from tests.github.samples import CLEAN
from tests.store.fixtures import postgres  # noqa: F401


@pytest.fixture
def redis():
    services.require()
    with services.redis() as server:
        yield server


@pytest.fixture
def database(request, tmp_path):
    url = f"sqlite:///{tmp_path}/nitless.db"
    if getattr(request, "param", "") == "postgres":
        url = request.getfixturevalue("postgres").fresh_database()
    database = Database(url, migrating=True)
    yield database
    database.engine.dispose()


@pytest.fixture
def app(hub):
    return hub.create_app()


@pytest.fixture
def repo(hub):
    repo = hub.create_repo("acme/shop", {"cart.py": CLEAN})
    repo.grant("maya", "write")
    return repo


@pytest.fixture
def installation(app, repo):
    return app.install(repo)


@pytest.fixture
def service(app, installation, database, graders, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "_SECONDS_BETWEEN_WRITES", 0)
    monkeypatch.setattr(client.Client.__init__, "__defaults__", (lambda _seconds: None,))
    return Service(app, database, tmp_path / "mirrors")
