"""One pull request, or one change of a replay."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from nitless.store.score_tables import ProjectKind
from nitless_webhook.access.caller import SignedIn
from nitless_webhook.api.shapes import Id, Line, Window
from nitless_webhook.dashboard.choices import Offset
from nitless_webhook.dashboard.rendering import render
from nitless_webhook.records import findings, operations, pulls, repositories
from nitless_webhook.records.reviews import reviews as reviews_of
from nitless_webhook.site import Site

# Highlighting is most of this page's cost.
_FINDINGS = 10
_ROWS = 20


def routes(site: Site) -> APIRouter:
    router = APIRouter()

    @router.get("/repositories/{repository_id}/pulls/{pull}")
    def show(
        request: Request,
        caller: SignedIn,
        repository_id: Id,
        pull: Line,
        offset: Offset | None = None,
        finding: int | None = None,
        withheld: Offset = 0,
        reviews: Offset = 0,
    ) -> Response:
        repository = repositories.repository(site, caller, repository_id)
        subject = site, caller, repository_id, pull
        shadow_id = repository.twin_id if repository.kind == ProjectKind.APP else None
        is_shadowed = shadow_id and reviews_of(site, caller, Window(1), shadow_id, pull).total
        own = reviews_of(site, caller, Window(_ROWS, reviews), repository_id, pull)
        if is_shadowed and not own.total:
            return RedirectResponse(f"/repositories/{shadow_id}/pulls/{pull}", 303)
        window, sought = Window(_FINDINGS, offset or 0), finding if offset is None else None
        return render(
            request,
            "pull.html",
            repository=repository,
            pull=pulls.pull(*subject),
            shown=findings.of_pull(*subject, window, withheld=False, sought=sought),
            withheld=findings.of_pull(*subject, Window(_ROWS, withheld), withheld=True),
            reviews=own,
            is_shadowed=is_shadowed,
            jobs=operations.of_pull(*subject),
        )

    return router
