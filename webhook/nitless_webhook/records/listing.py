"""What the queries have in common: pages of rows, and their projects' names and links."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, and_, func, inspect, or_, select
from sqlalchemy.orm import Session
from sqlalchemy.orm.interfaces import ORMOption

from nitless.outcomes.ledger import shadow_of
from nitless.store.score_tables import Project, ProjectKind
from nitless.store.tables import Base
from nitless_webhook.api.shapes import Page, Window
from nitless_webhook.site import Site

_Row = TypeVar("_Row", bound=Base)
_Item = TypeVar("_Item")


def page_of_rows(
    session: Session,
    table: type[_Row],
    where: Sequence[ColumnElement[bool]],
    order: Sequence[Any],
    window: Window,
    *options: ORMOption,
) -> tuple[list[_Row], int]:
    """And the total. Keys come first, so that what is passed over is read from an index alone."""
    total = session.scalar(select(func.count()).select_from(table).where(*where)) or 0
    if total <= window.offset:
        return [], total
    query = select(*inspect(table).primary_key).where(*where).order_by(*order)
    keys = [tuple(key) for key in session.execute(query.limit(window.limit).offset(window.offset))]
    rows = rows_by_key(session, table, keys, *options)
    return [rows[key] for key in keys if key in rows], total


def rows_by_key(
    session: Session, table: type[_Row], keys: Iterable[tuple[Any, ...]], *options: ORMOption
) -> dict[Any, _Row]:
    if not (wanted := set(keys)):
        return {}
    columns = inspect(table).primary_key
    # SQLite uses no index for a list of tuples.
    is_wanted = (
        columns[0].in_([key[0] for key in wanted])
        if len(columns) == 1
        else or_(*(and_(*(c == v for c, v in zip(columns, key, strict=True))) for key in wanted))
    )
    rows = session.scalars(select(table).where(is_wanted).options(*options))
    return {inspect(row).identity: row for row in rows}


def matching(table: type[Base], **values: object) -> list[ColumnElement[bool]]:
    """A condition for each column that is given a value."""
    return [getattr(table, name) == value for name, value in values.items() if value is not None]


def page(items: Iterable[_Item], total: int, window: Window) -> Page[_Item]:
    return Page(items=list(items), total=total, limit=window.limit, offset=window.offset)


def page_of_list(every: Sequence[_Item], window: Window) -> Page[_Item]:
    return page(every[window.offset :][: window.limit], len(every), window)


def projects_by_id(session: Session, ids: Iterable[int]) -> dict[int, Project]:
    return {row.id: row for row in session.scalars(select(Project).where(Project.id.in_(set(ids))))}


def link_to(site: Site, project: Project, subject: str | None = None) -> str:
    """Made from today's name, so that it follows a rename."""
    if project.kind == ProjectKind.REPLAY:
        return f"{project.url}/commit/{subject}" if project.url and subject else project.url or ""
    url = f"{site.settings.host.server_url}/{project.name.removesuffix(shadow_of(''))}"
    return f"{url}/pull/{subject}" if subject else url


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
