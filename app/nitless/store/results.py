"""What graders found before. It is a speed-up only, so a broken store behaves as an empty one.

It is a SQLite file of its own, used without SQLAlchemy, which takes longer to import than a
repeated review takes.
"""

import hashlib
import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Self

from nitless.change.git import Repository
from nitless.errors import ToolError
from nitless.store.home import home, home_path

_FILE = "results.db"
_MOST_BYTES = 32_000_000
_KEPT_SECONDS = 30 * 24 * 3600
# Waiting longer for another review's write would cost more than it saves.
_WAIT_SECONDS = 1
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_SCHEMA = """
    PRAGMA synchronous = OFF;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB, stored_at REAL);
    CREATE INDEX IF NOT EXISTS by_age ON results (stored_at);
"""


class Results:
    """One repository's. Threads and processes may use it side by side."""

    def __init__(self, file: Path, scope: str, most_bytes: int = _MOST_BYTES) -> None:
        self._file, self._scope, self._most_bytes = file, scope, most_bytes

    @classmethod
    def of(cls, repository: Repository) -> Self | None:
        """None where there is no safe place: in a reviewed tree, a change could forge results."""
        try:
            if home_path().is_relative_to(repository.directory):
                return None
            # The App's mirror takes its results with it when it is deleted.
            if repository.is_mirror and repository.directory.resolve().is_relative_to(home()):
                return cls(repository.directory / _FILE, "")
            return cls(home() / _FILE, repository.identity())
        except (ToolError, OSError, RuntimeError):
            return None

    def get(self, keys: Collection[str]) -> dict[str, bytes]:
        found, oldest = {}, time.time() - _KEPT_SECONDS
        query = "SELECT CAST(value AS BLOB) FROM results WHERE key = ? AND stored_at > ?"
        with self._connected() as connection:
            for key in keys:
                for (sealed,) in connection.execute(query, (self._digest(key), oldest)):
                    value = (sealed or b"")[hashlib.sha256().digest_size :]
                    if sealed == self._sealed(key, value):
                        found[key] = value
        return found

    def put(self, values: Mapping[str, bytes]) -> None:
        now = time.time()
        rows = [(self._digest(k), self._sealed(k, value), now) for k, value in values.items()]
        with self._connected() as connection, connection:
            connection.execute("DELETE FROM results WHERE stored_at < ?", (now - _KEPT_SECONDS,))
            connection.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
            while _used_bytes(connection) > self._most_bytes and _drop_oldest(connection):
                pass

    def _digest(self, key: str) -> bytes:
        return hashlib.sha256(os.fsencode(f"{self._scope}\0{key}")).digest()

    def _sealed(self, key: str, value: bytes) -> bytes:
        """SQLite does not notice damage within a value."""
        return hashlib.sha256(self._digest(key) + value).digest() + value

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._forgiving(), closing(self._connect()) as connection:
            yield connection

    def _connect(self) -> sqlite3.Connection:
        """If the file cannot be used, an empty store in memory stands in."""
        with self._forgiving():
            return _prepared(self._file)
        return _prepared(":memory:")

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGED):
                with suppress(OSError):
                    self._file.unlink()


def _prepared(file: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(file, timeout=_WAIT_SECONDS)
    try:
        connection.executescript(_SCHEMA)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _used_bytes(connection: sqlite3.Connection) -> int:
    pages, free, size = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)


def _drop_oldest(connection: sqlite3.Connection) -> int:
    """A quarter of the rows. It gives their number."""
    quarter = "SELECT count(*) / 4 + 1 FROM results"
    oldest = f"SELECT rowid FROM results ORDER BY stored_at LIMIT ({quarter})"
    return connection.execute(f"DELETE FROM results WHERE rowid IN ({oldest})").rowcount
