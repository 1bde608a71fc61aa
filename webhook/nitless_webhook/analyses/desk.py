"""Where a user hands in jobs, and gets to see their own."""

import secrets
import time
from dataclasses import dataclass

from fastapi import HTTPException
from pydantic import BaseModel
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, undefer

from nitless.errors import InputError
from nitless.review.wording import count
from nitless.store.analysis_tables import Analysis, AnalysisKind
from nitless.store.app_tables import JobState, Repository
from nitless.store.score_tables import DAY, Project, ProjectKind
from nitless_webhook.access.caller import Caller
from nitless_webhook.access.throttle import Limit
from nitless_webhook.analyses.submission import Question, Submission
from nitless_webhook.analyses.views import (
    AnalysisSummary,
    AnalysisView,
    Answer,
    Asked,
    Findings,
    Stored,
)
from nitless_webhook.api.shapes import Page, Window
from nitless_webhook.records.listing import matching, moment, page, page_of_rows
from nitless_webhook.records.scope import may_see
from nitless_webhook.site import Site

KEPT_DAYS = 7
MOST_QUESTIONS = 20
_MOST_PENDING = 10
_HOURLY = Limit("jobs", 120, 60)
_PENDING = (JobState.QUEUED, JobState.RUNNING)
_NO_JOB = f"There is no such job; results are kept for {KEPT_DAYS} days."


@dataclass(frozen=True)
class Exchange:
    """A question, and the job that answers it."""

    finding: int
    question: str
    job: AnalysisView


@dataclass(frozen=True)
class Desk:
    site: Site
    caller: Caller

    def submit(self, submission: Submission) -> AnalysisView:
        job = Analysis(kind=submission.kind, expires_at=time.time() + KEPT_DAYS * DAY)
        try:
            job.title = (
                self._locate(job, submission) if submission.repository else _title(submission)
            )
        except InputError as error:
            raise HTTPException(422, str(error)) from error
        return self._hand_in(job, submission)

    def ask(self, job_id: str, question: Question) -> AnalysisView:
        parent, index = self._row(job_id), question.finding
        stored = Stored.model_validate_json(parent.result)
        if not isinstance(review := stored.result, Findings):
            raise HTTPException(409, "Only a review that is done has findings to ask about.")
        if not review.can_ask:
            raise HTTPException(409, "No model read this job; set NITLESS_MODEL on the worker.")
        if index >= len(review.findings):
            findings = count(len(review.findings), "finding")
            raise HTTPException(422, f"The job has {findings}, which are numbered from 0.")
        found, earlier = review.findings[index], self.exchanges(job_id)
        thread = [("Nitless", f"{found.message} {found.explanation}")]
        for each in earlier:
            if each.finding == index and isinstance(reply := each.job.result, Answer):
                thread += [("the user", each.question), ("Nitless", reply.answer)]
        thread.append(("the user", question.question))
        asked = Asked(finding=index, context=stored.contexts[index], thread=thread)
        return self._hand_in(_following(parent, AnalysisKind.QUESTION), asked)

    def debug(self, job_id: str) -> AnalysisView:
        parent = self._row(job_id)
        review = Stored.model_validate_json(parent.result).result
        if not (isinstance(review, Findings) and review.can_run):
            raise HTTPException(409, "This job's code cannot be run; its page says why.")
        submission = Submission.model_validate_json(parent.request)
        return self._hand_in(_following(parent, AnalysisKind.DEBUG), submission)

    def job(self, job_id: str) -> AnalysisView:
        return _view(self._row(job_id))

    def submission(self, job_id: str) -> Submission | None:
        """None for a question."""
        job = self._row(job_id)
        is_question = job.kind == AnalysisKind.QUESTION
        return None if is_question else Submission.model_validate_json(job.request)

    def exchanges(self, job_id: str) -> list[Exchange]:
        query = select(Analysis).where(*self._questions(job_id)).options(undefer("*"))
        query = query.order_by(Analysis.created_at)
        with self.site.database.reading() as session:
            asked = [(Asked.model_validate_json(j.request), j) for j in session.scalars(query)]
        return [Exchange(each.finding, each.thread[-1][1], _view(job)) for each, job in asked]

    def jobs(self, window: Window, *only: ColumnElement[bool]) -> Page[AnalysisSummary]:
        where, newest_first = (self._visible(), *only), (Analysis.created_at.desc(), Analysis.id)
        with self.site.database.reading() as session:
            rows, total = page_of_rows(session, Analysis, where, newest_first, window)
        return page(map(_summary, rows), total, window)

    def _visible(self) -> ColumnElement[bool]:
        is_kept = Analysis.expires_at > time.time()
        if self.caller.is_admin:
            return is_kept
        projects = select(Project.id).where(may_see(self.caller))
        is_granted = Analysis.project_id.is_(None) | Analysis.project_id.in_(projects)
        return is_kept & is_granted & (Analysis.user_id == self.caller.id)

    def _questions(self, job_id: str | None) -> list[ColumnElement[bool]]:
        return [*matching(Analysis, parent_id=job_id, kind=AnalysisKind.QUESTION), self._visible()]

    def _row(self, job_id: str) -> Analysis:
        query = select(Analysis).filter_by(id=job_id).where(self._visible()).options(undefer("*"))
        with self.site.database.reading() as session:
            job: Analysis | None = session.scalar(query) if job_id.isalnum() else None
        if not job:
            raise HTTPException(404, _NO_JOB)
        return job

    def _locate(self, job: Analysis, submission: Submission) -> str:
        """Notes the repository in the job, and gives the job's title."""
        query = select(Project).where(
            func.lower(Project.name) == (submission.repository or "").lower(),
            Project.kind == ProjectKind.APP,
            Repository.installation_id == Project.installation_id,
            Repository.id == Project.repository_id,
            ~Repository.is_removed,
            may_see(self.caller),
        )
        with self.site.database.reading() as session:
            if not (project := session.scalar(query.order_by(Project.id.desc()).limit(1))):
                raise HTTPException(
                    404,
                    f"There is no repository {submission.repository}; the App must be installed on"
                    " it, and you must have been granted it.",
                )
        job.project_id, job.repository_id = project.id, project.repository_id
        job.installation_id = project.installation_id
        return project.name + (f"#{submission.pull_request}" if submission.pull_request else "")

    def _hand_in(self, job: Analysis, request: BaseModel) -> AnalysisView:
        job.id, job.user_id = secrets.token_hex(16), self.caller.id
        job.request, job.result = request.model_dump_json(exclude_none=True), "{}"
        job.created_at = job.run_at = time.time()
        with self.site.database.transaction() as session:
            # This locks the user's allowance, so the counts below hold for requests made at once.
            _HOURLY.spend(session, self.caller.id)
            if job.kind == AnalysisKind.QUESTION and (
                _count(session, *self._questions(job.parent_id)) >= MOST_QUESTIONS
            ):
                raise HTTPException(429, f"The limit is {MOST_QUESTIONS} questions about one job.")
            own = Analysis.user_id == self.caller.id
            if _count(session, own, Analysis.state.in_(_PENDING)) >= _MOST_PENDING:
                raise HTTPException(
                    429,
                    f"The limit is {_MOST_PENDING} jobs that wait or run; let one of yours end.",
                    {"Retry-After": "10"},
                )
            session.add(job)
        self.site.wake(1)
        return _view(job)


def _title(submission: Submission) -> str:
    if submission.code:
        return submission.path()
    first, *others = submission.patches()
    return first.name + (f" and {count(len(others), 'other file')}" if others else "")


def _following(parent: Analysis, kind: AnalysisKind) -> Analysis:
    inherited = ("title", "expires_at", "project_id", "installation_id", "repository_id")
    return Analysis(kind=kind, parent_id=parent.id, **{n: getattr(parent, n) for n in inherited})


def _count(session: Session, *where: ColumnElement[bool]) -> int:
    return session.scalar(select(func.count()).select_from(Analysis).where(*where)) or 0


def _summary(job: Analysis) -> AnalysisSummary:
    return AnalysisSummary(
        id=job.id,
        kind=AnalysisKind(job.kind),
        title=job.title,
        parent_id=job.parent_id,
        status=JobState(job.state),
        progress=job.note or "Working" if job.state == JobState.RUNNING else None,
        error=job.note if job.state == JobState.FAILED else None,
        created_at=moment(job.created_at),
        ended_at=None if job.state in _PENDING else moment(job.run_at),
        expires_at=moment(job.expires_at),
    )


def _view(job: Analysis) -> AnalysisView:
    stored = Stored.model_validate_json(job.result)
    return AnalysisView(**dict(_summary(job)), result=stored.result, steps=stored.steps)
