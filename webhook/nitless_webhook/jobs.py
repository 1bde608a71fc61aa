"""The queue: which job is next, who holds it, and what becomes of it."""

import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from operator import or_
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, aliased

from nitless.store.app_tables import Installation, Job, JobKind, JobState, Repository, Watch
from nitless_webhook.database import Database
from nitless_webhook.heads import Heads

LEASE_SECONDS = 30
# After each failed attempt but the last. A check that is left open blocks a merge, so its job
# outlasts a long outage.
_DELAYS = (2, 10, 30, 120, 600)
_CONCLUDE_DELAYS = (*_DELAYS, *[3600] * 72)
_LAG_DELAYS = (5, 30)
_LOST = "The worker stopped, or the job ran past its time limit."
_CLAIM_TRIES = 5
_REVIEWING = (JobKind.REVIEW, JobKind.RERUN)
_MOST_POSTPONED_SECONDS = 86_400


def enqueue(session: Session, delay: float = 0, **fields: object) -> None:
    now = time.time()
    session.add(Job(created_at=now, run_at=now + delay, **fields))


def pull_key(row: Job | Watch) -> dict[str, Any]:
    """The columns that name a pull request, in every table that has them."""
    return {name: getattr(row, name) for name in ("installation_id", "repository_id", "number")}


def _follow(
    session: Session, job: Job, kind: JobKind, delay: float = 0, payload: str = "{}"
) -> None:
    enqueue(session, delay, delivery=job.delivery, kind=kind, payload=payload, **pull_key(job))


def _is_claimable(now: float) -> list[ColumnElement[bool]]:
    other = aliased(Job)
    # A `resume` must not overtake a `pause` that waits for its retry.
    is_earlier_command = (
        (other.state == JobState.QUEUED)
        & (other.kind == JobKind.COMMENT)
        & (Job.kind == JobKind.COMMENT)
        & (other.id < Job.id)
    )
    is_taken = exists().where(
        (other.state == JobState.RUNNING) | is_earlier_command,
        other.repository_id == Job.repository_id,
        other.number == Job.number,
    )
    return [
        Job.state == JobState.QUEUED,
        Job.run_at <= now,
        Job.installation_id == Installation.id,
        Installation.limited_until <= now,
        ~is_taken,
    ]


class Queue:
    def __init__(self, database: Database) -> None:
        self._transaction, self._reading = database.transaction, database.reading

    def claimable(self, at_most: int) -> int:
        with self._reading() as session:
            query = select(Job.id).where(*_is_claimable(time.time())).limit(at_most)
            return len(session.scalars(query).all())

    def claim(self) -> Job | None:
        """The oldest job of the installation that has waited longest for a turn."""
        for _ in range(_CLAIM_TRIES):
            # Another worker may take a job of the same pull request at the same moment.
            with suppress(IntegrityError), self._transaction() as session:
                now = time.time()
                query = (
                    select(Job).where(*_is_claimable(now)).order_by(Installation.served_at, Job.id)
                )
                job = session.scalar(query.limit(1).with_for_update(of=Job, skip_locked=True))
                if job:
                    _start(session, job, now)
                return job
        return None

    def renew(self, job: Job) -> bool:
        """False if the lease is lost."""
        return self._update(job, run_at=time.time() + LEASE_SECONDS)

    def finish(self, job: Job, note: str, seconds: float) -> None:
        ended = {"state": JobState.DONE, "run_at": time.time(), "payload": "{}"}
        self._update(job, note=note, seconds=seconds, **ended)

    def fail(self, job: Job, note: str) -> None:
        with self._transaction() as session:
            held = select(Job).filter_by(id=job.id, lease=job.lease, state=JobState.RUNNING)
            if row := session.scalar(held.with_for_update()):
                _note_failure(session, row, note)

    def look_again(self, job: Job, unseen: Heads) -> None:
        if unseen.named and unseen.looks < len(_LAG_DELAYS):
            payload = unseen.model_copy(update={"looks": unseen.looks + 1}).model_dump_json()
            with self._transaction() as session:
                _follow(session, job, JobKind.REVIEW, _LAG_DELAYS[unseen.looks], payload)

    def has_review_waiting(self, job: Job) -> bool:
        with self._reading() as session:
            return session.scalar(_waiting_beside(job).where(Job.kind.in_(_REVIEWING))) is not None

    def postpone(self, job: Job, note: str, seconds: float) -> None:
        """For a rate limit, which holds the whole installation and is no failure of the job's."""
        until = time.time() + seconds
        with self._transaction() as session:
            installation = update(Installation).where(
                Installation.id == job.installation_id, Installation.limited_until < until
            )
            session.execute(installation.values(limited_until=until))
        if time.time() - job.created_at > _MOST_POSTPONED_SECONDS:
            self.fail(job, note)
        else:
            self._update(
                job, note=note, state=JobState.QUEUED, run_at=until, attempts=job.attempts - 1
            )

    def requeue_lost(self) -> int:
        with self._transaction() as session:
            query = select(Job).where(Job.state == JobState.RUNNING, Job.run_at < time.time())
            lost = session.scalars(query.with_for_update(skip_locked=True)).all()
            for job in lost:
                _note_failure(session, job, _LOST)
                job.run_at = time.time()
            return len(lost)

    def failed(self) -> list[tuple[Job, str]]:
        """Each with its repository's name."""
        query = select(Job, Repository.full_name).where(
            Job.state == JobState.FAILED,
            Repository.installation_id == Job.installation_id,
            Repository.id == Job.repository_id,
        )
        with self._reading() as session:
            return [(job, name) for job, name in session.execute(query.order_by(Job.id))]

    def retry(self, ids: Sequence[int]) -> Sequence[int]:
        """Those of them that had been set aside."""
        again = update(Job).where(Job.id.in_(ids), Job.state == JobState.FAILED)
        now = time.time()
        again = again.values(state=JobState.QUEUED, attempts=0, created_at=now, run_at=now)
        with self._transaction() as session:
            return session.scalars(again.returning(Job.id)).all()

    def census(self) -> tuple[dict[str, int], float]:
        """How many jobs are in each state, and for how long the oldest has been due."""
        now = time.time()
        with self._reading() as session:
            counts = session.execute(select(Job.state, func.count()).group_by(Job.state)).all()
            oldest = session.scalar(select(func.min(Job.run_at)).filter_by(state=JobState.QUEUED))
        return dict(counts), max(0.0, now - (oldest or now))

    def _update(self, job: Job, **values: object) -> bool:
        held = update(Job).filter_by(id=job.id, lease=job.lease, state=JobState.RUNNING)
        with self._transaction() as session:
            return session.scalar(held.values(values).returning(Job.id)) is not None


def _waiting_beside(job: Job) -> Select[Job]:
    return select(Job).filter_by(**pull_key(job), state=JobState.QUEUED)


def _start(session: Session, job: Job, now: float) -> None:
    job.state, job.lease = JobState.RUNNING, secrets.token_hex(16)
    job.attempts, job.run_at = job.attempts + 1, now + LEASE_SECONDS
    session.flush()
    if job.kind in _REVIEWING:
        # This job reads the head only from now on, so it does the work of all that wait.
        waiting = _waiting_beside(job).where(Job.kind.in_({JobKind.REVIEW, job.kind}))
        for other in session.scalars(waiting.order_by(Job.id).with_for_update(skip_locked=True)):
            heads = (Heads.model_validate_json(each.payload) for each in (job, other))
            job.payload = or_(*heads).model_dump_json()
            other.state, other.note, other.run_at = JobState.DONE, f"Left to job {job.id}.", now
            # A new push is owed its own retries, however often an older one has failed.
            job.attempts = min(job.attempts, other.attempts + 1)
            job.created_at = max(job.created_at, other.created_at)
    session.execute(update(Installation).filter_by(id=job.installation_id).values(served_at=now))


def _note_failure(session: Session, job: Job, note: str) -> None:
    delays = _CONCLUDE_DELAYS if job.kind == JobKind.CONCLUDE else _DELAYS
    job.lease, job.note = None, note
    if job.attempts <= len(delays):
        job.state, job.run_at = JobState.QUEUED, time.time() + delays[job.attempts - 1]
        return
    job.state, job.run_at = JobState.FAILED, time.time()
    if job.kind in _REVIEWING:
        _follow(session, job, JobKind.CONCLUDE)
