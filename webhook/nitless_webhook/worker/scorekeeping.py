"""Keeping a pull request's scores in the database, and polling for reactions."""

import hashlib
import time

from sqlalchemy import select, update

from nitless.errors import UnreviewableError
from nitless.github.history import threads_among
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.github.rescoring import PullScores, score_pull
from nitless.github.reviewing import NotReviewed, PullReview
from nitless.outcomes.ledger import Ledger, shadow_of
from nitless.outcomes.reviewed import Reviewed
from nitless.review.json_report import to_json
from nitless.review.keeping import reviewed
from nitless.review.wording import count
from nitless.store.app_tables import Job, JobKind, Watch
from nitless.store.score_tables import ProjectKind, Review
from nitless_webhook.database import Database
from nitless_webhook.jobs import enqueue, pull_key

# Polls come at doubling intervals from the first of these, until the second has passed.
_FIRST_POLL_SECONDS = 900
_WATCHED_SECONDS = 14 * 86_400
_AT_ONCE = 500
_UNSEEN = "unseen"


class ScoreKeeper:
    def __init__(self, database: Database, scope: str, name: str, job: Job) -> None:
        self._database, self._scope, self._name, self._job = database, scope, name, job
        self._ids = {"installation_id": job.installation_id, "repository_id": job.repository_id}
        self.ledger = Ledger.open(database.engine, scope, name, ProjectKind.APP, **self._ids)
        self._started = time.monotonic()
        self._key = pull_key(job)

    def shadow_ledger(self) -> Ledger | None:
        return Ledger.find(self._database.engine, scope=shadow_of(self._scope))

    def keep(self, result: PullReview | NotReviewed) -> None:
        if isinstance(result, NotReviewed):
            self._record(result.scored)
        else:
            report = result.report
            review = Review(
                head=report.head,
                seconds=time.monotonic() - self._started,
                tokens=report.model.usage.tokens if report.model else 0,
                report=to_json(report),
            )
            scores = result.publication.scores if result.publication else result.shadowed or ()
            is_shadow = result.shadowed is not None
            scored = PullScores(scores, report.settings, is_shadow=is_shadow)
            found = reviewed(report, result.publication.links if result.publication else None)
            self._record(scored, review, found, result.pull.title)
            with self._database.transaction() as session:
                session.execute(update(Job).filter_by(id=self._job.id).values(has_reviewed=True))

    def score(self, api: PullApi, operator: Operator) -> str:
        """Returns what happened, for the log."""
        digest = _digest(api) if self._job.kind == JobKind.POLL else None
        with self._database.reading() as session:
            watch = session.get(Watch, self._key)
        if watch and watch.digest == digest:
            return "No reaction or reply is new."
        try:
            pull = api.pull()
            scored = score_pull(api, pull, operator, record=True)
        except UnreviewableError as error:
            return str(error)
        self._record(scored, title=pull.title)
        if digest is not None:
            with self._database.transaction() as session:
                session.execute(update(Watch).filter_by(**self._key).values(digest=digest))
        return f"Scored {count(len(scored.scores), 'comment')}."

    def _record(
        self,
        scored: PullScores,
        review: Review | None = None,
        found: Reviewed | None = None,
        title: str | None = None,
    ) -> None:
        ledger = self.ledger
        if scored.is_shadow:
            scope, name = shadow_of(self._scope), shadow_of(self._name)
            ledger = Ledger.open(
                self._database.engine, scope, name, ProjectKind.SHADOW, **self._ids
            )
        if scored.settings:
            subject = str(self._job.number)
            ledger.record(subject, scored.scores, scored.settings, review, found, title)
        if scored.scores and not scored.is_shadow and self._job.kind != JobKind.POLL:
            now = time.time()
            # Feedback that was just scored may be taken back before a poll has seen it.
            has_feedback = any(score.endorsed or score.evidence.by for score in scored.scores)
            watch = Watch(**self._key, since=now, due_at=now + _FIRST_POLL_SECONDS)
            watch.digest = _UNSEEN if has_feedback else ""
            with self._database.transaction() as session:
                session.merge(watch)


def queue_polls(database: Database) -> None:
    now = time.time()
    due = select(Watch).where(Watch.due_at <= now).limit(_AT_ONCE)
    with database.transaction() as session:
        for watch in session.scalars(due.with_for_update(skip_locked=True)).all():
            # A turn after its last poll, which needs the digest.
            if watch.due_at > watch.since + _WATCHED_SECONDS:
                session.delete(watch)
                continue
            enqueue(session, delivery="", kind=JobKind.POLL, **pull_key(watch))
            watch.due_at = now + max(_FIRST_POLL_SECONDS, now - watch.since)


def _digest(api: PullApi) -> str:
    """Empty while nobody has reacted or replied."""
    feedback = [
        (comment.id, comment.reactions.up, comment.reactions.down, [r.body for r in thread.replies])
        for thread in threads_among(api.review_comments(), api)
        if (comment := thread.comment).reactions.up or comment.reactions.down or thread.replies
    ]
    return hashlib.sha256(ascii(feedback).encode()).hexdigest() if feedback else ""
