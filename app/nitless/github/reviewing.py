"""Reviewing one pull request, whoever asks: the command, the Action or a comment."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nitless.agents.analyzer import Brief
from nitless.agents.client import Model
from nitless.agents.endpoint import Endpoint
from nitless.agents.memory import Memory
from nitless.change.model import Revisions
from nitless.config import Override, Settings
from nitless.errors import ExitCode, InputError, NitlessError, ToolError, UnreviewableError
from nitless.finding import Skipped
from nitless.github.history import Summary, read_summary, read_threads
from nitless.github.mirror import Mirror
from nitless.github.models import Pull
from nitless.github.publishing import HeadMovedError, Publication, Publisher
from nitless.github.pull_api import PullApi
from nitless.github.records import recent_scores
from nitless.github.scoring import record_scores, score_threads
from nitless.github.verdict import Verdict
from nitless.graders.examiner import Progress
from nitless.outcomes.learning import Learned
from nitless.outcomes.score import Score
from nitless.review.pipeline import Consulting, review
from nitless.review.remembering import cache_memory, cached_memory
from nitless.review.report import Report
from nitless.review.settings import LoadedSettings, load_settings

if TYPE_CHECKING:
    from nitless.outcomes.ledger import Ledger
    from nitless.store.cache import Cache

_MOST_HEADS = 3


@contextmanager
def _scratch_mirror(api: PullApi, pull: Pull) -> Iterator[Mirror]:
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        yield Mirror(Path(scratch), pull.base.repo, api.host)


@dataclass(frozen=True)
class Operator:
    """What whoever runs Nitless decides, as opposed to the repository."""

    override: Override = lambda same: same
    endpoint: Endpoint | None = None
    progress: Progress = lambda _: None
    # Obey a command, but leave any review that it calls for to a run that waits its turn.
    defers_review: bool = False
    open_mirror: Callable[[PullApi, Pull], AbstractContextManager[Mirror]] = _scratch_mirror
    # The repository's own. With none, it is in NITLESS_HOME.
    cache: "Cache | None" = None
    # Told of each head that is about to be reviewed or skipped.
    on_head: Callable[[Pull], None] = lambda _: None
    # Where scores are kept. With none, GitHub's comments are the only record.
    ledger: "Ledger | None" = None

    def learned(self, api: PullApi, pull: Pull) -> Learned:
        lessons = self.ledger.lessons() if self.ledger else recent_scores(api)
        return Learned(lessons, pull.updated_at, api.ref.number)

    def model_for(self, api: PullApi, pull: Pull) -> Model | None:
        if self.endpoint and self.cache:
            return Model(self.endpoint, self.cache)
        return Model.open(self.endpoint, f"{api.host.server_url} {pull.base.repo.id}")


@dataclass(frozen=True)
class PullReview:
    verdict: Verdict
    pull: Pull
    # None if nothing was posted: it was not asked for, or `problem` prevented it.
    publication: Publication | None = None
    problem: NitlessError | None = None

    @property
    def report(self) -> Report:
        return self.verdict.report

    @property
    def exit_code(self) -> ExitCode:
        if self.verdict.blocking:
            return ExitCode.FINDINGS
        return (self.problem or self.report).exit_code


@contextmanager
def _blaming_the_repository() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise UnreviewableError(str(error)) from error


def fetch(
    api: PullApi, mirror: Mirror, pull: Pull, operator: Operator
) -> tuple[Revisions, LoadedSettings]:
    operator.progress(f"Fetching {api.ref}")
    merge_base = api.merge_base(pull)
    default_tip = mirror.fetch_with_default_tip(merge_base, pull.head.sha)
    branch = pull.base.repo.default_branch
    with _blaming_the_repository():
        loaded = load_settings(mirror.repository, default_tip, branch, operator.override)
    return Revisions(mirror.repository, merge_base, pull.head.sha), loaded


def review_pull(
    api: PullApi, pull: Pull, operator: Operator, post: bool, summary: Summary | None = None
) -> PullReview:
    """What was found is returned even if it could not be posted."""
    model, subject = operator.model_for(api, pull), f"#{api.ref.number}"
    is_kept = summary and summary.marker.memory != Memory()
    memory = summary.marker.memory if summary and is_kept else cached_memory(model, subject)
    with operator.open_mirror(api, pull) as mirror:
        for _ in range(_MOST_HEADS):
            operator.on_head(pull)
            brief = Brief(pull.title, pull.body or "")
            consulting = Consulting(model, brief, memory, partial(operator.learned, api, pull))
            revisions, loaded = fetch(api, mirror, pull, operator)
            with _blaming_the_repository():
                report = review(revisions, loaded, operator.progress, consulting)
            cache_memory(model, subject, report)
            if not post:
                return PullReview(Verdict(report), pull)
            publisher = Publisher(api, mirror, report)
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


@dataclass(frozen=True)
class PullScores:
    scores: Sequence[Score] = ()
    # None if there was nothing to score.
    settings: Settings | None = None
    failures: Sequence[Skipped] = ()


def score_pull(api: PullApi, pull: Pull, operator: Operator, record: bool = False) -> PullScores:
    """With `record`, each outcome is noted in its comment's marker. No model is asked."""
    threads, _ = read_threads(api)
    if not threads:
        return PullScores()
    summary = read_summary(api)
    consulting = Consulting(memory=summary.marker.memory if summary else Memory())
    with operator.open_mirror(api, pull) as mirror:
        revisions, loaded = fetch(api, mirror, pull, operator)
        # Once the base holds the head, it no longer tells what the change was.
        if revisions.base == revisions.head and (base := threads[-1].marker.base):
            revisions = (
                replace(revisions, base=base) if mirror.fetch_available([base]) else revisions
            )
        with _blaming_the_repository():
            report = review(revisions, loaded, operator.progress, consulting, with_fixes=False)
        is_reviewed = bool(summary and summary.marker.head == report.head)
        scores = score_threads(api, mirror, pull, report, threads, is_reviewed)
    if record:
        record_scores(api, threads, scores)
    return PullScores(scores, loaded.settings, report.failures)
