"""When a check's silence counts as a fix, and when an earlier verdict stands in for the check."""

from dataclasses import dataclass

from nitless.github.mirror import Mirror
from nitless.outcomes.following import is_undone
from nitless.outcomes.judging import Check, Story
from nitless.review.pairing import Remark
from nitless.review.rechecking import lacks_tool_for
from nitless.review.report import Report


@dataclass(frozen=True)
class Noted:
    """What earlier reviews made of a comment."""

    # The head at which its own check, or the model, found it mended.
    mended_at: str | None = None
    # Whether the check may be silent for another reason, while the lines are as they were.
    has_excuse: bool = False
    # Whether this was last renewed at the present head.
    is_current: bool = True


def believed(
    check: Check, noted: Noted, story: Story, remark: Remark, report: Report, mirror: Mirror
) -> Check:
    """`check` is what `report` says of the comment, which is at `remark` now."""
    is_intact, mended_at = story.trace.is_intact, noted.mended_at
    if check == Check.SILENT and is_intact and (noted.has_excuse or _is_in_base(story, report)):
        return Check.UNKNOWN
    if check != Check.UNKNOWN or not mended_at:
        return check
    if mended_at == report.head:
        return Check.SILENT
    if not story.comment.is_models:
        # With its tool away, as on closing, the last word stands unless the old lines are back.
        stands = not is_intact and lacks_tool_for(remark, report)
    elif not is_intact:
        stands = True
    elif mirror.fetch_available(commits := {story.comment.commit, mended_at}) == commits:
        stands = not is_undone(mirror.repository, story, mended_at, report.head)
    else:
        stands = noted.is_current
    return Check.SILENT if stands else check


def _is_in_base(story: Story, report: Report) -> bool:
    """Whether the flagged lines are no longer the change's doing."""
    file = report.change.by_path.get(story.trace.path or "")
    return story.was_added and not (file and file.added_lines & story.trace.kept)
