"""Opening the database, and bringing it up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event

from nitless.errors import ToolError

_MIGRATIONS = Path(__file__).with_name("migrations")
_LOCK_SECONDS = 30


def open_sqlite(file: Path) -> Engine:
    file.touch(mode=0o600)
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": _LOCK_SECONDS, "isolation_level": None},
        poolclass=NullPool,
    )

    # A transaction that reads and then writes would fail at once if another wrote in between.
    @event.listens_for(engine, "begin")
    def take_the_lock(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    migrate(engine)
    return engine


def migrate(engine: Engine) -> None:
    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise ToolError("a newer Nitless wrote the database; upgrade this one") from error
