"""The record of all work."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from sqlalchemy import Engine, Insert, inspect, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from nitless.errors import InputError, ToolError
from nitless.store.database import for_reading, is_current, migrate, open_postgres, open_sqlite
from nitless.store.home import home
from nitless.store.tables import Base


class Database:
    def __init__(self, url: str | None, migrating: bool = False) -> None:
        """SQLite is always brought up to date; PostgreSQL only when `migrating`."""
        try:
            self.engine = _open(url)
            self._reader = for_reading(self.engine)
            if migrating:
                migrate(self.engine)
            elif not is_current(self.engine):
                raise InputError(
                    "The database is not at this version; run `nitless-server migrate`."
                )
        except DBAPIError as error:
            reason = str(error.orig).strip().partition("\n")[0]
            raise ToolError(
                f"Cannot use the database ({reason}); check NITLESS_DATABASE_URL."
            ) from error

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            yield session

    def reading(self) -> Session:
        return Session(self._reader)

    def flush_log(self) -> None:
        """SQLite keeps deleted rows in its log until this is done."""
        if self.engine.name == "sqlite":
            _pragma(self.engine, "wal_checkpoint(TRUNCATE)")


def insert_new(session: Session, table: type[Base], *rows: Mapping[str, object]) -> set[object]:
    """Skips a row whose key is taken, even by another process. Gives the others' first columns."""
    statement = _skipping_insert(session.get_bind().dialect.name, table)
    return set(session.scalars(statement, list(rows)))


@cache
def _skipping_insert(dialect: str, table: type[Base]) -> Insert:
    insert = sqlite.insert if dialect == "sqlite" else postgresql.insert
    return insert(table).on_conflict_do_nothing().returning(inspect(table).primary_key[0])


def _open(url: str | None) -> Engine:
    try:
        parsed = make_url(url or "sqlite://")
    except (ArgumentError, ValueError):
        raise InputError("NITLESS_DATABASE_URL is not a valid address; correct it.") from None
    if parsed.get_backend_name() != "sqlite":
        return open_postgres(parsed)
    engine = open_sqlite(Path(parsed.database or home() / "nitless.db"))
    # A commit then takes one write to the disk, not three. SQLite does not wait for the lock that
    # this needs, but the mode is kept in the file, so another start will do as well.
    with suppress(sqlite3.OperationalError):
        _pragma(engine, "journal_mode = WAL")
    return engine


def _pragma(engine: Engine, pragma: str) -> None:
    """Outside any transaction, as these must be."""
    with closing(engine.raw_connection()) as connection:
        connection.cursor().execute(f"PRAGMA {pragma}")
