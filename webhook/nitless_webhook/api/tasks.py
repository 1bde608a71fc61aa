"""The training environment's tasks, without episodes: a task and a seed stand for the state."""

import threading
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field

from nitless.errors import ToolError
from nitless.finding import Category
from nitless_webhook.access.caller import SignedIn
from nitless_webhook.access.throttle import Limit
from nitless_webhook.api.shapes import Text
from nitless_webhook.site import Site

# The environment is imported only when it is used, so its shapes are restated here. A test holds
# the two together.
TaskName = Literal["lint-fix", "bug-detect", "security-audit"]
_Seed = Annotated[int, Field(ge=0, le=2**63 - 1, description="The same seed gives the same code.")]
_LineNumber = Annotated[int, Field(ge=1, le=1_000_000)]
_SUBMISSIONS = Limit("submissions", 60, 1)
# Webhooks share this process, and its threads.
_GRADED_AT_ONCE = 2
_SECONDS_IN_LINE = 5


class ReviewTask(BaseModel):
    task_id: TaskName
    seed: int
    difficulty: str
    task_description: str
    language: str
    code: str


class ReportedIssue(BaseModel):
    model_config = ConfigDict(extra="forbid")

    line: _LineNumber
    issue_type: Category
    severity: Literal["info", "warning", "error", "critical", "low", "medium", "high"] = "warning"
    description: Annotated[Text, Field(max_length=2000)]
    suggestion: Annotated[Text, Field(max_length=10_000)] | None = None
    end_line: _LineNumber | None = None


class Submission(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task_id: TaskName
    seed: _Seed = 0
    issues: list[ReportedIssue] = Field(max_length=1000)


class SubmissionReward(BaseModel):
    score: float = Field(description="From 0 to 1.")
    breakdown: dict[str, bool | int | float | str] = Field(
        description="Its parts. `fixes_checked` is `run`, `static` or `none`."
    )
    feedback: str


def routes(site: Site) -> APIRouter:
    router, graders = APIRouter(tags=["Training"]), threading.BoundedSemaphore(_GRADED_AT_ONCE)

    @router.get("/tasks")
    def list_tasks(seed: Annotated[_Seed, Query()] = 0) -> list[ReviewTask]:
        """Each task's code for a seed."""
        from nitless.env.catalog import CATALOG
        from nitless.env.episode import Episode

        return [
            ReviewTask.model_validate(
                dict(Episode(entry.generate(seed)).observation)
                | {"task_id": name, "seed": seed, "difficulty": entry.difficulty}
            )
            for name, entry in CATALOG.items()
        ]

    @router.post("/submit")
    def submit(submission: Submission, caller: SignedIn) -> SubmissionReward:
        """Grade an answer. Its fixes are run only if the operator has set NITLESS_PROOF_ENV."""
        with site.database.transaction() as session:
            _SUBMISSIONS.spend(session, caller.id)
        if not graders.acquire(timeout=_SECONDS_IN_LINE):
            busy = "Other submissions are being graded; try again."
            raise HTTPException(429, busy, {"Retry-After": str(_SECONDS_IN_LINE)})
        try:
            return _graded(submission, may_run=site.settings.proof_env is not None)
        except ToolError as error:
            raise HTTPException(503, str(error)) from error
        finally:
            graders.release()

    return router


def _graded(submission: Submission, may_run: bool) -> SubmissionReward:
    from nitless.env.catalog import generate
    from nitless.env.episode import Episode
    from nitless.env.probing.checking import unrun
    from nitless.env.task import Issue

    if any((issue.end_line or issue.line) < issue.line for issue in submission.issues):
        raise HTTPException(422, "An issue's `end_line` is before its `line`.")
    task = generate(submission.task_id, submission.seed)
    episode = Episode(task if may_run else unrun(task), max_steps=1)
    step = episode.step([Issue(**dict(issue)) for issue in submission.issues])
    return SubmissionReward(**step.reward.model_dump(mode="json"))
