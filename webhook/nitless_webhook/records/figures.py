"""Statistics. SQL adds up; `outcomes/statistics.py` says what the sums mean."""

import time
from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

from sqlalchemy import ColumnElement, SQLColumnExpression, and_, case, func, select
from sqlalchemy.orm import Session

from nitless.outcomes.ledger import IS_IN_WINDOW
from nitless.outcomes.statistics import Sums, Tally
from nitless.store.score_tables import DAY, ProjectKind, Review, ScoreRow, Subject
from nitless_webhook.access.caller import Caller
from nitless_webhook.api.shapes import Page, Window
from nitless_webhook.records.buckets import over_time
from nitless_webhook.records.listing import page_of_list
from nitless_webhook.records.scope import Scope, leading_kind
from nitless_webhook.records.views import Figures, RuleView, Statistics
from nitless_webhook.site import Site

# The arguments of `Sums.add`.
_SUMS: tuple[SQLColumnExpression[Any], ...] = (
    ScoreRow.outcome,
    func.count(),
    func.sum(ScoreRow.endorsed),
    func.count(ScoreRow.commented),
    func.coalesce(func.sum(ScoreRow.commented), 0),
    func.coalesce(func.sum(ScoreRow.background), 0),
)


def statistics(
    site: Site,
    caller: Caller,
    repository_id: int | None = None,
    kind: ProjectKind | None = None,
    days: int | None = None,
) -> Statistics:
    with site.database.reading() as session:
        kind = kind or (ProjectKind.APP if repository_id else leading_kind(session, caller))
        scope = Scope.of(session, caller, repository_id, kind, days)
        sums, by_day = _sums_by_day(session, scope)
        to_fix = _median(session, scope, ScoreRow, ScoreRow.seconds_to_fix)
        counted = [IS_IN_WINDOW] if scope.kind == ProjectKind.REPLAY else []
        is_reviewed = scope.holds(Review.project_id, Review.created_at)
        reviews, tokens = session.execute(
            select(func.count(), func.sum(Review.tokens)).where(is_reviewed, *counted)
        ).one()
        review_seconds = _median(session, scope, Review, Review.seconds, reviews, *counted)
        pulls, comments, silent = session.execute(
            select(
                func.count(),
                func.sum(Subject.comments),
                func.count(case((Subject.comments == 0, 1))),
            ).where(scope.holds(Subject.project_id, Subject.reviewed_at))
        ).one()
    tally = Tally.from_sums(sums, to_fix, tokens or 0)
    period = range(int(scope.since // DAY), int(time.time() // DAY) + 1) if days else range(0)
    bucket, buckets = over_time(by_day, period)
    return Statistics(
        **_figures(tally),
        kind=scope.kind or kind,
        median_seconds_to_fix=tally.median_seconds_to_fix,
        pulls=pulls,
        silent_pulls=silent,
        comments_per_pull=round(comments / pulls, 2) if pulls else None,
        reviews=reviews,
        median_review_seconds=review_seconds,
        tokens=tally.tokens,
        tokens_per_addressed=tally.tokens_per_addressed,
        bucket=bucket,
        over_time=buckets,
    )


def rules(
    site: Site, caller: Caller, repository_id: int, window: Window, days: int | None = None
) -> Page[RuleView]:
    """Ranked by the low end of the addressed rate's interval, so that a lucky few do not lead."""
    groups: dict[str, Sums] = defaultdict(Sums)
    with site.database.reading() as session:
        scope = Scope.of(session, caller, repository_id, days=days)
        query = select(ScoreRow.family, *_SUMS).group_by(ScoreRow.family, ScoreRow.outcome)
        for row in session.execute(query.where(_without_index_on_time(scope))):
            groups[row.family].add(*row[1:])
    views = [RuleView(rule=name, **_figures(Tally.from_sums(s))) for name, s in groups.items()]
    views.sort(key=lambda v: (not v.addressed.of, -v.addressed.low, -v.addressed.high, v.rule))
    return page_of_list(views, window)


def _without_index_on_time(scope: Scope) -> ColumnElement[bool]:
    """So that SQLite takes the index that is in the order of the groups, and need not sort."""
    return scope.holds(ScoreRow.project_id, ScoreRow.created_at + 0)


def _sums_by_day(session: Session, scope: Scope) -> tuple[Sums, dict[int, Counter[str]]]:
    query = select(ScoreRow.day, *_SUMS).group_by(ScoreRow.day, ScoreRow.outcome)
    query = query.where(_without_index_on_time(scope), ScoreRow.day >= int(scope.since // DAY))
    total, by_day = Sums(), defaultdict[int, Counter[str]](Counter)
    for row in session.execute(query):
        day, outcome, comments = row[:3]
        total.add(*row[1:])
        by_day[day][outcome] = comments
    return total, by_day


def _median(
    session: Session,
    scope: Scope,
    table: type[Review] | type[ScoreRow],
    column: SQLColumnExpression[Any],
    count: int | None = None,
    *only: ColumnElement[bool],
) -> float | None:
    """It walks the index on `column`, as sorting takes several times longer."""
    where = and_(scope.holds(table.project_id + 0, table.created_at + 0), column >= 0, *only)
    count = session.scalar(select(func.count()).where(where)) if count is None else count
    if not count:
        return None
    middle = select(column).where(where).order_by(column).offset((count - 1) // 2)
    values = session.scalars(middle.limit(2 - count % 2)).all()
    return fmean(values) if values else None


def _figures(tally: Tally) -> dict[str, Any]:
    return {name: getattr(tally, name) for name in Figures.model_fields}
