"""Where GitHub lets a comment be placed, and how it follows its code afterwards."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from .diffs import FileDiff, Row
from .records import Anchor, ReviewComment

if TYPE_CHECKING:
    from .pull import Pull


@dataclass(frozen=True)
class Placement:
    """Where a request asks for a comment to go."""

    path: str
    line: int | None = None
    side: str = "RIGHT"
    start_line: int | None = None
    start_side: str | None = None
    position: int | None = None
    whole_file: bool = False


class BadAnchor(Exception):
    """Reviews and single comments word the same refusal differently."""

    def __init__(self, name: str, problem: str) -> None:
        self.field = f"pull_request_review_thread.{name}"
        self.problem = problem
        subject = name.replace("_", " ")
        if problem != _UNRESOLVED:
            subject = f"pull request review thread {subject}"
        self.sentence = f"{subject.capitalize()} {problem}"
        super().__init__(self.sentence)


_UNRESOLVED = "could not be resolved"


def place(pull: Pull, commit_id: str, wanted: Placement) -> Anchor:
    file = pull.diff(commit_id).file(wanted.path)
    if file is None:
        raise BadAnchor("path", _UNRESOLVED)
    if wanted.whole_file:
        return Anchor(wanted.path, commit_id)
    if file.too_large:
        raise BadAnchor("path", "diff too large")
    end, side = _last_row(file, wanted)
    if wanted.start_line is not None:
        _check_range(file, wanted, end)
    return Anchor(
        path=wanted.path,
        commit_id=commit_id,
        line=end.old if side == "LEFT" else end.new,
        side=side,
        start_line=wanted.start_line,
        start_side=None if wanted.start_line is None else wanted.start_side,
        position=end.position,
        diff_hunk=file.hunk_up_to(end),
    )


def _last_row(file: FileDiff, wanted: Placement) -> tuple[Row, str]:
    if wanted.line is None and wanted.position is not None:
        row = next((row for row in file.rows if row.position == wanted.position), None)
        if row is None:
            raise BadAnchor("position", _UNRESOLVED)
        return row, "LEFT" if row.new is None else "RIGHT"
    row = None if wanted.line is None else file.row_at(wanted.side, wanted.line)
    if row is None:
        raise BadAnchor("line", _UNRESOLVED)
    return row, wanted.side


def _check_range(file: FileDiff, wanted: Placement, end: Row) -> None:
    if wanted.start_side is None:
        raise BadAnchor("start_side", "must be given with the start line.")
    start = file.row_at(wanted.start_side, wanted.start_line)
    if start is not None and start.position >= end.position:
        raise BadAnchor("start_line", "must precede the end line.")
    if start is None or start.hunk_start != end.hunk_start:
        raise BadAnchor("start_line", "must be part of the same hunk as the line.")


def follow_head(pull: Pull, comment: ReviewComment) -> None:
    """Tracking starts from the original commit each time, so a revert revives a comment."""
    anchor = comment.anchor
    file = pull.diff().file(anchor.path)
    comment.commit_id = pull.head_sha
    comment.line = comment.start_line = comment.position = None
    if anchor.line is None:
        comment.outdated = file is None
        return
    one_sided_range = anchor.start_side == anchor.side
    first = anchor.start_line if one_sided_range else anchor.line
    shift = start_shift = _shift(pull, anchor, anchor.side, first, anchor.line)
    if anchor.start_side and not one_sided_range:
        start_shift = _shift(pull, anchor, anchor.start_side, anchor.start_line, anchor.start_line)
    comment.outdated = file is None or shift is None or start_shift is None
    if comment.outdated:
        return
    comment.line = anchor.line + shift
    comment.start_line = anchor.start_line and anchor.start_line + start_shift
    row = file.row_at(anchor.side, comment.line)
    comment.position = row.position if row else None


def _shift(pull: Pull, anchor: Anchor, side: str, first: int, last: int) -> int | None:
    then, now = anchor.commit_id, pull.head_sha
    if side == "LEFT":
        then, now = pull.merge_base(then), pull.merge_base(now)
    return 0 if then == now else pull.repo.git.diff(then, now).follow(anchor.path, first, last)
