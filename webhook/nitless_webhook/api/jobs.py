"""Asking for a review, and following it."""

from fastapi import APIRouter, Response

from nitless_webhook.access.caller import SignedIn
from nitless_webhook.analyses.desk import Desk
from nitless_webhook.analyses.submission import Question, Submission
from nitless_webhook.analyses.views import AnalysisSummary, AnalysisView
from nitless_webhook.api.shapes import Line, Page, Paging
from nitless_webhook.site import Site


def routes(site: Site) -> APIRouter:
    router = APIRouter(tags=["Jobs"])

    @router.post("/analyze", status_code=202)
    def analyze(caller: SignedIn, submission: Submission, response: Response) -> AnalysisView:
        """Queue a review of code, a diff, a repository or a pull request. Nothing is posted."""
        return _located(Desk(site, caller).submit(submission), response)

    @router.get("/jobs")
    def list_jobs(caller: SignedIn, window: Paging) -> Page[AnalysisSummary]:
        """Your jobs, the newest first, without their results. An administrator gets everyone's."""
        return Desk(site, caller).jobs(window)

    @router.get("/jobs/{job_id}")
    def get_job(caller: SignedIn, job_id: Line) -> AnalysisView:
        """A job's progress and, once it has ended, its result or why it failed."""
        return Desk(site, caller).job(job_id)

    @router.post("/jobs/{job_id}/questions", status_code=202)
    def ask(caller: SignedIn, job_id: Line, question: Question, response: Response) -> AnalysisView:
        """Ask the model about a finding. The answer is the result of a new job."""
        return _located(Desk(site, caller).ask(job_id, question), response)

    return router


def _located(job: AnalysisView, response: Response) -> AnalysisView:
    response.headers["Location"] = f"/api/jobs/{job.id}"
    return job
