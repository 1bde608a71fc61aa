"""The users' jobs as workers see them: which is next, who holds it, and when it goes."""

import secrets
import time

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session, aliased, undefer

from nitless.store.account_tables import User
from nitless.store.analysis_tables import Analysis
from nitless.store.app_tables import JobState
from nitless.store.cache import scope_key
from nitless.store.tables import CacheEntry
from nitless_webhook.database import Database
from nitless_webhook.jobs import LEASE_SECONDS

_MOST_ATTEMPTS = 2
_LOST = "Twice, the worker stopped or the job ran past its time limit; send less, or try later."


def cache_scope(user_id: int) -> str:
    return f"user {user_id}"


class AnalysisQueue:
    def __init__(self, database: Database) -> None:
        self._transaction, self._reading = database.transaction, database.reading

    def claimable(self, at_most: int) -> int:
        query = select(Analysis.id).filter_by(state=JobState.QUEUED).limit(at_most)
        with self._reading() as session:
            return len(session.scalars(query).all())

    def claim(self) -> Analysis | None:
        """The oldest job of the user who has the fewest running."""
        if not self.claimable(1):
            return None
        other = aliased(Analysis)
        running = select(func.count()).where(
            other.user_id == Analysis.user_id, other.state == JobState.RUNNING
        )
        query = select(Analysis).filter_by(state=JobState.QUEUED).options(undefer(Analysis.request))
        query = query.order_by(running.scalar_subquery(), Analysis.created_at).limit(1)
        with self._transaction() as session:
            if job := session.scalar(query.with_for_update(of=Analysis, skip_locked=True)):
                job.state, job.lease = JobState.RUNNING, secrets.token_hex(16)
                job.attempts, job.run_at = job.attempts + 1, time.time() + LEASE_SECONDS
            return job

    def renew(self, job: Analysis) -> bool:
        """False if the lease is lost, as for the next three."""
        return self._update(job, run_at=time.time() + LEASE_SECONDS)

    def report(self, job: Analysis, **progress: str) -> bool:
        return self._update(job, **progress)

    def finish(self, job: Analysis, result: str) -> bool:
        return self._update(job, state=JobState.DONE, run_at=time.time(), note="", result=result)

    def fail(self, job: Analysis, reason: str) -> bool:
        return self._update(job, state=JobState.FAILED, run_at=time.time(), note=reason)

    def requeue_lost(self) -> None:
        is_lost = (Analysis.state == JobState.RUNNING) & (Analysis.run_at < time.time())
        if not self._has(is_lost):
            return
        lost = update(Analysis).where(is_lost).values(lease=None, result="{}")
        with self._transaction() as session:
            again = lost.where(Analysis.attempts < _MOST_ATTEMPTS)
            session.execute(again.values(state=JobState.QUEUED, note=""))
            session.execute(lost.values(state=JobState.FAILED, note=_LOST))

    def expire(self) -> None:
        """Also any that was asked for just as its user was removed."""
        is_over = (Analysis.expires_at < time.time()) | Analysis.user_id.not_in(select(User.id))
        if self._has(is_over):
            with self._transaction() as session:
                session.execute(delete(Analysis).where(is_over))

    def _has(self, condition: ColumnElement[bool]) -> bool:
        with self._reading() as session:
            return session.scalar(select(Analysis.id).where(condition).limit(1)) is not None

    def _update(self, job: Analysis, **values: object) -> bool:
        held = update(Analysis).filter_by(id=job.id, lease=job.lease, state=JobState.RUNNING)
        with self._transaction() as session:
            return session.scalar(held.values(values).returning(Analysis.id)) is not None


def forget_user(session: Session, user_id: int) -> None:
    """An administrator's questions and repairs hold the user's code too."""
    own = select(Analysis.id).filter_by(user_id=user_id)
    session.execute(delete(Analysis).where(Analysis.id.in_(own) | Analysis.parent_id.in_(own)))
    session.execute(delete(CacheEntry).filter_by(scope=scope_key(cache_scope(user_id))))
