"""One repository's cache. It is a speed-up only, so a broken one behaves as an empty one."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Literal

from sqlalchemy import Engine, delete
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from nitless.errors import ToolError
from nitless.store.database import open_database
from nitless.store.tables import CacheEntry

Kind = Literal["reply", "fix", "vectors", "memory", "repair", "tests"]

_KEPT_FOR = timedelta(days=30)


def _in_home() -> Engine:
    return open_database(None)


class Cache:
    """A key is anything that JSON can hold."""

    def __init__(self, scope: str, open_database: Callable[[], Engine] = _in_home) -> None:
        self.scope = scope_key(scope)
        self._open_database = open_database
        # Why the cache cannot be used, once that has been found.
        self.problem: str | None = None

    def get(self, kind: Kind, key: object) -> bytes | None:
        if not self.problem:
            with self._noting_failure(), Session(self.engine) as session:
                entry = session.get(CacheEntry, (self.scope, kind, _digest(key)))
                return entry.value if entry else None
        return None

    def put(self, kind: Kind, key: object, value: bytes) -> None:
        if self.problem:
            return
        now = datetime.now(UTC)
        entry = CacheEntry(
            scope=self.scope, kind=kind, key=_digest(key), value=value, stored_at=now
        )
        with self._noting_failure(), Session(self.engine) as session, session.begin():
            expire(session)
            session.merge(entry)

    @cached_property
    def engine(self) -> Engine:
        return self._open_database()

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, OSError, ToolError) as error:
            self.problem = str(getattr(error, "orig", error))


def expire(session: Session) -> None:
    session.execute(delete(CacheEntry).where(CacheEntry.stored_at < datetime.now(UTC) - _KEPT_FOR))


def scope_key(scope: str) -> str:
    """What stands for a repository in the table."""
    return _digest(scope)


def _digest(key: object) -> str:
    return hashlib.sha256(json.dumps(key).encode()).hexdigest()
