"""The overview: is Nitless helping?"""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from nitless.store.score_tables import ProjectKind
from nitless_webhook.access.caller import SignedIn
from nitless_webhook.api.shapes import Window
from nitless_webhook.dashboard.choices import Days, Period, menu
from nitless_webhook.dashboard.rendering import render
from nitless_webhook.records import figures, findings
from nitless_webhook.records.listing import projects_by_id
from nitless_webhook.records.scope import leading_kind
from nitless_webhook.records.views import RepositoryView
from nitless_webhook.site import Site

_KindOrId = Annotated[str, Query(pattern=f"^({'|'.join(ProjectKind)}|[1-9][0-9]{{0,8}})?$")]
_LATEST = Window(limit=5)
_EVERY = {
    ProjectKind.APP: "All repositories",
    ProjectKind.SHADOW: "All in shadow mode",
    ProjectKind.REPLAY: "All replays",
}


def routes(site: Site) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def overview(
        request: Request, caller: SignedIn, repository: _KindOrId = "", days: Days = None
    ) -> Response:
        asked = int(repository) if repository.isdigit() else None
        if not (listed := menu(site, caller, asked, *ProjectKind)):
            return render(request, "overview.html", figures=None)
        if asked:
            kind = next(each.kind for each in listed if each.id == asked)
        else:
            with site.database.reading() as session:
                kind = ProjectKind(repository or leading_kind(session, caller))
        shown = [each for each in listed if each.kind == kind and asked in (None, each.id)]
        only = shown[0] if len(shown) == 1 else None
        period = Period(days, kind)
        latest = findings.findings(
            site, caller, _LATEST, asked, kind, days=period.days, withheld=False
        ).items
        with site.database.reading() as session:
            projects = projects_by_id(session, (each.repository_id for each in latest))
        return render(
            request,
            "overview.html",
            figures=figures.statistics(site, caller, asked, kind, period.days),
            latest=latest,
            options=_options(listed, kind),
            chosen=only.id if only else kind,
            only=only,
            names={id_: each.name for id_, each in projects.items()},
            period=period,
        )

    return router


def _options(listed: Sequence[RepositoryView], shown: ProjectKind) -> list[tuple[object, str]]:
    """Kinds are never added together, so each has an entry of its own for all of its kind."""
    options: list[tuple[object, str]] = []
    for kind, every in _EVERY.items():
        note = " (replay)" if kind == ProjectKind.REPLAY else ""
        own = [(each.id, each.name + note) for each in listed if each.kind == kind]
        has_entry = len(own) > 1 or (kind == shown and not own)
        options += [(kind, every), *own] if has_entry else own
    return options
