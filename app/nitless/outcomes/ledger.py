"""One repository's scores and reviews in the store."""

import json
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import Engine, Select, delete, exists, func, select, update
from sqlalchemy.orm import Session, defer

from nitless.config import Settings
from nitless.outcomes.learning import Override
from nitless.outcomes.reviewed import Reviewed
from nitless.outcomes.rows import finding_columns, link, score_columns, score_from
from nitless.outcomes.score import Score
from nitless.store.account_tables import Grant
from nitless.store.cache import scope_key
from nitless.store.database import for_reading, insert_new
from nitless.store.score_tables import (
    PROJECT_TABLES,
    FindingRow,
    MuteOverride,
    Project,
    ProjectKind,
    Review,
    ScoreRow,
    Subject,
)
from nitless.store.text import storable

_LONGEST_TITLE = 300
_MOST_LESSONS = 2000
# A replay keeps the reviews of changes that have left its window, in case they come back.
IS_IN_WINDOW = exists().where(
    Subject.project_id == Review.project_id, Subject.subject == Review.subject
)


@dataclass(frozen=True)
class Ledger:
    """A subject is a pull request's number or, in a replay, a commit."""

    engine: Engine
    project: Project

    @classmethod
    def open(
        cls, engine: Engine, scope: str, name: str, kind: ProjectKind, **facts: object
    ) -> "Ledger":
        """`facts` are further columns of its project."""
        key, facts = scope_key(scope), facts | {"name": name}
        own = select(Project).filter_by(scope=key)
        with Session(engine, expire_on_commit=False) as session, session.begin():
            # On PostgreSQL, even an insert that is skipped uses up an id.
            if not session.scalar(own):
                insert_new(session, Project, {"scope": key, "kind": kind, **facts})
            project = session.scalars(own).one()
            for column, value in facts.items():
                setattr(project, column, value)
        return cls(engine, project)

    @classmethod
    def find(cls, engine: Engine, **facts: str) -> "Ledger | None":
        """The newest project with that `name` or `scope`."""
        query = select(Project).order_by(Project.id.desc())
        if "scope" in facts:
            query = query.filter_by(scope=scope_key(facts["scope"]))
        else:
            query = query.where(func.lower(Project.name) == facts["name"].lower())
        with Session(for_reading(engine)) as session:
            project = session.scalar(query.limit(1))
        return cls(engine, project) if project else None

    @property
    def settings(self) -> Settings:
        """Those of the latest review."""
        return Settings.model_validate_json(self.project.settings)

    def record(
        self,
        subject: str,
        scores: Sequence[Score],
        settings: Settings,
        review: Review | None = None,
        reviewed: Reviewed | None = None,
        title: str | None = None,
    ) -> None:
        """The scores take the place of the subject's earlier ones. `reviewed` is a new review's."""
        own = {"project_id": self.project.id, "subject": subject}
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            project = session.get_one(Project, self.project.id)
            project.settings = settings.model_dump_json(exclude_unset=True)
            session.execute(delete(ScoreRow).filter_by(**own))
            session.add_all(
                ScoreRow(**own, position=position, **score_columns(score))
                for position, score in enumerate(scores)
            )
            if review:
                if project.kind == ProjectKind.REPLAY and not review.id:
                    for table in (FindingRow, Review):
                        session.execute(delete(table).filter_by(**own))
                review.project_id, review.subject = self.project.id, subject
                review.created_at = review.created_at or time.time()
                session.add(review)
            if review and reviewed:
                project.settings_origin = reviewed.settings_origin
                _add_findings(session, review, reviewed)
            sightings = select(FindingRow).filter_by(**own).options(defer(FindingRow.detail))
            link(session.scalars(sightings.order_by(FindingRow.id.desc())).all(), scores)
            _note_subject(session, own, scores, review, title)

    def titles(self) -> dict[str, str]:
        """Of its subjects."""
        query = select(Subject.subject, Subject.title).filter_by(project_id=self.project.id)
        with Session(for_reading(self.engine)) as session:
            return dict(session.execute(query).all())

    def drop(self, subjects: Collection[str]) -> None:
        """They no longer count. Their reviews stay, and recording one again brings it back."""
        with Session(self.engine) as session, session.begin():
            for subject in subjects:
                own = {"project_id": self.project.id, "subject": subject}
                for table in (ScoreRow, Subject):
                    session.execute(delete(table).filter_by(**own))
                unlisted = {"is_latest": False, "position": None, "outcome": None}
                session.execute(update(FindingRow).filter_by(**own).values(unlisted))

    def overrides(self) -> list[Override]:
        query = select(MuteOverride.detail).filter_by(project_id=self.project.id)
        with Session(for_reading(self.engine)) as session:
            details = session.scalars(query.order_by(MuteOverride.mute))
            return [Override(**json.loads(detail)) for detail in details]

    def set_override(self, mute: str, override: Override | None) -> None:
        key = {"project_id": self.project.id, "mute": mute}
        with Session(self.engine) as session, session.begin():
            if override:
                insert_new(session, MuteOverride, key | {"detail": json.dumps(asdict(override))})
            else:
                session.execute(delete(MuteOverride).filter_by(**key))

    def scores(self, since: float = 0, subject: str | None = None) -> Iterator[Score]:
        query = self._scores().where(ScoreRow.created_at >= since)
        query = query.where(ScoreRow.subject == subject) if subject else query
        return self._read(query.order_by(ScoreRow.created_at, ScoreRow.subject, ScoreRow.position))

    def lessons(self) -> list[Score]:
        query = self._scores().where(ScoreRow.teaches).order_by(ScoreRow.created_at.desc())
        return list(self._read(query.limit(_MOST_LESSONS)))

    def latest_review(self, subject: str) -> Review | None:
        query = select(Review).filter_by(project_id=self.project.id, subject=subject)
        with Session(for_reading(self.engine)) as session:
            return session.scalar(query.order_by(Review.id.desc()).limit(1))

    def tokens(self, since: float = 0) -> int:
        query = select(func.sum(Review.tokens)).where(
            Review.project_id == self.project.id, Review.created_at >= since
        )
        if self.project.kind == ProjectKind.REPLAY:
            query = query.where(IS_IN_WINDOW)
        with Session(for_reading(self.engine)) as session:
            return session.scalar(query) or 0

    def _scores(self) -> Select[str]:
        return select(ScoreRow.detail).where(ScoreRow.project_id == self.project.id)

    def _read(self, query: Select[str]) -> Iterator[Score]:
        with Session(for_reading(self.engine)) as session:
            details = session.scalars(query).all()
        return map(score_from, details)


def shadow_of(scope_or_name: str) -> str:
    """Comments that nobody saw are kept apart, as their rates mean something else."""
    return f"{scope_or_name} (shadow)"


def forget(session: Session, scope: str) -> None:
    keys = [scope_key(scope), scope_key(shadow_of(scope))]
    for project in session.scalars(select(Project).where(Project.scope.in_(keys))):
        for table in (*PROJECT_TABLES, Grant):
            session.execute(delete(table).filter_by(project_id=project.id))
        session.delete(project)


def _add_findings(session: Session, review: Review, reviewed: Reviewed) -> None:
    review.coverage = reviewed.coverage.model_dump_json()
    session.flush()
    own = {name: getattr(review, name) for name in ("project_id", "subject", "created_at")}
    session.add_all(
        FindingRow(**own, review_id=review.id, url=url, **finding_columns(finding))
        for finding, url in reviewed.findings
    )


def _note_subject(
    session: Session,
    key: dict[str, object],
    scores: Sequence[Score],
    review: Review | None,
    title: str | None,
) -> None:
    if not (row := session.get(Subject, key)):
        if not (review or scores):
            return
        last_comment = max((score.created_at.timestamp() for score in scores), default=0)
        session.add(row := Subject(**key, reviewed_at=last_comment))
    row.comments = len(scores)
    if review:
        row.reviewed_at = review.created_at
    if title is not None:
        row.title = storable(title[:_LONGEST_TITLE])
