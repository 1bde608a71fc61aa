"""Findings, shown or withheld, each with the comment that it became."""

import json
from collections.abc import Sequence

from sqlalchemy import select, true
from sqlalchemy.orm import Session

from nitless.finding import Severity
from nitless.outcomes.score import Outcome
from nitless.store.score_tables import FindingRow, ProjectKind, ScoreRow
from nitless_webhook.access.caller import Caller
from nitless_webhook.api.shapes import Page, Window
from nitless_webhook.records.listing import matching, moment, page, page_of_rows, rows_by_key
from nitless_webhook.records.outcomes import outcome_view
from nitless_webhook.records.scope import Scope, visible
from nitless_webhook.records.views import FindingView
from nitless_webhook.site import Site

_NEWEST_FIRST = (FindingRow.created_at.desc(), FindingRow.id.desc())
_IS_WITHHELD = FindingRow.withheld.is_not(None)
# Neither a comment's marker nor a score holds these.
_UNKNOWN = {"confidence": 0, "explanation": "", "inline": True}


def findings(
    site: Site,
    caller: Caller,
    window: Window,
    repository_id: int | None = None,
    kind: ProjectKind | None = None,
    pull: str | None = None,
    review_id: int | None = None,
    days: int | None = None,
    severity: Severity | None = None,
    outcome: Outcome | None = None,
    rule: str | None = None,
    withheld: bool | None = None,
) -> Page[FindingView]:
    """Each as the latest review saw it, unless a review is named."""
    with site.database.reading() as session:
        scope = Scope.of(session, caller, repository_id, kind, days)
        where = matching(
            FindingRow, review_id=review_id, severity=severity, outcome=outcome, family=rule
        )
        if review_id:
            where += [scope.holds(FindingRow.project_id + 0, FindingRow.created_at + 0)]
            where += matching(FindingRow, subject=pull)
        else:
            # Of the two spellings, only the second leads SQLite to the indexes on time.
            is_latest = (
                FindingRow.is_latest.is_not(False) if pull else FindingRow.is_latest == true()
            )
            where += [scope.holds_rows_of(FindingRow, pull), is_latest]
        if withheld is not None:
            where += [_IS_WITHHELD if withheld else ~_IS_WITHHELD]
        order = (FindingRow.id,) if pull or review_id else _NEWEST_FIRST
        rows, total = page_of_rows(session, FindingRow, where, order, window)
        return page(_views(session, rows), total, window)


def of_pull(
    site: Site,
    caller: Caller,
    repository_id: int,
    pull: str,
    window: Window,
    withheld: bool,
    sought: int | None = None,
) -> Page[FindingView]:
    """Each once. One that became a comment counts as shown, even if it was withheld later.

    The window moves to the page that has the finding whose id is `sought`.
    """
    with site.database.reading() as session:
        own = {"project_id": visible(session, caller, repository_id).id, "subject": pull}
        query = select(
            FindingRow.id, FindingRow.position, FindingRow.withheld, FindingRow.is_latest
        )
        sightings = session.execute(query.filter_by(**own).order_by(FindingRow.id)).all()
        latest = [each for each in sightings if each.is_latest]
        # Comments first.
        latest.sort(key=lambda each: (each.position is None, each.position))
        ids = [s.id for s in latest if bool(s.withheld and s.position is None) == withheld]
        if sought in ids:
            window = Window(window.limit, ids.index(sought) // window.limit * window.limit)
        positions = () if withheld else session.scalars(select(ScoreRow.position).filter_by(**own))
        alone = sorted(set(positions) - {each.position for each in latest})
        end = window.offset + window.limit
        rows = rows_by_key(session, FindingRow, ((id_,) for id_ in ids[window.offset : end]))
        views = _views(session, [rows[id_,] for id_ in ids if (id_,) in rows])
        rest = alone[max(0, window.offset - len(ids)) : max(0, end - len(ids))]
        scores = rows_by_key(session, ScoreRow, ((*own.values(), each) for each in rest))
        views += [_from_score(scores[key]) for key in sorted(scores)]
    return page(views, len(ids) + len(alone), window)


def _views(session: Session, rows: Sequence[FindingRow]) -> list[FindingView]:
    keys = [(row.project_id, row.subject, row.position) for row in rows]
    scores = rows_by_key(session, ScoreRow, (key for key in keys if key[-1] is not None))
    return [
        FindingView(
            **json.loads(row.detail),
            id=row.id,
            repository_id=row.project_id,
            review_id=row.review_id,
            pull=row.subject,
            created_at=moment(row.created_at),
            outcome=Outcome(row.outcome) if row.outcome else None,
            comment=outcome_view(scores[key]) if key in scores else None,
        )
        for row, key in zip(rows, keys, strict=True)
    ]


def _from_score(row: ScoreRow) -> FindingView:
    """For a comment that was read back from GitHub, or whose review has expired."""
    comment = outcome_view(row)
    facts = {"id": None, "review_id": None, "pull": row.subject, "comment": comment}
    return FindingView.model_validate(comment.model_dump() | _UNKNOWN | facts)
