"""Shadow mode: the comments that would have been made, scored though nobody saw them."""

from collections.abc import Sequence
from dataclasses import asdict

from nitless.finding import Finding
from nitless.github import models
from nitless.github.history import History
from nitless.github.mirror import Mirror
from nitless.github.reconciling import recheck, reconcile
from nitless.github.scoring import is_in_base, remark_at_head, stories_of
from nitless.outcomes.following import follow, moment_of
from nitless.outcomes.judging import Check, Ending, Feedback, Moment, Story, judge
from nitless.outcomes.score import Comment, Score
from nitless.review.report import Report


def shadow_scores(
    mirror: Mirror, pull: models.Pull, report: Report, earlier: Sequence[Score]
) -> list[Score]:
    """The earlier ones, judged at the report's head, and then those that it adds."""
    head = moment_of(mirror.repository, report.head)
    ending = pull.ending if report.head == pull.head.sha else Ending.OPEN
    stories = stories_of(mirror, report, [*map(_as_said, earlier)], [*map(_excerpt, earlier)])
    remarks = [remark_at_head(story) for story in stories]
    checks = recheck(report, remarks)
    scores = [
        judge(
            story,
            _trusted(checks[remark], story, score, report),
            Feedback(),
            ending,
            head,
            _settled(score),
        )
        for score, story, remark in zip(earlier, stories, remarks, strict=True)
    ]
    new = [
        f
        for f in reconcile(report, History(listed=remarks)).new
        if f.inline and f in report.findings
    ]
    comments = [_comment(finding, pull, report, head, len(new)) for finding in new]
    for story in follow(mirror.repository, comments, report.head, report.settings):
        scores.append(judge(story, Check.FIRES, Feedback(), ending, head))
    return [score.model_copy(update={"lesson": None}) for score in scores]


def _as_said(score: Score) -> Comment:
    return Comment.model_validate({name: getattr(score, name) for name in Comment.model_fields})


def _excerpt(score: Score) -> list[str]:
    return score.code.split("\n")[: score.line - (score.code_line or 1) + 1] if score.code else []


def _trusted(check: Check, story: Story, score: Score, report: Report) -> Check:
    if check == Check.SILENT and is_in_base(story, report):
        return Check.UNKNOWN
    is_confirmed = score.is_models and (score.addressed_at or score.fingerprint in report.confirmed)
    return Check.SILENT if check == Check.UNKNOWN and is_confirmed else check


def _settled(score: Score) -> Moment | None:
    return Moment(score.evidence.commit, score.addressed_at) if score.addressed_at else None


def _comment(finding: Finding, pull: models.Pull, report: Report, head: Moment, of: int) -> Comment:
    usage = report.model.usage if report.model else None
    facts = {
        "pull": pull.number,
        "url": pull.html_url,
        "commit": report.head,
        "base": report.base,
        "created_at": head.time,
        "model": usage.model if usage else "",
        "tokens": usage.tokens // of if usage else 0,
    }
    return Comment.model_validate(asdict(finding) | facts)
