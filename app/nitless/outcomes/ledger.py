"""One repository's scores and reviews in the store."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Engine, Select, delete, func, select
from sqlalchemy.orm import Session

from nitless.config import Settings
from nitless.outcomes.score import Score
from nitless.store.cache import scope_key
from nitless.store.database import for_reading, insert_new
from nitless.store.score_tables import Project, ProjectKind, Review, ScoreRow

_MOST_LESSONS = 2000


@dataclass(frozen=True)
class Ledger:
    """A subject is a pull request's number or, in a replay, a commit."""

    engine: Engine
    project: Project

    @classmethod
    def open(cls, engine: Engine, scope: str, name: str, kind: ProjectKind) -> "Ledger":
        key = scope_key(scope)
        with Session(engine, expire_on_commit=False) as session, session.begin():
            insert_new(session, Project, {"scope": key, "name": name, "kind": kind})
            project = session.scalars(select(Project).filter_by(scope=key)).one()
            project.name = name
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
    ) -> None:
        """The scores take the place of the subject's earlier ones."""
        own = {"project_id": self.project.id, "subject": subject}
        with Session(self.engine, expire_on_commit=False) as session, session.begin():
            project = session.get_one(Project, self.project.id)
            project.settings = settings.model_dump_json(exclude_unset=True)
            session.execute(delete(ScoreRow).filter_by(**own))
            session.add_all(_row(score, position, **own) for position, score in enumerate(scores))
            if review:
                if project.kind == ProjectKind.REPLAY:
                    session.execute(delete(Review).filter_by(**own).where(Review.id != review.id))
                review.project_id, review.subject = self.project.id, subject
                review.created_at = review.created_at or time.time()
                session.add(review)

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
        with Session(for_reading(self.engine)) as session:
            return session.scalar(query) or 0

    def _scores(self) -> Select[str]:
        return select(ScoreRow.detail).where(ScoreRow.project_id == self.project.id)

    def _read(self, query: Select[str]) -> Iterator[Score]:
        with Session(for_reading(self.engine)) as session:
            details = session.scalars(query).all()
        return (Score.model_validate(json.loads(detail)) for detail in details)


def shadow_of(scope_or_name: str) -> str:
    """Comments that nobody saw are kept apart, as their rates mean something else."""
    return f"{scope_or_name} (shadow)"


def forget(session: Session, scope: str) -> None:
    keys = [scope_key(scope), scope_key(shadow_of(scope))]
    for project in session.scalars(select(Project).where(Project.scope.in_(keys))):
        for table in (ScoreRow, Review):
            session.execute(delete(table).filter_by(project_id=project.id))
        session.delete(project)


def _row(score: Score, position: int, **own: object) -> ScoreRow:
    return ScoreRow(
        **own,
        position=position,
        created_at=score.created_at.timestamp(),
        teaches=bool(score.lesson or score.endorsed),
        detail=json.dumps(score.as_data()),
    )
