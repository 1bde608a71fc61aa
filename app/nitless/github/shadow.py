"""Shadow mode: the comments that would have been made, scored though nobody saw them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from nitless.github import models
from nitless.github.history import History
from nitless.github.mirror import Mirror
from nitless.github.reconciling import reconcile
from nitless.github.scoring import stories_of
from nitless.github.silence import Noted, believed
from nitless.graders.catalog import names_a_secret
from nitless.outcomes.following import follow, moment_of
from nitless.outcomes.judging import Check, Ending, Feedback, Moment, hiding_secrets, judge
from nitless.outcomes.score import Comment, Score
from nitless.review.rechecking import recheck, remark_at_head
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
    scores = []
    for score, story, remark in zip(earlier, stories, remarks, strict=True):
        check = believed(checks[remark], _noted(score, report), story, remark, report, mirror)
        scores.append(judge(story, check, Feedback(), ending, head, _settled(score)))
    new = [
        f
        for f in reconcile(report, History(listed=remarks)).new
        if f.inline and f in report.findings
    ]
    usage = report.model.usage if report.model else None
    model, tokens = (usage.model, usage.tokens // max(1, len(new))) if usage else ("", 0)
    place = {"pull": pull.number, "url": pull.html_url}
    comments = [unposted(asdict(f) | place, head, report.base, model, tokens) for f in new]
    fresh = follow(mirror.repository, comments, report.head, report.settings)
    for story in hiding_secrets(fresh, report.secret_lines):
        scores.append(judge(story, Check.FIRES, Feedback(), ending, head))
    return [score.model_copy(update={"lesson": None}) for score in scores]


def unposted(finding: Mapping[str, Any], at: Moment, base: str, model: str, tokens: int) -> Comment:
    """The comment that a review of `at` would have made, from the fields of its finding."""
    facts: dict[str, object] = {"commit": at.commit, "created_at": at.time, "base": base}
    facts["shows_elsewhere"] = any(place["path"] != finding["path"] for place in finding["related"])
    said = finding["message"] + finding["explanation"]
    facts["holds_secret"] = names_a_secret(finding["family"], said)
    return Comment.model_validate({**finding, **facts, "model": model, "tokens": tokens})


def _as_said(score: Score) -> Comment:
    return Comment.model_validate({name: getattr(score, name) for name in Comment.model_fields})


def _excerpt(score: Score) -> list[str]:
    return score.code.split("\n")[: score.line - (score.code_line or 1) + 1] if score.code else []


def _noted(score: Score, report: Report) -> Noted:
    """Here the model's word that a finding is mended holds until it reports that again."""
    is_confirmed = score.is_models and (score.addressed_at or score.fingerprint in report.confirmed)
    return Noted(report.head if is_confirmed else None)


def _settled(score: Score) -> Moment | None:
    return Moment(score.evidence.commit, score.addressed_at) if score.addressed_at else None
