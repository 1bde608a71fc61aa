"""Opening the database, and bringing it up to date."""

import sqlite3
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Insert,
    create_engine,
    event,
    inspect,
    make_url,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from nitless.errors import InputError, ToolError, needs_extra
from nitless.store.home import home
from nitless.store.tables import Base

_MIGRATIONS = Path(__file__).with_name("migrations")
_LOCK_SECONDS = 30
_CONNECT_SECONDS = 5


def open_database(url: str | None) -> Engine:
    """`url` is NITLESS_DATABASE_URL. With none, the file in NITLESS_HOME."""
    try:
        parsed = make_url(url or "sqlite://")
    except (ArgumentError, ValueError):
        raise InputError("NITLESS_DATABASE_URL is not a valid address; correct it.") from None
    if parsed.get_backend_name() == "sqlite":
        return open_sqlite(Path(parsed.database or home() / "nitless.db"))
    if not find_spec("psycopg"):
        raise InputError(needs_extra("PostgreSQL", "server"))
    return open_postgres(parsed)


def open_sqlite(file: Path) -> Engine:
    file.touch(mode=0o600)
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": _LOCK_SECONDS, "isolation_level": None},
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def erase_what_is_deleted(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA secure_delete = ON")

    # A transaction that reads and then writes would fail at once if another wrote in between.
    @event.listens_for(engine, "begin")
    def take_the_lock(connection: Connection) -> None:
        only_reads = connection.get_execution_options().get("only_reads")
        connection.exec_driver_sql("BEGIN" if only_reads else "BEGIN IMMEDIATE")

    migrate(engine)
    return engine


def for_reading(engine: Engine) -> Engine:
    """Its transactions make no writer wait."""
    return engine.execution_options(only_reads=True)


def open_postgres(url: URL) -> Engine:
    """It is not migrated: several machines share it, so the operator chooses when."""
    return create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={"connect_timeout": _CONNECT_SECONDS},
        pool_pre_ping=True,
        hide_parameters=True,
    )


def insert_new(session: Session, table: type[Base], *rows: Mapping[str, object]) -> set[object]:
    """Skips a row whose key is taken, even by another process. Gives the others' first columns."""
    statement = _skipping_insert(session.get_bind().dialect.name, table)
    return set(session.scalars(statement, list(rows)))


@cache
def _skipping_insert(dialect: str, table: type[Base]) -> Insert:
    insert = sqlite.insert if dialect == "sqlite" else postgresql.insert
    return insert(table).on_conflict_do_nothing().returning(inspect(table).primary_key[0])


def is_current(engine: Engine) -> bool:
    with engine.connect() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
    return revision == ScriptDirectory.from_config(_config()).get_current_head()


def migrate(engine: Engine) -> None:
    config = _config()
    with engine.begin() as connection:
        if engine.name == "postgresql":
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('nitless migrate'))"))
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise ToolError("a newer Nitless wrote the database; upgrade this one") from error


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config
