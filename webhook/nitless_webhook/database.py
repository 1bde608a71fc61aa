"""The record of all work."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from nitless.errors import InputError, ToolError
from nitless.store.database import for_reading, is_current, migrate, open_database
from nitless_webhook.settings import ServerSettings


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

    @classmethod
    def from_environment(cls, migrating: bool = False) -> Self:
        return cls(ServerSettings.from_environment(os.environ).variables.database_url, migrating)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            yield session

    def reading(self) -> Session:
        return Session(self._reader)

    @property
    def files(self) -> list[Path]:
        """Those that hold it on this machine."""
        name = self.engine.url.database if self.engine.name == "sqlite" else None
        return [Path(f"{name}{suffix}") for suffix in ("", "-wal", "-journal")] if name else []

    def flush_log(self) -> None:
        """SQLite keeps deleted rows in its log until this is done."""
        if self.engine.name == "sqlite":
            _pragma(self.engine, "wal_checkpoint(TRUNCATE)")


def _open(url: str | None) -> Engine:
    engine = open_database(url)
    # A commit then takes one write to the disk, not three. SQLite does not wait for the lock that
    # this needs, but the mode is kept in the file, so another start will do as well.
    if engine.name == "sqlite":
        with suppress(sqlite3.OperationalError):
            _pragma(engine, "journal_mode = WAL")
    return engine


def _pragma(engine: Engine, pragma: str) -> None:
    """Outside any transaction, as these must be."""
    with closing(engine.raw_connection()) as connection:
        connection.cursor().execute(f"PRAGMA {pragma}")
