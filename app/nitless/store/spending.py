"""What the model has been given. Tokens are reserved first, so that reviews at once share a cap."""

import time
from typing import NamedTuple

from sqlalchemy import ColumnElement, Double, Engine, Index, String, delete, func, select, text
from sqlalchemy.orm import Mapped, Session, mapped_column

from nitless.store.tables import Base

_DAY_SECONDS = 86_400
_KEPT_SECONDS = 365 * _DAY_SECONDS
# Longer than any review. One that is older was killed, and must not hold its share for ever.
_RESERVED_SECONDS = 1800


class Spending(Base):
    __tablename__ = "spending"
    __table_args__ = (Index("ix_spending_pull", "scope", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    scope: Mapped[str] = mapped_column(String(64))
    number: Mapped[int]
    # Empty for a collaborator.
    outsider: Mapped[str] = mapped_column(String(100))
    tokens: Mapped[int]
    is_settled: Mapped[bool]
    at: Mapped[float] = mapped_column(Double, index=True)


class Caps(NamedTuple):
    pull: int | None = None
    outsider: int | None = None
    day: int | None = None


class Meter:
    def __init__(self, engine: Engine, scope: str, number: int, outsider: str) -> None:
        self._engine = engine
        self._row = Spending(scope=scope, number=number, outsider=outsider, is_settled=False)

    def reserve(self, wanted: int, caps: Caps, spent_on_pull: int) -> tuple[int, str | None]:
        """The tokens that may be spent, and the cap that makes them fewer than were wanted."""
        row, now = self._row, time.time()
        with Session(self._engine, expire_on_commit=False) as session, session.begin():
            if self._engine.name == "postgresql":
                session.execute(text("SELECT pg_advisory_xact_lock(hashtext('nitless spending'))"))
            is_lost = ~Spending.is_settled & (Spending.at < now - _RESERVED_SECONDS)
            session.execute(delete(Spending).where(is_lost | (Spending.at < now - _KEPT_SECONDS)))

            def spent(*where: ColumnElement[bool]) -> int:
                return session.scalar(select(func.sum(Spending.tokens)).where(*where)) or 0

            today, left = Spending.at > now - _DAY_SECONDS, dict[str | None, int]({None: wanted})
            if caps.pull is not None:
                stored = spent(Spending.scope == row.scope, Spending.number == row.number)
                left["for a pull request"] = caps.pull - max(stored, spent_on_pull)
            if caps.outsider is not None and row.outsider:
                own = spent(today, Spending.outsider == row.outsider)
                left["for an outside author"] = caps.outsider - own
            if caps.day is not None:
                left["for a day"] = caps.day - spent(today)
            cap = min(left, key=left.__getitem__)
            row.tokens, row.at = max(0, left[cap]), now
            session.add(row)
        return row.tokens, cap

    def settle(self, tokens: int) -> None:
        self._row.tokens, self._row.is_settled = tokens, True
        with Session(self._engine) as session, session.begin():
            session.merge(self._row)
