"""`/api/operations`, for administrators."""

from typing import Annotated

from fastapi import APIRouter, Query

from nitless_webhook.access.caller import Admin
from nitless_webhook.api.filters import RepositoryId
from nitless_webhook.api.shapes import Id, Page, Paging
from nitless_webhook.records import operations
from nitless_webhook.records.views import DeliveryView, JobStatus, JobView, QueueView
from nitless_webhook.site import Site

_Number = Annotated[Id | None, Query(description="A pull request's number.")]


def routes(site: Site) -> APIRouter:
    router = APIRouter(prefix="/operations", tags=["Operations"])

    @router.get("/deliveries")
    def list_deliveries(
        caller: Admin, window: Paging, repository_id: RepositoryId = None, pull: _Number = None
    ) -> Page[DeliveryView]:
        """GitHub's webhooks, the newest first, and what became of each. For administrators."""
        return operations.deliveries(site, caller, window, repository_id, pull)

    @router.get("/queue")
    def get_queue(caller: Admin) -> QueueView:
        """How many jobs have each status, and how long they wait. For administrators."""
        return operations.queue(site, caller)

    @router.get("/jobs")
    def list_app_jobs(
        caller: Admin,
        window: Paging,
        repository_id: RepositoryId = None,
        pull: _Number = None,
        status: JobStatus | None = None,
    ) -> Page[JobView]:
        """The App's jobs, with the reasons for skips and failures. For administrators."""
        return operations.jobs(site, caller, window, repository_id, pull, status)

    @router.post("/jobs/{job_id}/retry")
    def retry_app_job(caller: Admin, job_id: Id) -> JobView:
        """Queue a failed job again. For administrators."""
        return operations.retry(site, caller, job_id)

    return router
