"""Comments and what became of them, as pages or as an export."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from sqlalchemy import select, tuple_

from nitless.finding import Severity
from nitless.outcomes.exporting import as_csv, as_jsonl, shown
from nitless.outcomes.rows import score_from
from nitless.outcomes.score import Outcome, Score
from nitless.store.score_tables import Project, ProjectKind, ScoreRow
from nitless.store.text import storable_data
from nitless_webhook.access.caller import Caller
from nitless_webhook.api.shapes import Page, Window
from nitless_webhook.records.listing import matching, page, page_of_rows
from nitless_webhook.records.scope import Scope, leading_kind
from nitless_webhook.records.views import OutcomeView
from nitless_webhook.site import Site

_IN_ORDER = (ScoreRow.created_at, ScoreRow.subject, ScoreRow.position)
_AT_ONCE = 200


def outcomes(
    site: Site,
    caller: Caller,
    window: Window,
    repository_id: int | None = None,
    kind: ProjectKind | None = None,
    pull: str | None = None,
    days: int | None = None,
    severity: Severity | None = None,
    outcome: Outcome | None = None,
    rule: str | None = None,
) -> Page[OutcomeView]:
    newest_first = [column.desc() for column in (*_IN_ORDER, ScoreRow.project_id)]
    with site.database.reading() as session:
        scope = Scope.of(session, caller, repository_id, kind, days)
        where = [scope.holds_rows_of(ScoreRow, pull)]
        where += matching(ScoreRow, severity=severity, outcome=outcome, family=rule)
        order = [ScoreRow.project_id, ScoreRow.position.desc()] if pull else newest_first
        rows, total = page_of_rows(session, ScoreRow, where, order, window)
    return page(map(outcome_view, rows), total, window)


def outcome_view(row: ScoreRow) -> OutcomeView:
    data = storable_data(shown(score_from(row.detail)))
    return OutcomeView.model_validate(data | {"repository_id": row.project_id})


def export(
    site: Site,
    caller: Caller,
    form: Literal["jsonl", "csv"],
    repository_id: int | None = None,
    kind: ProjectKind | None = None,
    days: int | None = None,
) -> Iterator[str]:
    """Whole lines, a batch at a time. Any refusal comes before the first of them."""
    with site.database.reading() as session:
        scope = Scope.of(
            session, caller, repository_id, kind or leading_kind(session, caller), days
        )
        query = select(Project).where(scope.is_included).order_by(Project.id)
        projects = session.scalars(query).all()

    def chunks() -> Iterator[str]:
        if form == "csv":
            yield f"{next(as_csv('', ()))}\n"
        for project in projects:
            for scores in _batches(site, project, scope.since):
                if form == "csv":
                    lines: Iterator[str] = islice(as_csv(project.name, scores), 1, None)
                else:
                    lines = as_jsonl(project.name, scores)
                yield "".join(f"{line}\n" for line in lines)

    return chunks()


def _batches(site: Site, project: Project, since: float) -> Iterator[list[Score]]:
    """Each in a transaction of its own, so that a slow reader holds no connection."""
    own = select(*_IN_ORDER, ScoreRow.detail).filter_by(project_id=project.id)
    # SQLite can give a removed repository's id to another while this runs.
    own = own.where(select(Project).filter_by(id=project.id, scope=project.scope).exists())
    is_next = ScoreRow.created_at >= since
    while True:
        with site.database.reading() as session:
            rows = session.execute(own.where(is_next).order_by(*_IN_ORDER).limit(_AT_ONCE)).all()
        if not rows:
            return
        yield [score_from(row.detail) for row in rows]
        is_next = tuple_(*_IN_ORDER) > tuple(rows[-1])[:-1]
