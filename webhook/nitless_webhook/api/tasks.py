"""The training environment's tasks, without episodes: a task and a seed stand for the state."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field

from nitless.errors import ToolError
from nitless.review.issue import MAX_ISSUES, SentIssue
from nitless_webhook.access.caller import SignedIn
from nitless_webhook.access.throttle import Limit
from nitless_webhook.site import Site, private_files

# The environment is imported only when it is used, so its tasks are named again here. A test holds
# the two together.
TaskName = Literal["lint-fix", "bug-detect", "security-audit"]
_Seed = Annotated[int, Field(ge=0, le=2**63 - 1, description="The same seed gives the same code.")]
_SUBMISSIONS = Limit("submissions", 60, 1)
# Webhooks share this process, and its threads.
_AT_ONCE = 2
_SECONDS_IN_LINE = 5


class ReviewTask(BaseModel):
    task_id: TaskName
    seed: int
    difficulty: str
    task_description: str
    language: str
    code: str


class Submission(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task_id: TaskName
    seed: _Seed = 0
    issues: list[SentIssue] = Field(max_length=MAX_ISSUES, fail_fast=True)


class SubmissionReward(BaseModel):
    score: float = Field(description="From 0 to 1.")
    breakdown: dict[str, bool | int | float | str] = Field(
        description="Its parts. `fixes_checked` is `run`, `static` or `none`."
    )
    feedback: str


def routes(site: Site) -> APIRouter:
    router, turns = APIRouter(tags=["Training"]), threading.BoundedSemaphore(_AT_ONCE)

    @router.get("/tasks")
    def list_tasks(seed: Annotated[_Seed, Query()] = 0) -> list[ReviewTask]:
        """Each task's code for a seed."""
        with _in_turn(turns):
            return _generated(seed)

    @router.post("/submit")
    def submit(submission: Submission, caller: SignedIn) -> SubmissionReward:
        """Grade an answer. Its fixes are run only if the operator has set NITLESS_PROOF_ENV."""
        with site.database.transaction() as session:
            _SUBMISSIONS.spend(session, caller.id)
        with _in_turn(turns):
            return _graded(submission, site)

    return router


@contextmanager
def _in_turn(turns: threading.BoundedSemaphore) -> Iterator[None]:
    if not turns.acquire(timeout=_SECONDS_IN_LINE):
        busy = "Other tasks are being made or graded; try again."
        raise HTTPException(429, busy, {"Retry-After": str(_SECONDS_IN_LINE)})
    try:
        yield
    except ToolError as error:
        raise HTTPException(503, str(error)) from error
    finally:
        turns.release()


def _generated(seed: int) -> list[ReviewTask]:
    from nitless.env.catalog import CATALOG
    from nitless.env.episode import Episode

    return [
        ReviewTask.model_validate(
            dict(Episode(entry.generate(seed)).observation)
            | {"task_id": name, "seed": seed, "difficulty": entry.difficulty}
        )
        for name, entry in CATALOG.items()
    ]


def _graded(submission: Submission, site: Site) -> SubmissionReward:
    from nitless.env.catalog import generate
    from nitless.env.episode import Episode
    from nitless.env.probing.checking import restricted

    task = generate(submission.task_id, submission.seed)
    may_run = site.settings.proof_env is not None
    task = restricted(task, may_run, private_files(site.settings, site.database))
    step = Episode(task, max_steps=1).step(submission.issues)
    return SubmissionReward(**step.reward.model_dump(mode="json"))
