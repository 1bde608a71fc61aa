"""Scoring a pull request's threads at its latest head."""

from collections.abc import Sequence
from datetime import UTC, datetime

from nitless import __version__
from nitless.github import bodies, models
from nitless.github.feedback import read_feedback
from nitless.github.history import Thread
from nitless.github.markers import ThreadMarker
from nitless.github.mirror import Mirror
from nitless.github.pull_api import PullApi
from nitless.github.records import comment_of, with_score
from nitless.github.silence import Noted, believed
from nitless.outcomes.following import follow, follow_excerpt, moment_of
from nitless.outcomes.judging import Moment, Story, hiding_secrets, judge
from nitless.outcomes.score import Comment, Outcome, Score
from nitless.review.rechecking import recheck, remark_at_head
from nitless.review.report import Report


def score_threads(
    api: PullApi,
    mirror: Mirror,
    pull: models.Pull,
    report: Report,
    threads: Sequence[Thread],
    is_reviewed: bool = True,
) -> list[Score]:
    """`report` is of the head. `is_reviewed` says whether the markers were last renewed at it."""
    if not threads:
        return []
    excerpts = [_excerpt(thread.comment) for thread in threads]
    stories = stories_of(mirror, report, [comment_of(thread) for thread in threads], excerpts)
    remarks = [remark_at_head(story) for story in stories]
    checks, head = recheck(report, remarks), moment_of(mirror.repository, report.head)
    parts = zip(threads, stories, remarks, read_feedback(api, pull, threads), strict=True)
    scores = []
    for thread, story, remark, feedback in parts:
        noted = _noted(thread.marker, story.comment, is_reviewed)
        check = believed(checks[remark], noted, story, remark, report, mirror)
        scores.append(judge(story, check, feedback, pull.ending, head, _settled(thread.marker)))
    return scores


def record_scores(api: PullApi, threads: Sequence[Thread], scores: Sequence[Score]) -> None:
    for thread, score in zip(threads, scores, strict=True):
        if (marker := with_score(thread.marker, score)) != thread.marker:
            body = bodies.remarked(thread.comment.body or "", marker)
            api.edit_review_comment(thread.comment.id, body)


def stories_of(
    mirror: Mirror, report: Report, comments: Sequence[Comment], excerpts: Sequence[Sequence[str]]
) -> list[Story]:
    """A comment's excerpt stands in for its commit, if that is gone."""
    at_hand = mirror.fetch_available({sha for c in comments for sha in (c.commit, c.base) if sha})
    comments = [c if c.base in at_hand else c.model_copy(update={"base": None}) for c in comments]
    whole = [comment for comment in comments if comment.commit in at_hand]
    stories = {s.comment: s for s in follow(mirror.repository, whole, report.head, report.settings)}
    every = [
        stories.get(comment)
        or follow_excerpt(mirror.repository, comment, excerpt, report.head, report.change.by_path)
        for comment, excerpt in zip(comments, excerpts, strict=True)
    ]
    return hiding_secrets(every, report.secret_lines)


def _excerpt(comment: models.ReviewComment) -> list[str]:
    """GitHub keeps the hunk up to the commented line, even once the commit is gone."""
    rows = comment.diff_hunk.split("\n")[1:]
    return [row[1:].removesuffix("\r") for row in rows if row.startswith(("+", " "))]


def _noted(marker: ThreadMarker, comment: Comment, is_current: bool) -> Noted:
    was_fixed = marker.outcome == Outcome.FIXED
    is_confirmed = marker.confirmed if comment.is_models else was_fixed
    may_be_another_rule = marker.version != __version__ and not was_fixed
    return Noted(
        mended_at=marker.fixed if is_confirmed else None,
        has_excuse=bool(marker.left) or may_be_another_rule,
        is_current=is_current,
    )


def _settled(marker: ThreadMarker) -> Moment | None:
    if marker.fixed and marker.fixed_at:
        return Moment(marker.fixed, datetime.fromtimestamp(marker.fixed_at, UTC))
    return None
