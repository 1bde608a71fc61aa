"""Each installed repository's project, which is what can be listed, granted and analysed."""

from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from nitless.outcomes.ledger import shadow_of
from nitless.store.cache import scope_key
from nitless.store.database import insert_new
from nitless.store.score_tables import Project, ProjectKind


def scope_of(installation: int, repository: int) -> str:
    return f"installation {installation} repository {repository}"


def enrol(session: Session, installation: int, names: Mapping[int, str]) -> None:
    """Gives each repository a project of that name. `names` is by GitHub's id."""
    known = select(Project).filter_by(installation_id=installation)
    if len(names) == 1:
        known = known.where(Project.repository_id.in_(names))
    new = dict(names)
    for project in session.scalars(known):
        if project.repository_id and (name := names.get(project.repository_id)):
            project.name = name if project.kind == ProjectKind.APP else shadow_of(name)
            new.pop(project.repository_id, None)
    rows = [
        {
            "scope": scope_key(scope_of(installation, repository)),
            "name": name,
            "kind": ProjectKind.APP,
            "installation_id": installation,
            "repository_id": repository,
        }
        for repository, name in new.items()
    ]
    if rows:
        insert_new(session, Project, *rows)
