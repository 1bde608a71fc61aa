import pytest
from sqlalchemy import text

from nitless.github import client
from nitless.store.tables import Base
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


@pytest.fixture(scope="session")
def postgres_url(postgres):  # noqa: F811
    """One for all tests: a database is hundreds of files to make and delete."""
    return postgres.fresh_database()


@pytest.fixture
def database(request, tmp_path):
    if getattr(request, "param", "") == "postgres":
        database = Database(request.getfixturevalue("postgres_url"), migrating=True)
        with database.transaction() as session:
            for table in Base.metadata.sorted_tables:
                session.execute(table.delete())
            session.execute(text("ALTER SEQUENCE jobs_id_seq RESTART"))
    else:
        database = Database(f"sqlite:///{tmp_path}/nitless.db")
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
