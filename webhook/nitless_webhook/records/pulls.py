"""Pull requests, and a replay's commits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from fastapi import HTTPException
from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from nitless.store.score_tables import ProjectKind, Review, ScoreRow, Subject
from nitless_webhook.access.caller import Caller
from nitless_webhook.api.shapes import Page, Window
from nitless_webhook.records import operations
from nitless_webhook.records.listing import link_to, moment, page, page_of_rows, projects_by_id
from nitless_webhook.records.scope import Scope, visible
from nitless_webhook.records.views import PullView
from nitless_webhook.site import Site

_NEWEST_FIRST = (Subject.reviewed_at.desc(), Subject.subject.desc(), Subject.project_id.desc())


def pulls(
    site: Site,
    caller: Caller,
    window: Window,
    repository_id: int | None = None,
    kind: ProjectKind | None = None,
    days: int | None = None,
) -> Page[PullView]:
    with site.database.reading() as session:
        scope = Scope.of(session, caller, repository_id, kind, days)
        where = [scope.holds(Subject.project_id, Subject.reviewed_at)]
        rows, total = page_of_rows(session, Subject, where, _NEWEST_FIRST, window)
        return page(_views(site, session, rows), total, window)


def pull(site: Site, caller: Caller, repository_id: int, pull: str) -> PullView:
    """Also one that was never reviewed, as long as a job can tell why."""
    with site.database.reading() as session:
        project = visible(session, caller, repository_id)
        if row := session.get(Subject, (project.id, pull)):
            return next(_views(site, session, [row]))
        review = session.scalar(select(Review.id).filter_by(project_id=project.id, subject=pull))
    if not review and not operations.of_pull(site, caller, repository_id, pull):
        raise HTTPException(404, f"Nitless has no record of {pull} in {project.name}.")
    return PullView(
        repository_id=project.id,
        repository=project.name,
        pull=pull,
        title="",
        url=link_to(site, project, pull),
        reviewed_at=None,
        comments=0,
        outcomes={},
    )


def _views(site: Site, session: Session, rows: Sequence[Subject]) -> Iterator[PullView]:
    projects = projects_by_id(session, (row.project_id for row in rows))
    outcomes: dict[tuple[int, str], dict[str, int]] = defaultdict(dict)
    own = [
        (ScoreRow.project_id == row.project_id) & (ScoreRow.subject == row.subject)
        for row in rows
        if row.comments
    ]
    if own:
        columns = ScoreRow.project_id, ScoreRow.subject, ScoreRow.outcome
        query = select(*columns, func.count()).where(or_(*own)).group_by(*columns)
        for project_id, subject, outcome, number in session.execute(query):
            outcomes[project_id, subject][outcome] = number
    for row in rows:
        if project := projects.get(row.project_id):
            yield PullView(
                repository_id=project.id,
                repository=project.name,
                pull=row.subject,
                title=row.title,
                url=link_to(site, project, row.subject),
                reviewed_at=moment(row.reviewed_at),
                comments=row.comments,
                outcomes=outcomes[project.id, row.subject],
            )
