"""Repositories, and the settings in force in each."""

from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from nitless.config import Settings
from nitless.store.score_tables import Project, ProjectKind, Subject
from nitless_webhook.access.caller import Caller
from nitless_webhook.api.shapes import Page, Window
from nitless_webhook.records.listing import link_to, moment, page, page_of_rows
from nitless_webhook.records.scope import Scope, visible
from nitless_webhook.records.views import RepositoryDetail, RepositoryView, SettingView
from nitless_webhook.site import Site

_ORDER = (
    case({kind.value: rank for rank, kind in enumerate(ProjectKind)}, value=Project.kind),
    func.lower(Project.name),
    Project.id,
)


def repositories(
    site: Site, caller: Caller, window: Window, kind: ProjectKind | None = None, name: str = ""
) -> Page[RepositoryView]:
    with site.database.reading() as session:
        where = [Scope.of(session, caller, kind=kind).is_included]
        where += [Project.name.icontains(name.strip(), autoescape=True)] if name else []
        projects, total = page_of_rows(session, Project, where, _ORDER, window)
        return page(_views(site, session, projects), total, window)


def repository(site: Site, caller: Caller, repository_id: int) -> RepositoryDetail:
    with site.database.reading() as session:
        project = visible(session, caller, repository_id)
        [view] = _views(site, session, [project])
        # In shadow mode, it is the twin that holds the settings of the latest review.
        if view.twin_id and project.kind == ProjectKind.APP:
            twin = session.get_one(Project, view.twin_id)
            [shadow] = _views(site, session, [twin])
            if shadow.reviewed_at and shadow.reviewed_at > (view.reviewed_at or moment(0)):
                project = twin
    locked = () if project.kind == ProjectKind.REPLAY else site.settings.own.locked
    settings = list(_settings(Settings.model_validate_json(project.settings), locked))
    return RepositoryDetail(
        **dict(view), settings=settings, settings_origin=project.settings_origin
    )


def _settings(settings: Settings, locked: Collection[str]) -> Iterator[SettingView]:
    given = settings.model_dump(mode="json", exclude_unset=True)
    # Applying the operator's locks sets `paths`, whether or not a file has any.
    if not settings.paths:
        given.pop("paths", None)
    for name, value in (settings.model_dump(mode="json") | given).items():
        yield SettingView(
            name=name,
            value=value,
            description=Settings.model_fields[name].description or "",
            source=("locked" if name in locked else "set") if name in given else "default",
        )


def _views(site: Site, session: Session, projects: Sequence[Project]) -> Iterator[RepositoryView]:
    latest = select(func.max(Subject.reviewed_at)).filter_by(project_id=Project.id)
    related = select(Project, latest.scalar_subquery()).where(
        Project.id.in_([each.id for each in projects])
        | Project.repository_id.in_([each.repository_id for each in projects])
    )
    times, twins = {}, {}
    for each, seconds in session.execute(related):
        times[each.id] = seconds
        twins[each.installation_id, each.repository_id, each.kind] = each.id
    for project in projects:
        other = ProjectKind.SHADOW if project.kind == ProjectKind.APP else ProjectKind.APP
        twin = twins.get((project.installation_id, project.repository_id, other))
        yield RepositoryView(
            id=project.id,
            name=project.name,
            kind=ProjectKind(project.kind),
            url=link_to(site, project),
            twin_id=twin if project.repository_id else None,
            reviewed_at=None if (at := times.get(project.id)) is None else moment(at),
        )
