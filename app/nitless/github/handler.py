"""Reviewing a pull request, whoever asks: the command, the Action or an event."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from nitless.change.model import Revisions
from nitless.config import Settings
from nitless.errors import ExitCode, InputError, NitlessError, ToolError
from nitless.github.client import Client
from nitless.github.host import PullRef
from nitless.github.mirror import Mirror
from nitless.github.models import Pull
from nitless.github.publishing import HeadMovedError, Publication, publish
from nitless.github.pull_api import PullApi
from nitless.graders.examiner import Progress
from nitless.review.pipeline import review
from nitless.review.report import Report
from nitless.review.settings import load_settings

_PULL_EVENTS = ("pull_request", "pull_request_target")
_MOST_HEADS = 3

Override = Callable[[Settings], Settings]


@dataclass(frozen=True)
class PullReview:
    report: Report
    # None if nothing was posted: it was not asked for, or `problem` prevented it.
    publication: Publication | None = None
    problem: NitlessError | None = None

    @property
    def exit_code(self) -> ExitCode:
        if self.problem and self.report.exit_code != ExitCode.FINDINGS:
            return self.problem.exit_code
        return self.report.exit_code


@dataclass(frozen=True)
class NotReviewed:
    reason: str


class _Repository(BaseModel):
    full_name: str = Field(pattern=r"^[\w-]+/[\w.-]+$")


class _PullRequest(BaseModel):
    number: int = Field(ge=1)


class _PullEvent(BaseModel):
    action: str = ""
    repository: _Repository
    pull_request: _PullRequest


def handle_event(
    name: str, payload: Mapping[str, object], client: Client, override: Override, progress: Progress
) -> PullReview | NotReviewed:
    """Only the pull request's number is taken from the event; it may be late or out of order."""
    if name not in _PULL_EVENTS:
        return NotReviewed(f"Nitless reviews pull requests, and this is a `{name}` event.")
    try:
        event = _PullEvent.model_validate(payload)
    except ValidationError as error:
        raise InputError(
            f"The {name} event names no pull request; pass GitHub's own event."
        ) from error
    owner, repo = event.repository.full_name.split("/")
    api = PullApi(client, PullRef(owner, repo, event.pull_request.number))
    pull = api.pull()
    if pull.state != "open":
        return NotReviewed("The pull request is closed.")
    return review_pull(api, pull, True, override, progress)


def review_pull(
    api: PullApi, pull: Pull, post: bool, override: Override, progress: Progress
) -> PullReview:
    """What was found is returned even if it could not be posted."""
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        mirror = Mirror(Path(scratch), pull.base.repo, api.host)
        for _ in range(_MOST_HEADS):
            report = _review_head(api, mirror, pull, override, progress)
            if not post:
                return PullReview(report)
            try:
                progress("Posting the review")
                return PullReview(report, publish(api, mirror, report))
            except HeadMovedError:
                pull = api.pull()
            except NitlessError as error:
                return PullReview(report, problem=error)
    moving = ToolError(
        "New commits kept arriving, so nothing was posted; run again when they stop."
    )
    return PullReview(report, problem=moving)


def _review_head(
    api: PullApi, mirror: Mirror, pull: Pull, override: Override, progress: Progress
) -> Report:
    progress(f"Fetching {api.ref}")
    merge_base = api.merge_base(pull)
    default_tip = mirror.fetch_with_default_tip(merge_base, pull.head.sha)
    loaded = load_settings(mirror.repository, default_tip, pull.base.repo.default_branch)
    loaded = replace(loaded, settings=override(loaded.settings))
    return review(Revisions(mirror.repository, merge_base, pull.head.sha), loaded, progress)
