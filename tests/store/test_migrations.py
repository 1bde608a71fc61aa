"""The migrations, on SQLite and on PostgreSQL."""

from importlib import import_module
from pkgutil import iter_modules

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, make_url

from nitless import store
from nitless.store import database
from nitless.store.cache import Cache
from nitless.store.tables import Base


@pytest.fixture(params=["sqlite", "postgres"])
def engine(request, tmp_path):
    """With no tables."""
    if request.param == "sqlite":
        engine = create_engine(f"sqlite:///{tmp_path}/new.db")
    else:
        url = request.getfixturevalue("postgres").fresh_database()
        engine = database.open_postgres(make_url(url))
    yield engine
    engine.dispose()


def test_the_migrations_make_exactly_the_tables(engine):
    for module in iter_modules(store.__path__, "nitless.store."):
        import_module(module.name)
    database.migrate(engine)
    with engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, Base.metadata) == []


def test_the_first_version_is_upgraded_and_keeps_its_cache(engine):
    config = database._config()
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
    Cache("shop", lambda: engine).put("reply", "key", b"value")
    assert not database.is_current(engine)
    database.migrate(engine)
    assert database.is_current(engine)
    assert Cache("shop", lambda: engine).get("reply", "key") == b"value"
