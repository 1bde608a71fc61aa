"""Scoring a pull request's threads at its latest head."""

from collections.abc import Sequence
from datetime import UTC, datetime

from nitless import __version__
from nitless.github import bodies, models
from nitless.github.feedback import read_feedback
from nitless.github.history import Remark, Thread
from nitless.github.markers import ThreadMarker
from nitless.github.mirror import Mirror
from nitless.github.pull_api import PullApi
from nitless.github.reconciling import lacks_tool_for, recheck
from nitless.github.records import comment_of, with_score
from nitless.outcomes.following import follow, follow_excerpt, is_undone, moment_of
from nitless.outcomes.judging import Check, Moment, Story, judge
from nitless.outcomes.score import Comment, Outcome, Score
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
    remarks = [
        remark_at_head(story, t.elsewhere) for t, story in zip(threads, stories, strict=True)
    ]
    checks, head = recheck(report, remarks), moment_of(mirror.repository, report.head)
    parts = zip(threads, stories, remarks, read_feedback(api, pull, threads), strict=True)
    return [
        judge(
            story,
            _models_word(checks[remark], thread.marker, story, mirror, report.head, is_reviewed)
            if story.comment.is_models
            else _trusted(checks[remark], thread.marker, story, report),
            feedback,
            pull.ending,
            head,
            _settled(thread.marker),
        )
        for thread, story, remark, feedback in parts
    ]


def record_scores(api: PullApi, threads: Sequence[Thread], scores: Sequence[Score]) -> None:
    for thread, score in zip(threads, scores, strict=True):
        if (marker := with_score(thread.marker, score)) != thread.marker:
            body = bodies.remarked(thread.comment.body or "", marker)
            api.edit_review_comment(thread.comment.id, body)


def remark_at_head(story: Story, elsewhere: bool = False) -> Remark:
    comment, trace = story.comment, story.trace
    return Remark(
        fingerprint=comment.fingerprint,
        family=comment.family,
        path=trace.path or comment.path,
        line=trace.now[-1] if trace.now else None,
        grader=comment.source,
        elsewhere=elsewhere,
    )


def is_in_base(story: Story, report: Report) -> bool:
    """Whether the flagged lines are as they were, but no longer the change's doing."""
    trace = story.trace
    file = report.change.by_path.get(trace.path or "")
    return trace.is_intact and story.was_added and not (file and file.added_lines & trace.kept)


def stories_of(
    mirror: Mirror, report: Report, comments: Sequence[Comment], excerpts: Sequence[Sequence[str]]
) -> list[Story]:
    """A comment's excerpt stands in for its commit, if that is gone."""
    at_hand = mirror.fetch_available({sha for c in comments for sha in (c.commit, c.base) if sha})
    comments = [c if c.base in at_hand else c.model_copy(update={"base": None}) for c in comments]
    whole = [comment for comment in comments if comment.commit in at_hand]
    stories = {s.comment: s for s in follow(mirror.repository, whole, report.head, report.settings)}
    return [
        stories.get(comment)
        or follow_excerpt(mirror.repository, comment, excerpt, report.head, report.change.by_path)
        for comment, excerpt in zip(comments, excerpts, strict=True)
    ]


def _excerpt(comment: models.ReviewComment) -> list[str]:
    """GitHub keeps the hunk up to the commented line, even once the commit is gone."""
    rows = comment.diff_hunk.split("\n")[1:]
    return [row[1:].removesuffix("\r") for row in rows if row.startswith(("+", " "))]


def _models_word(
    check: Check, marker: ThreadMarker, story: Story, mirror: Mirror, head: str, is_reviewed: bool
) -> Check:
    """That a finding is mended holds until the mending is reverted."""
    if check != Check.UNKNOWN or not marker.confirmed or not marker.fixed:
        return check
    commits = {story.comment.commit, marker.fixed}
    if marker.fixed == head or not story.trace.is_intact:
        stands = True
    elif mirror.fetch_available(commits) == commits:
        stands = not is_undone(mirror.repository, story, marker.fixed, head)
    else:
        stands = is_reviewed
    return Check.SILENT if stands else check


def _trusted(check: Check, marker: ThreadMarker, story: Story, report: Report) -> Check:
    """A check's silence is no fix where something else explains it."""
    trace = story.trace
    if check == Check.UNKNOWN and marker.fixed and marker.outcome == Outcome.FIXED:
        # With its tool away, as on closing, the last word stands unless the old lines are back.
        is_last_word = lacks_tool_for(remark_at_head(story), report) and not trace.is_intact
        if marker.fixed == report.head or is_last_word:
            return Check.SILENT
    if check != Check.SILENT or not trace.is_intact:
        return check
    has_left = marker.left or is_in_base(story, report)
    may_be_another_rule = marker.version != __version__ and marker.outcome != Outcome.FIXED
    return Check.UNKNOWN if has_left or may_be_another_rule else check


def _settled(marker: ThreadMarker) -> Moment | None:
    if marker.fixed and marker.fixed_at:
        return Moment(marker.fixed, datetime.fromtimestamp(marker.fixed_at, UTC))
    return None
