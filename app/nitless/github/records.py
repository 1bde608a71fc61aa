"""A thread's marker as the record of its comment and score. For the Action it is the only one."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from urllib.parse import quote

from nitless import __version__
from nitless.errors import ToolError
from nitless.finding import Category, Finding, Severity
from nitless.github import models
from nitless.github.history import Thread, threads_among
from nitless.github.markers import ThreadMarker
from nitless.github.repo_api import RepoApi
from nitless.graders.catalog import IMPORTED, full_catalog, is_about_a_secret
from nitless.outcomes.score import ADDRESSED, Churn, Comment, Evidence, Fix, Outcome, Score
from nitless.review.report import Report
from nitless.review.wording import printable

_PAGE = 100
_LONGEST_TEXT = 300
_LONGEST_FIX = 12_000


def marker_for(finding: Finding, report: Report, threads: int) -> ThreadMarker:
    """`threads` is how many its review opens."""
    fix, usage = finding.suggestion, report.model and report.model.usage
    fix = fix if fix and len(quote(fix.replacement)) <= _LONGEST_FIX else None
    return ThreadMarker(
        fingerprint=finding.fingerprint,
        rule=finding.rule,
        family=finding.family,
        title=printable(finding.message)[:_LONGEST_TEXT],
        severity=finding.severity,
        category=finding.category if finding.source == IMPORTED else None,
        elsewhere=any(place.path != finding.path for place in finding.related) or None,
        secret=is_about_a_secret(finding) or None,
        proved=bool(finding.reproduction) or None,
        version=__version__,
        base=report.base,
        model=usage.model[:100] if usage else None,
        tokens=usage.tokens // threads if usage else None,
        fix=fix.replacement if fix else None,
        fix_start=fix.start_line if fix else None,
        fix_end=fix.line if fix else None,
    )


def comment_of(thread: Thread) -> Comment:
    marker, comment = thread.marker, thread.comment
    family, line = full_catalog().find(marker.family), comment.original_line or 1
    fix = None
    if marker.fix is not None and marker.fix_start and marker.fix_end:
        fix = Fix(start_line=marker.fix_start, line=marker.fix_end, replacement=marker.fix)
    return Comment(
        id=comment.id,
        pull=comment.pull,
        url=comment.html_url,
        fingerprint=marker.fingerprint,
        rule=marker.rule,
        family=marker.family,
        category=marker.category or (family.category if family else Category.BUG),
        severity=marker.severity or Severity.MEDIUM,
        model=marker.model or "",
        message=marker.title,
        path=comment.path,
        start_line=comment.original_start_line or line,
        line=line,
        shows_elsewhere=bool(marker.elsewhere),
        holds_secret=bool(marker.secret),
        suggestion=fix,
        commit=comment.original_commit_id,
        base=marker.base,
        created_at=comment.created_at,
        tokens=marker.tokens or 0,
    )


def with_score(marker: ThreadMarker, score: Score) -> ThreadMarker:
    """What may change with any push is not worth an edit until the end."""
    is_passing = score.outcome == Outcome.EDITED and not (score.is_final or marker.fixed)
    churn = score.churn if score.is_final else None
    facts = {
        "outcome": None if is_passing or score.outcome == Outcome.OPEN else score.outcome,
        "lesson": score.lesson,
        "endorsed": score.endorsed or None,
        "final": score.is_final or None,
        "reason": printable(score.evidence.reason)[:_LONGEST_TEXT] or None,
        "changed": churn.commented if churn else None,
        "background": churn.background if churn else None,
    }
    if score.addressed_at:
        facts["fixed_at"] = int(score.addressed_at.timestamp())
    return marker.model_copy(update=facts)


def recorded_score(thread: Thread) -> Score:
    """As it was last noted, without the code."""
    marker = thread.marker
    outcome, lesson, churn, addressed_at = marker.outcome or Outcome.OPEN, marker.lesson, None, None
    reason = marker.reason or ""
    if marker.dismissed and outcome != Outcome.APPLIED:
        outcome = Outcome.REJECTED
        if marker.dismissed == "collaborator" and lesson != Outcome.REJECTED:
            # It was not scored since, so any reason that is noted is a stranger's.
            lesson, reason = outcome, ""
    if marker.changed is not None and marker.background is not None:
        churn = Churn(commented=marker.changed, background=marker.background)
    if marker.fixed_at and outcome in ADDRESSED:
        addressed_at = datetime.fromtimestamp(marker.fixed_at, UTC)
    return Score(
        **dict(comment_of(thread)),
        outcome=outcome,
        lesson=lesson,
        endorsed=bool(marker.endorsed),
        is_final=bool(marker.final),
        addressed_at=addressed_at,
        churn=churn,
        evidence=Evidence(reason=reason),
    )


def recorded_scores(comments: Iterable[models.ReviewComment], api: RepoApi) -> list[Score]:
    return [recorded_score(thread) for thread in threads_among(list(comments), api)]


def recent_scores(api: RepoApi) -> list[Score]:
    """All that the Action learns from. Without a token, nothing tells which comments are ours."""
    try:
        page = list(islice(api.latest_line_comments(), _PAGE if api.host.token else 0))
        merged: list[models.ReviewComment] = []
        # Anyone can fill the page, but only a collaborator can merge.
        if len(page) == _PAGE:
            with suppress(ToolError):
                merged = api.first_comments_of_merged()
        return recorded_scores({each.id: each for each in (*merged, *page)}.values(), api)
    except ToolError:
        return []
