"""The playground: review what is pasted or uploaded, ask about it, and repair it."""

import re
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from nitless.store.analysis_tables import Analysis, AnalysisKind
from nitless_webhook.access.caller import SignedIn
from nitless_webhook.analyses.desk import KEPT_DAYS, MOST_QUESTIONS, Desk
from nitless_webhook.analyses.submission import LONGEST_QUESTION, MOST_BYTES, Question
from nitless_webhook.analyses.views import Findings, Repair
from nitless_webhook.api.shapes import Window
from nitless_webhook.dashboard.choices import Offset
from nitless_webhook.dashboard.playground_form import Draft, Filled
from nitless_webhook.dashboard.rendering import render
from nitless_webhook.records.listing import page_of_list
from nitless_webhook.site import Site

_RECENT = Window(10)
# Highlighting is most of a run's page's cost, and the page is polled while a question waits.
_FINDINGS = 25


def routes(site: Site) -> APIRouter:
    router = APIRouter(prefix="/playground")

    @router.get("")
    def form(request: Request, caller: SignedIn, again: str = "") -> Response:
        desk = Desk(site, caller)
        earlier = desk.submission(again) if again else None
        return _form(request, desk, Draft.of(earlier) if earlier else Draft())

    @router.post("")
    def submit(
        request: Request, caller: SignedIn, filled: Annotated[Filled, Depends()]
    ) -> Response:
        desk, draft = Desk(site, caller), filled.typed
        try:
            draft = filled.draft()
            return _to(desk.submit(filled.submission(draft)).id)
        except HTTPException as refusal:
            return _form(request, desk, draft, refusal)

    @router.get("/{job_id}")
    def run(
        request: Request, caller: SignedIn, job_id: str, offset: Offset = 0, withheld: Offset = 0
    ) -> Response:
        return _run(request, Desk(site, caller), job_id, offset, withheld)

    @router.post("/{job_id}/questions")
    def ask(
        request: Request,
        caller: SignedIn,
        job_id: str,
        finding: Annotated[Offset, Form()],
        question: Annotated[str, Form()] = "",
    ) -> Response:
        desk, offset = Desk(site, caller), finding - finding % _FINDINGS
        try:
            desk.ask(job_id, _question(finding, question))
        except HTTPException as refusal:
            return _run(request, desk, job_id, offset, 0, refusal, (finding, question))
        return _to(f"{job_id}?offset={offset}#questions-{finding}")

    @router.post("/{job_id}/repair")
    def repair(caller: SignedIn, job_id: str) -> Response:
        return _to(Desk(site, caller).debug(job_id).id)

    @router.get("/{job_id}/download")
    def download(caller: SignedIn, job_id: str) -> Response:
        job = Desk(site, caller).job(job_id)
        if not isinstance(job.result, Repair) or job.result.fixed_code is None:
            raise HTTPException(404, "This job has no fixed file.")
        name = re.sub(r"[^\w.-]", "_", PurePosixPath(job.title).name, flags=re.ASCII)
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(job.result.fixed_code, 200, headers, "application/octet-stream")

    return router


def _to(place: str) -> Response:
    return RedirectResponse(f"/playground/{place}", 303)


def _question(finding: int, text: str) -> Question:
    try:
        return Question(finding=finding, question=text.replace("\r\n", "\n"))
    except ValidationError as error:
        raise HTTPException(422, f"Ask in 1 to {LONGEST_QUESTION:,} characters.") from error


def _form(
    request: Request, desk: Desk, draft: Draft, refusal: HTTPException | None = None
) -> Response:
    is_own_run = (Analysis.user_id == desk.caller.id) & (Analysis.kind != AnalysisKind.QUESTION)
    return render(
        request,
        "playground.html",
        refusal.status_code if refusal else 200,
        draft=draft,
        refusal=refusal and refusal.detail,
        recent=desk.jobs(_RECENT, is_own_run).items,
        most_bytes=MOST_BYTES,
        kept_days=KEPT_DAYS,
    )


def _run(
    request: Request,
    desk: Desk,
    job_id: str,
    offset: int,
    withheld: int,
    refusal: HTTPException | None = None,
    unsent: tuple[int, str] = (-1, ""),
) -> Response:
    job = desk.job(job_id)
    if job.kind == AnalysisKind.QUESTION:
        return _to(job.parent_id or "")
    exchanges, review = desk.exchanges(job_id), job.result
    lists = (review.findings, review.withheld) if isinstance(review, Findings) else ([], [])
    return render(
        request,
        "playground_repair.html" if job.kind == AnalysisKind.DEBUG else "playground_review.html",
        refusal.status_code if refusal else 200,
        job=job,
        address=f"/playground/{job.id}?offset={offset}",
        shown=page_of_list(lists[0], Window(_FINDINGS, offset)),
        withheld=page_of_list(lists[1], Window(_FINDINGS, withheld)),
        exchanges=exchanges,
        pending=[each for each in (job, *(e.job for e in exchanges)) if not each.has_ended],
        may_ask_more=len(exchanges) < MOST_QUESTIONS,
        longest_question=LONGEST_QUESTION,
        refusal=refusal and refusal.detail,
        unsent=unsent,
    )
