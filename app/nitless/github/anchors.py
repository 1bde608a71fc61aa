"""Where GitHub will accept a comment. One bad anchor loses the whole review."""

from collections.abc import Sequence
from dataclasses import dataclass

from nitless.change.hunks import Hunk
from nitless.finding import Finding, Suggestion


@dataclass(frozen=True)
class Anchor:
    path: str
    start_line: int
    line: int
    # A suggestion replaces exactly the anchored lines, so only one that spans them can be shown.
    suggestion: Suggestion | None = None

    def as_request(self) -> dict[str, object]:
        request: dict[str, object] = {"path": self.path, "line": self.line, "side": "RIGHT"}
        if self.start_line < self.line:
            request |= {"start_line": self.start_line, "start_side": "RIGHT"}
        return request


def anchor_for(finding: Finding, hunks: Sequence[Hunk]) -> Anchor | None:
    """`hunks` are GitHub's own for the finding's file, which may differ from ours."""
    fix = finding.suggestion
    if fix and fix.start_line <= finding.line and finding.start_line <= fix.line:
        hunk = _holding(hunks, fix.start_line, fix.line)
        if hunk and not _has_removal_inside(hunk, fix):
            return Anchor(finding.path, fix.start_line, fix.line, fix)
    first, last = finding.start_line, finding.line
    for lines in ((first, last), (first, first), (last, last)):
        if _holding(hunks, *lines):
            return Anchor(finding.path, *lines)
    return None


def _holding(hunks: Sequence[Hunk], first: int, last: int) -> Hunk | None:
    return next((hunk for hunk in hunks if first in hunk.lines and last in hunk.lines), None)


def _has_removal_inside(hunk: Hunk, fix: Suggestion) -> bool:
    """GitHub cannot apply a suggestion across removed lines."""
    return any(e.removed and fix.start_line < e.added.start <= fix.line for e in hunk.edits)
