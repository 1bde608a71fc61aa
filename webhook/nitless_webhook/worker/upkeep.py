"""What the sweep does to the database: closing checks, forgetting repositories, and retention."""

import time
from collections.abc import Callable
from functools import partial

from sqlalchemy import Executable, delete, exists, select, tuple_, update

from nitless.outcomes.ledger import forget
from nitless.store.account_tables import Allowance, SignIn
from nitless.store.analysis_tables import Analysis
from nitless.store.app_tables import (
    Check,
    Delivery,
    Installation,
    Job,
    JobKind,
    JobState,
    MissingDelivery,
    Repository,
    SetupLink,
    Watch,
)
from nitless.store.cache import expire, scope_key
from nitless.store.score_tables import FindingRow, Project, ProjectKind, Review, ScoreRow, Subject
from nitless.store.spending import Spending
from nitless.store.tables import CacheEntry
from nitless_webhook.analyses.queue import AnalysisQueue
from nitless_webhook.database import Database
from nitless_webhook.jobs import Queue, enqueue
from nitless_webhook.logs import log
from nitless_webhook.projects import scope_of
from nitless_webhook.settings import Variables
from nitless_webhook.worker.mirrors import Mirrors
from nitless_webhook.worker.scorekeeping import queue_polls

_AT_ONCE = 200


def duties(
    database: Database, mirrors: Mirrors, variables: Variables
) -> list[tuple[float, Callable[[], object]]]:
    """Each with the seconds between its runs."""
    return [
        (3, partial(_requeue_lost, database)),
        (3, partial(forget_removed, database, mirrors)),
        (3, partial(close_abandoned_checks, database)),
        (10, partial(delete_orphaned_mirrors, database, mirrors)),
        (3, AnalysisQueue(database).requeue_lost),
        (60, AnalysisQueue(database).expire),
        (60, mirrors.shrink),
        (60, partial(queue_polls, database)),
        (3600, partial(apply_retention, database, variables.retention_days)),
        (3600, partial(_expire_scores, database, variables.score_days)),
    ]


def _requeue_lost(database: Database) -> None:
    if lost := Queue(database).requeue_lost():
        log.warning("The leases of %s jobs ran out.", lost)


def close_abandoned_checks(database: Database) -> None:
    """Queue a job for each open check that no job will conclude."""
    is_in_hand = exists().where(
        Job.installation_id == Check.installation_id,
        Job.repository_id == Check.repository_id,
        Job.number == Check.number,
        Job.state.in_([JobState.QUEUED, JobState.RUNNING])
        | ((Job.kind == JobKind.CONCLUDE) & (Job.state == JobState.FAILED)),
    )
    pulls = select(Check.installation_id, Check.repository_id, Check.number).distinct()
    pulls = pulls.where(Check.conclusion.is_(None), ~is_in_hand)
    pulls = pulls.where(Installation.id == Check.installation_id, ~Installation.is_suspended)
    pulls = pulls.where(
        Repository.installation_id == Check.installation_id,
        Repository.id == Check.repository_id,
        ~Repository.is_removed,
    )
    if not _has_rows(database, pulls):
        return
    with database.transaction() as session:
        for row in session.execute(pulls).mappings().all():
            enqueue(session, delivery="", kind=JobKind.CONCLUDE, **row)


def forget_removed(database: Database, mirrors: Mirrors) -> None:
    """All that we hold of a repository, once no job of its is still running.

    A removal can arrive after the repository was added again, so a queued job gets to ask GitHub.
    """
    is_busy = exists().where(
        Job.installation_id == Repository.installation_id,
        Job.repository_id == Repository.id,
        Installation.id == Job.installation_id,
        (Job.state == JobState.RUNNING)
        | ((Job.state == JobState.QUEUED) & ~Installation.is_deleted),
    )
    query = select(Repository).where(Repository.is_removed, ~is_busy).limit(_AT_ONCE)
    if not _has_rows(database, query):
        return
    with database.transaction() as session:
        removed = session.scalars(query.with_for_update(skip_locked=True)).all()
        for each in removed:
            key = {"installation_id": each.installation_id, "repository_id": each.id}
            for table in (Job, Check, Watch, Analysis):
                session.execute(delete(table).filter_by(**key))
            # Its deliveries' ids stay, so that one that is sent again starts nothing.
            unnamed = update(Delivery).filter_by(**key).values(repository_id=None, number=None)
            session.execute(unnamed)
            scope = scope_of(each.installation_id, each.id)
            session.execute(delete(CacheEntry).filter_by(scope=scope_key(scope)))
            session.execute(delete(Spending).filter_by(scope=scope_key(scope)))
            forget(session, scope)
            session.delete(each)
    if removed:
        database.flush_log()
        delete_orphaned_mirrors(database, mirrors)
        for each in removed:
            log.info("The data of %s was deleted.", each.full_name)


def delete_orphaned_mirrors(database: Database, mirrors: Mirrors) -> None:
    keys = sorted(mirrors.keys())
    for start in range(0, len(keys), _AT_ONCE):
        some = keys[start : start + _AT_ONCE]
        columns = Repository.installation_id, Repository.id
        with database.reading() as session:
            live = session.execute(select(*columns).where(tuple_(*columns).in_(some))).all()
        mirrors.delete(set(some) - {(installation, id_) for installation, id_ in live})


def _has_rows(database: Database, query: Executable) -> bool:
    """Most sweeps find nothing to do, and need not hold up deliveries to learn that."""
    with database.reading() as session:
        return session.execute(query).first() is not None


def _expire_scores(database: Database, days: int) -> None:
    ours, oldest = (
        select(Project.id).where(Project.kind != ProjectKind.REPLAY),
        time.time() - days * 86_400,
    )
    with database.transaction() as session:
        expired = Review.project_id.in_(ours) & (Review.created_at < oldest)
        session.execute(
            delete(FindingRow).where(FindingRow.review_id.in_(select(Review.id).where(expired)))
        )
        session.execute(delete(Review).where(expired))
        # A pull request's scores last as long as its latest review.
        is_reviewed = exists().where(
            Review.project_id == ScoreRow.project_id, Review.subject == ScoreRow.subject
        )
        is_old = ScoreRow.project_id.in_(ours) & (ScoreRow.created_at < oldest)
        session.execute(delete(ScoreRow).where(is_old, ~is_reviewed))
        is_scored = exists().where(
            ScoreRow.project_id == Subject.project_id, ScoreRow.subject == Subject.subject
        )
        is_old = Subject.project_id.in_(ours) & (Subject.reviewed_at < oldest)
        session.execute(delete(Subject).where(is_old, ~is_scored))


def apply_retention(database: Database, days: int) -> None:
    now = time.time()
    oldest = now - days * 86_400
    with database.transaction() as session:
        session.execute(delete(Delivery).where(Delivery.received_at < oldest))
        session.execute(delete(MissingDelivery).where(MissingDelivery.sent_at < oldest))
        session.execute(delete(Check).where(Check.started_at < oldest))
        session.execute(delete(SetupLink).where(SetupLink.expires_at < now))
        session.execute(delete(SignIn).where(SignIn.expires_at < now))
        session.execute(delete(Allowance).where(Allowance.resets_at < now))
        has_ended = Job.state.in_([JobState.DONE, JobState.FAILED])
        session.execute(delete(Job).where(has_ended, Job.run_at < oldest))
        expire(session)
