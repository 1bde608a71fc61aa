"""Reviewing one pull request, whoever asks: the command, the Action or a comment."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial

from nitless.agents.analyzer import Brief
from nitless.agents.memory import Memory
from nitless.change.model import Revisions
from nitless.errors import ExitCode, NitlessError, ToolError
from nitless.github.consent import why_not_run
from nitless.github.fetching import WHILE_BROKEN, blaming_the_repository, fetch
from nitless.github.history import Summary
from nitless.github.metering import Allowance, metered
from nitless.github.models import Pull
from nitless.github.operator import Operator
from nitless.github.publishing import HeadMovedError, Publication, Publisher
from nitless.github.pull_api import PullApi
from nitless.github.rescoring import PullScores
from nitless.github.shadow import shadow_scores
from nitless.github.skipping import is_dependency_update, why_skipped
from nitless.github.verdict import Verdict
from nitless.outcomes.score import Score
from nitless.review import pipeline
from nitless.review.remembering import cache_memory, cached_memory
from nitless.review.report import Report
from nitless.review.settings import LoadedSettings

_MOST_HEADS = 3


class Cause(Enum):
    EVENT = auto()
    # It renews the check, and so is never skipped.
    DISMISSAL = auto()
    # It is never skipped, and gets the model whoever the author is.
    REQUEST = auto()


@dataclass(frozen=True)
class PullReview:
    verdict: Verdict
    pull: Pull
    # None if nothing was posted: it was not asked for, or `problem` prevented it.
    publication: Publication | None = None
    problem: NitlessError | None = None
    # In shadow mode, the scores of what would have been said.
    shadowed: Sequence[Score] | None = None

    @property
    def report(self) -> Report:
        return self.verdict.report

    @property
    def exit_code(self) -> ExitCode:
        if self.verdict.blocking:
            return ExitCode.FINDINGS
        return (self.problem or self.report).exit_code


@dataclass(frozen=True)
class NotReviewed:
    reason: str
    # Whether the same event, handled without `defers_review`, would be reviewed.
    is_deferred: bool = False
    scored: PullScores = field(default_factory=PullScores)
    # Whether the last review failed its check.
    is_blocked: bool = False

    @classmethod
    def skipped(cls, reason: str, summary: Summary | None) -> "NotReviewed":
        """A skip must not turn a red check green."""
        if not summary or not summary.marker.failed:
            return cls(reason)
        failure = f"The review of `{summary.marker.head[:7]}` failed, and stands until one passes."
        return cls(f"{reason} {failure}", is_blocked=True)


def review_pull(
    api: PullApi,
    pull: Pull,
    operator: Operator,
    post: bool,
    summary: Summary | None = None,
    cause: Cause = Cause.REQUEST,
    approved: str | None = None,
) -> PullReview | NotReviewed:
    """What was found is returned even if it could not be posted.

    `approved` is the head whose review a collaborator asked for, and whose code may so be run.
    """
    memory = summary.marker.memory if summary else Memory()
    with operator.open_mirror(api, pull) as mirror:
        for _ in range(_MOST_HEADS):
            operator.on_head(pull)
            revisions, loaded = fetch(api, mirror, pull, operator)
            if post and WHILE_BROKEN in loaded.layers:
                return NotReviewed("It does nothing but mend the settings, which a review needs.")
            if cause == Cause.EVENT and (reason := why_skipped(pull, loaded.settings)):
                remedy = "A maintainer can comment `/nitless review`."
                last = None if loaded.settings.mode == "shadow" else summary
                return NotReviewed.skipped(f"{reason} {remedy}", last)
            refusal = why_not_run(api, pull, operator, approved)
            allowed = replace(operator, proof_env=None) if refusal else operator
            report = _report(api, pull, allowed, revisions, loaded, memory, cause).unproved(refusal)
            if not post:
                return PullReview(Verdict(report), pull)
            if loaded.settings.mode == "shadow":
                scores = shadow_scores(mirror, pull, report, operator.shadowed(pull))
                return PullReview(Verdict(report), pull, shadowed=scores)
            publisher = Publisher(api, mirror, report, operator)
            try:
                operator.progress("Posting the review")
                publication = publisher.publish()
                return PullReview(publisher.verdict, pull, publication)
            except HeadMovedError:
                pull, memory = api.pull(), report.memory
            except NitlessError as error:
                return PullReview(publisher.verdict, pull, problem=error)
    moving = "New commits kept arriving, so nothing was posted; run again when they stop."
    return PullReview(publisher.verdict, pull, problem=ToolError(moving))


def _report(
    api: PullApi,
    pull: Pull,
    operator: Operator,
    revisions: Revisions,
    loaded: LoadedSettings,
    memory: Memory,
    cause: Cause,
) -> Report:
    subject, limit = f"#{api.ref.number}", None
    if operator.endpoint and cause != Cause.REQUEST and is_dependency_update(pull, loaded.settings):
        operator, limit = replace(operator, endpoint=None), "it reads no dependency bot's changes"
    with metered(api, pull, operator, loaded.settings, pull.author, memory.tokens) as allowance:
        model, limit = allowance.model, limit or allowance.limit
        memory = cached_memory(model, subject) if memory == Memory() else memory
        brief, learned = Brief(pull.title, pull.body or ""), partial(operator.learned, api, pull)
        imported = operator.imported.get(revisions.head, ())
        consulting = pipeline.Consulting(
            model, brief, memory, learned, operator.proof_env, imported
        )
        with blaming_the_repository():
            operator.provide_tools(revisions, loaded.settings)
            report = pipeline.review(revisions, loaded, operator.progress, consulting)
    cache_memory(model, subject, report)
    return Allowance(model, limit).noted_in(report)
