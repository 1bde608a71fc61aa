"""Who may see what. Every query starts here."""

import time
from dataclasses import dataclass
from typing import Self

from fastapi import HTTPException
from sqlalchemy import ColumnElement, Select, SQLColumnExpression, exists, select, true
from sqlalchemy.orm import Session, aliased

from nitless.store.score_tables import (
    DAY,
    FindingRow,
    Project,
    ProjectKind,
    Review,
    ScoreRow,
    Subject,
)
from nitless_webhook.access.caller import Caller


def may_see(caller: Caller) -> ColumnElement[bool]:
    """A condition on projects. A grant also covers its project's shadow twin."""
    if caller.is_admin:
        return true()
    granted = aliased(Project)
    is_twin = exists().where(
        granted.id.in_(caller.granted),
        granted.repository_id == Project.repository_id,
        granted.installation_id == Project.installation_id,
    )
    return Project.id.in_(caller.granted) | is_twin


def visible(session: Session, caller: Caller, repository_id: int) -> Project:
    """What is hidden looks just like what does not exist."""
    if project := session.scalar(
        select(Project).filter_by(id=repository_id).where(may_see(caller))
    ):
        return project
    raise HTTPException(404, f"There is no repository {repository_id} that you may see.")


@dataclass(frozen=True)
class Scope:
    """The projects and the period that a query is about."""

    is_included: ColumnElement[bool]
    only: Project | None
    kind: ProjectKind | None
    since: float

    @classmethod
    def of(
        cls,
        session: Session,
        caller: Caller,
        repository_id: int | None = None,
        kind: ProjectKind | None = None,
        days: int | None = None,
    ) -> Self:
        since = max(0, time.time() - days * DAY) if days else 0
        if repository_id is not None:
            project = visible(session, caller, repository_id)
            return cls(Project.id == project.id, project, ProjectKind(project.kind), since)
        is_included = may_see(caller) & (Project.kind == kind) if kind else may_see(caller)
        return cls(is_included, None, kind, since)

    def holds(
        self, project_id: SQLColumnExpression[int], at: SQLColumnExpression[float]
    ) -> ColumnElement[bool]:
        """Adding 0 to a column keeps SQLite from an index that would leave every row to sort."""
        if self.only:
            return (project_id == self.only.id) & (at >= self.since)
        return (project_id + 0).in_(self._ids) & (at >= self.since)

    def holds_rows_of(
        self, table: type[Review] | type[FindingRow] | type[ScoreRow], pull: str | None
    ) -> ColumnElement[bool]:
        if pull is None:
            return self.holds(table.project_id, table.created_at)
        is_own = table.project_id.in_(self._ids) & (table.subject == pull)
        return is_own & (table.created_at + 0 >= self.since)

    @property
    def _ids(self) -> Select[int]:
        return select(Project.id).where(self.is_included)


def leading_kind(session: Session, caller: Caller) -> ProjectKind:
    """Whose figures to give when none is named: real ones, unless there are only others."""
    has_reviews = exists().where(Subject.project_id == Project.id)
    kinds = set(
        session.scalars(select(Project.kind).where(may_see(caller), has_reviews).distinct())
    )
    return next((kind for kind in ProjectKind if kind in kinds), ProjectKind.APP)
