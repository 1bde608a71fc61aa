"""From what happened to a comment to its outcome. No I/O happens here."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from nitless.change.secrets import MASK
from nitless.change.source import Source, is_python
from nitless.graders.catalog import names_a_secret
from nitless.graders.registry import GRADERS
from nitless.graders.suppression import has_directive
from nitless.outcomes.applying import applied_at
from nitless.outcomes.score import ADDRESSED, Churn, Comment, Evidence, Outcome, Score
from nitless.outcomes.tokens import similarity
from nitless.outcomes.trail import Trace

_MOST_CODE_LINES = 120
_AROUND = 10
_LONGEST_LINE = 500
_ABOUT_CODE = (*ADDRESSED, Outcome.REMOVED)
_WHY = {
    Outcome.APPLIED: "The suggested text is in place.",
    Outcome.REJECTED: "A comment in the code now suppresses it.",
    Outcome.REMOVED: "The flagged code was deleted.",
    Outcome.FIXED: "The code changed, and the finding's check no longer fires.",
    Outcome.IGNORED: "It was merged with the fault still there.",
    Outcome.ABANDONED: "The pull request was closed without merging.",
    Outcome.EDITED: "The flagged lines changed, but nothing confirms a fix.",
    Outcome.OPEN: Evidence().why,
}


class Check(Enum):
    """What the finding's own check says at head."""

    FIRES = auto()
    SUPPRESSED = auto()
    SILENT = auto()
    UNKNOWN = auto()


class Ending(Enum):
    OPEN = auto()
    MERGED = auto()
    CLOSED = auto()


class Moment(NamedTuple):
    commit: str
    time: datetime


@dataclass(frozen=True)
class Rejection:
    by: str
    is_collaborator: bool
    how: str
    reason: str = ""


@dataclass(frozen=True)
class Feedback:
    rejection: Rejection | None = None
    endorsed: bool = False


@dataclass(frozen=True, eq=False)
class Story:
    """What became of a comment's code."""

    comment: Comment
    trace: Trace
    # Of the lines that its suggestion would replace.
    fix_trace: Trace | None
    churn: Churn | None = None
    # Whether the change had added the flagged lines.
    was_added: bool = False
    # Lines that must not be quoted, though our own patterns may see nothing in them.
    secret_lines: frozenset[str] = frozenset()


def hiding_secrets(stories: Sequence[Story], secret_lines: Iterable[str] = ()) -> list[Story]:
    """So that a comment beside a secret does not quote it. `secret_lines` are those at head."""
    commented = (
        story.trace.old.lines[line - 1]
        for story in stories
        if _is_secret(story.comment)
        for line in story.trace.lines
    )
    hidden = frozenset(filter(None, map(str.strip, (*commented, *secret_lines))))
    return [replace(story, secret_lines=hidden) for story in stories]


def _is_secret(comment: Comment) -> bool:
    return comment.holds_secret or names_a_secret(comment.family, comment.message)


def judge(
    story: Story,
    check: Check,
    feedback: Feedback,
    ending: Ending,
    head: Moment,
    settled: Moment | None = None,
) -> Score:
    """`settled` is an earlier head at which the fault was already seen to be gone."""
    comment, trace = story.comment, story.trace
    fix, fix_trace = comment.suggestion, story.fix_trace
    applied = applied_at(fix.replacement, fix_trace) if fix and fix_trace else None
    by_code = _by_code(story, check, ending, head) if applied is None else Outcome.APPLIED
    rejection = feedback.rejection if applied is None else None
    outcome = Outcome.REJECTED if rejection else by_code
    moment = settled if settled and outcome in _ABOUT_CODE else head
    is_secret = _is_secret(comment)
    shown = range(0) if is_secret else _context(trace)
    evidence = Evidence() if is_secret else _edit(story, applied)
    facts = {"why": _WHY[outcome], "commit": moment.commit}
    if rejection:
        facts |= {"why": rejection.how, "by": rejection.by, "reason": rejection.reason}
    return Score(
        **dict(comment),
        outcome=outcome,
        lesson=_lesson(by_code, rejection, ending),
        endorsed=feedback.endorsed,
        is_final=ending != Ending.OPEN,
        addressed_at=moment.time if outcome in ADDRESSED else None,
        churn=story.churn,
        evidence=evidence.model_copy(update=facts),
        code=_text(trace.old, shown, story.secret_lines),
        code_line=shown.start if shown else None,
    )


def _by_code(story: Story, check: Check, ending: Ending, head: Moment) -> Outcome:
    trace = story.trace
    if check == Check.SUPPRESSED or (story.comment.is_models and _gained_directive(trace)):
        return Outcome.REJECTED
    # A comment can stand on a line that is not itself at fault.
    had_code = any(trace.old.lines[line - 1].strip() for line in trace.lines)
    if trace.is_gone and (had_code or not trace.path) and check != Check.FIRES:
        return Outcome.REMOVED
    if (
        check == Check.SILENT
        and head.commit != story.comment.commit
        and not _is_out_of_sight(story)
    ):
        return Outcome.FIXED
    if ending == Ending.MERGED and (check == Check.FIRES or trace.is_intact):
        return Outcome.IGNORED
    if ending == Ending.CLOSED:
        return Outcome.ABANDONED
    return Outcome.OPEN if trace.is_intact else Outcome.EDITED


def _is_out_of_sight(story: Story) -> bool:
    """A file that the graders no longer read is silent whatever it holds."""
    comment, trace = story.comment, story.trace
    reads = next((each.reads for each in GRADERS if each.name == comment.source), is_python)
    was_read = not comment.is_models and reads(comment.path, trace.old.content)
    return bool(was_read and trace.path and not reads(trace.path, trace.new.content))


def _lesson(by_code: Outcome, rejection: Rejection | None, ending: Ending) -> Outcome | None:
    """Anyone can push code. It is the merge that makes it a collaborator's decision."""
    if rejection and rejection.is_collaborator:
        return Outcome.REJECTED
    if ending != Ending.MERGED:
        return None
    if by_code in (Outcome.REJECTED, Outcome.IGNORED):
        return Outcome.IGNORED
    return by_code if by_code in ADDRESSED else None


def _gained_directive(trace: Trace) -> bool:
    before, after = _text(trace.old, trace.lines), _text(trace.new, trace.now)
    return trace.is_intact and has_directive(after) and not has_directive(before)


def _edit(story: Story, applied: range | None) -> Evidence:
    fix, trace = story.comment.suggestion, story.fix_trace or story.trace
    lines = trace.now if applied is None else applied
    after = _text(trace.new, lines, story.secret_lines)
    was_edited = applied is not None or not trace.is_intact
    return Evidence(
        before=_text(trace.old, trace.lines, story.secret_lines),
        after=after,
        path=trace.path,
        line=lines.start if lines else None,
        similarity=round(similarity(after, fix.replacement), 3) if fix and was_edited else None,
    )


def _context(trace: Trace) -> range:
    lines, block = trace.lines, trace.old.blocks.at(trace.lines.start)
    if block and len(block.lines) <= _MOST_CODE_LINES and lines.stop <= block.lines.stop:
        return block.lines
    return range(max(1, lines.start - _AROUND), min(len(trace.old.lines) + 1, lines.stop + _AROUND))


def _text(source: Source, lines: range, secret_lines: Collection[str] = ()) -> str:
    shown = (
        MASK if source.lines[n - 1].strip() in secret_lines else source.masked_lines[n - 1]
        for n in lines[:_MOST_CODE_LINES]
    )
    return "".join(f"{line[:_LONGEST_LINE]}\n" for line in shown)
