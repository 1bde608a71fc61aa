"""The queue and the deliveries: why a pull request got no review."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BeforeValidator

from nitless.store.score_tables import ProjectKind
from nitless_webhook.access.caller import Admin
from nitless_webhook.api.shapes import Id, Window
from nitless_webhook.dashboard.choices import Offset, OptionalId, menu, typed
from nitless_webhook.dashboard.rendering import render
from nitless_webhook.records import operations
from nitless_webhook.records.views import JobStatus
from nitless_webhook.site import Site

_ROWS = 20


def routes(site: Site) -> APIRouter:
    router = APIRouter(prefix="/operations")

    @router.get("")
    def show(
        request: Request,
        caller: Admin,
        repository: OptionalId = None,
        pull: OptionalId = None,
        status: Annotated[JobStatus | None, BeforeValidator(typed)] = None,
        jobs: Offset = 0,
        deliveries: Offset = 0,
        retried: OptionalId = None,
    ) -> Response:
        about, listed = (repository, pull), menu(site, caller, repository, ProjectKind.APP)
        return render(
            request,
            "operations.html",
            queue=operations.queue(site, caller),
            jobs=operations.jobs(site, caller, Window(_ROWS, jobs), *about, status),
            deliveries=operations.deliveries(site, caller, Window(_ROWS, deliveries), *about),
            repositories=[("", "Any"), *((each.id, each.name) for each in listed)],
            statuses=[("", "Any"), *((each, each.capitalize()) for each in JobStatus)],
            retention_days=site.settings.variables.retention_days,
            repository=repository,
            pull=pull,
            status=status,
            retried=retried,
        )

    @router.post("/jobs/{job_id}/retry")
    def retry(caller: Admin, job_id: Id) -> Response:
        job = operations.retry(site, caller, job_id)
        about = f"repository={job.repository_id or ''}&pull={job.pull or ''}"
        return RedirectResponse(f"/operations?{about}&retried={job.id}", 303)

    return router
