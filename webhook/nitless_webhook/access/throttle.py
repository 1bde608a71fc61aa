"""Limits on how often something may be done."""

import hashlib
import math
import time
from collections import Counter
from dataclasses import dataclass

from fastapi import HTTPException
from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from nitless.review.wording import count
from nitless.store.account_tables import Allowance
from nitless.store.database import insert_new


@dataclass(frozen=True)
class Limit:
    """Kept in the database, so it holds across web processes and restarts."""

    # In the plural, such as "failed logins".
    what: str
    most: int
    minutes: int

    def spend(self, session: Session, who: object) -> None:
        """Raises a 429, which also undoes the rest of the session's transaction."""
        now, key = time.time(), self._key(who)
        session.execute(delete(Allowance).where(Allowance.key == key, Allowance.resets_at <= now))
        fresh = {"key": key, "used": 0, "resets_at": now + 60 * self.minutes}
        insert_new(session, Allowance, fresh)
        spent = update(Allowance).filter_by(key=key).values(used=Allowance.used + 1)
        row = session.execute(spent.returning(Allowance.used, Allowance.resets_at)).first()
        if row and row.used > self.most:
            raise _too_many(self, row.resets_at - now)

    def refund(self, session: Session, who: object) -> None:
        spent = update(Allowance).where(Allowance.key == self._key(who), Allowance.used > 0)
        session.execute(spent.values(used=Allowance.used - 1))

    def _key(self, who: object) -> str:
        """A hash, as people type passwords in place of their names."""
        return hashlib.sha256(ascii((self.what, who)).encode()).hexdigest()


class RequestRate:
    """Counted in each web process, as a write for every request would cost more than it saves."""

    def __init__(self, most_a_minute: int) -> None:
        self._limit = Limit("requests", most_a_minute, 1)
        self._used: Counter[int] = Counter()
        self._resets_at = 0.0

    def spend(self, user_id: int) -> None:
        if (now := time.monotonic()) >= self._resets_at:
            self._used, self._resets_at = Counter(), now + 60
        self._used[user_id] += 1
        if self._used[user_id] > self._limit.most:
            raise _too_many(self._limit, self._resets_at - now)


def _too_many(limit: Limit, seconds: float) -> HTTPException:
    wait, period = math.ceil(seconds), count(limit.minutes, "minute")
    return HTTPException(
        429,
        f"The limit is {limit.most:,} {limit.what} in {period};"
        f" try again in {count(wait, 'second')}.",
        {"Retry-After": str(wait)},
    )
