"""Scoring a pull request without reviewing it: on close, on a poll, or on demand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nitless.agents.memory import Memory
from nitless.change.model import Revisions
from nitless.config import Settings
from nitless.errors import ToolError
from nitless.finding import Skipped
from nitless.github.fetching import blaming_the_repository, fetch
from nitless.github.history import read_summary, read_threads
from nitless.github.mirror import Mirror
from nitless.github.models import Pull
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.github.scoring import record_scores, score_threads
from nitless.github.shadow import shadow_scores
from nitless.graders.registry import GRADERS
from nitless.outcomes.score import Score
from nitless.review import pipeline
from nitless.review.report import Report
from nitless.review.settings import LoadedSettings

_MOST_SHADOWED_COMMITS = 20
_GRADERS = {grader.name for grader in GRADERS}


@dataclass(frozen=True)
class PullScores:
    scores: Sequence[Score] = ()
    # None if there was nothing to score.
    settings: Settings | None = None
    failures: Sequence[Skipped] = ()
    is_shadow: bool = False


def score_pull(api: PullApi, pull: Pull, operator: Operator, record: bool = False) -> PullScores:
    """With `record`, each outcome is noted in its comment's marker. No model is asked."""
    threads = read_threads(api).threads
    if not threads:
        return _score_shadow(api, pull, operator) if record else PullScores()
    summary = read_summary(api)
    with operator.open_mirror(api, pull) as mirror:
        revisions, loaded = fetch(api, mirror, pull, operator)
        revisions = _as_it_was(revisions, mirror, threads[-1].marker.base)
        report = _graded(
            revisions, loaded, operator, summary.marker.memory if summary else Memory()
        )
        is_reviewed = bool(summary and summary.marker.head == report.head)
        scores = score_threads(api, mirror, pull, report, threads, is_reviewed)
    if record and (failed := [each for each in report.failures if each.what in _GRADERS]):
        # Noted now, a fix that could not be confirmed would count against its rule for good.
        raise ToolError(f"Nothing was scored, as {failed[0].what} {failed[0].reason}; run again.")
    if record:
        record_scores(api, threads, scores)
    return PullScores(scores, loaded.settings, report.failures)


def _score_shadow(api: PullApi, pull: Pull, operator: Operator) -> PullScores:
    scores = operator.shadowed(pull)
    if operator.ledger and not scores:
        return PullScores()
    with operator.open_mirror(api, pull) as mirror:
        revisions, loaded = fetch(api, mirror, pull, operator)
        if not scores and loaded.settings.mode != "shadow":
            return PullScores()
        # With no store, what would have been said is worked out again from the commits.
        for commit in () if operator.ledger else api.commits()[-_MOST_SHADOWED_COMMITS:-1]:
            earlier = Revisions(mirror.repository, api.merge_base(pull, commit), commit)
            if len(mirror.fetch_available({earlier.base, commit})) == 2:
                scores = shadow_scores(mirror, pull, _graded(earlier, loaded, operator), scores)
        revisions = _as_it_was(revisions, mirror, scores[-1].base if scores else None)
        report = _graded(revisions, loaded, operator)
        scores = shadow_scores(mirror, pull, report, scores)
    return PullScores(scores, loaded.settings, report.failures, is_shadow=True)


def _as_it_was(revisions: Revisions, mirror: Mirror, earlier_base: str | None) -> Revisions:
    """Once the base holds the head, it no longer tells what the change was."""
    if revisions.base == revisions.head and earlier_base and mirror.fetch_available([earlier_base]):
        return replace(revisions, base=earlier_base)
    return revisions


def _graded(
    revisions: Revisions, loaded: LoadedSettings, operator: Operator, memory: Memory | None = None
) -> Report:
    imported = operator.imported.get(revisions.head, ())
    consulting = pipeline.Consulting(memory=memory or Memory(), imported=imported)
    # Only shadow mode makes comments here, and so needs their suggestions.
    with_fixes = loaded.settings.mode == "shadow"
    with blaming_the_repository():
        operator.provide_tools(revisions, loaded.settings)
        return pipeline.review(
            revisions, loaded, operator.progress, consulting, with_fixes=with_fixes
        )
