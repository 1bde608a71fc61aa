"""Reviews, each with what it left out."""

from collections.abc import Iterator, Sequence

from fastapi import HTTPException
from sqlalchemy import func, select
from sqlalchemy.orm import Session, defer

from nitless.outcomes.reviewed import Coverage
from nitless.store.score_tables import FindingRow, Project, ProjectKind, Review, Subject
from nitless_webhook.access.caller import Caller
from nitless_webhook.api.shapes import Page, Window
from nitless_webhook.records import findings
from nitless_webhook.records.listing import (
    link_to,
    moment,
    page,
    page_of_rows,
    projects_by_id,
    rows_by_key,
)
from nitless_webhook.records.scope import Scope, may_see
from nitless_webhook.records.views import ReviewDetail, ReviewView
from nitless_webhook.site import Site

_NEWEST_FIRST = (Review.created_at.desc(), Review.id.desc())
_FIRST_FINDINGS = Window(limit=200)


def reviews(
    site: Site,
    caller: Caller,
    window: Window,
    repository_id: int | None = None,
    pull: str | None = None,
    days: int | None = None,
    kind: ProjectKind | None = None,
) -> Page[ReviewView]:
    with site.database.reading() as session:
        scope = Scope.of(session, caller, repository_id, kind, days)
        where = [scope.holds_rows_of(Review, pull)]
        order = (Review.id.desc(),) if pull else _NEWEST_FIRST
        rows, total = page_of_rows(session, Review, where, order, window, defer(Review.report))
        return page(_views(site, session, rows), total, window)


def review(site: Site, caller: Caller, review_id: int) -> ReviewDetail:
    query = select(Review).filter_by(id=review_id).options(defer(Review.report))
    with site.database.reading() as session:
        row = session.scalar(query.where(Project.id == Review.project_id, may_see(caller)))
        if not (view := next(_views(site, session, [row] if row else []), None)):
            raise HTTPException(404, f"There is no review {review_id} that you may see.")
    found = findings.findings(site, caller, _FIRST_FINDINGS, review_id=review_id)
    return ReviewDetail(**dict(view), findings=found.items)


def _views(site: Site, session: Session, rows: Sequence[Review]) -> Iterator[ReviewView]:
    projects = projects_by_id(session, (row.project_id for row in rows))
    subjects = rows_by_key(session, Subject, ((row.project_id, row.subject) for row in rows))
    counting = select(FindingRow.review_id, func.count(), func.count(FindingRow.withheld))
    counting = counting.where(FindingRow.review_id.in_([row.id for row in rows]))
    counted = session.execute(counting.group_by(FindingRow.review_id))
    counts = {review_id: (every - withheld, withheld) for review_id, every, withheld in counted}
    for row in rows:
        if project := projects.get(row.project_id):
            subject = subjects.get((row.project_id, row.subject))
            shown, withheld = counts.get(row.id, (0, 0))
            yield ReviewView(
                **dict(Coverage.model_validate_json(row.coverage)),
                id=row.id,
                repository_id=project.id,
                repository=project.name,
                pull=row.subject,
                title=subject.title if subject else "",
                url=link_to(site, project, row.subject),
                head=row.head,
                created_at=moment(row.created_at),
                seconds=round(row.seconds, 3),
                tokens=row.tokens,
                shown=shown,
                withheld=withheld,
            )
