"""Reading from git what became of each comment's code, and of the code around it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from pathlib import PurePosixPath
from statistics import fmean

from nitless.change.git import Repository
from nitless.change.model import Revisions
from nitless.change.reading import read_change
from nitless.change.source import Source
from nitless.config import Settings
from nitless.finding import Place
from nitless.outcomes.definitions import text_of
from nitless.outcomes.judging import Moment, Story
from nitless.outcomes.score import Churn, Comment
from nitless.outcomes.tokens import tokens
from nitless.outcomes.trail import Trace, Trail


def moment_of(repository: Repository, commit: str) -> Moment:
    seconds = repository.text("rev-list", "--timestamp", "--max-count=1", commit).split()[0]
    return Moment(commit, commit_time(seconds))


def commit_time(seconds: str) -> datetime:
    """A commit can claim any date."""
    return datetime.fromtimestamp(min(int(seconds), 2**33), UTC)


def follow(
    repository: Repository, comments: Sequence[Comment], head: str, settings: Settings
) -> list[Story]:
    """In the order of `comments`. The repository must have each one's commit, and base if any."""
    by_review = defaultdict(list)
    for comment in comments:
        by_review[comment.base, comment.commit].append(comment)
    stories = {}
    for (base, commit), group in by_review.items():
        added = _added_lines(Revisions(repository, base, commit), settings, group) if base else []
        commented = {Place(each.path, line) for each in group for line in each.lines}
        trail = Trail.between(repository, commit, head, commented, {p.path for p in added})
        others = [trail.unchanged(place) is None for place in added if place not in commented]
        for comment in group:
            was_added = any(
                place.path == comment.path and place.line in comment.lines for place in added
            )
            stories[comment] = _story(comment, trail, others, was_added)
    return [stories[comment] for comment in comments]


def follow_excerpt(
    repository: Repository,
    comment: Comment,
    excerpt: Sequence[str],
    head: str,
    changed_paths: Collection[str],
) -> Story:
    """For a commit that is gone. `excerpt` are its lines that end with the comment's."""
    lines = [*[""] * (comment.line - len(excerpt)), *excerpt[-comment.line :]]
    content = "".join(f"{line}\n" for line in lines).encode(errors="replace")
    old = Source(content, obeys_declaration=False)
    commented = [Place(comment.path, line) for line in comment.lines]
    if not excerpt or not commented:
        return _story(comment, Trail((), {comment.path: old}))
    return _story(comment, Trail.from_excerpt(repository, old, head, commented, changed_paths))


def is_undone(repository: Repository, story: Story, mended_at: str, head: str) -> bool:
    """Whether what had changed by `mended_at` is back as it was, in the nearest place that had."""
    comment = story.comment
    if not _is_as_it_was(story.trace):
        return False
    commented = {Place(comment.path, line) for line in comment.lines}
    trail = Trail.between(repository, comment.commit, mended_at, commented)
    if not _is_as_it_was(trail.follow(comment.path, comment.lines)):
        return True
    then, now = (
        set(repository.fields("diff-tree", "-r", "-z", "--name-only", comment.commit, commit))
        for commit in (mended_at, head)
    )
    return then.isdisjoint(now)


def _is_as_it_was(trace: Trace) -> bool:
    """The lines, and the definition around them."""
    before, after = trace.old.blocks.at(trace.lines.start), trace.new.blocks.at(trace.now.start)
    if not before or not after:
        return trace.is_intact
    return tokens(text_of(trace.old, before)) == tokens(text_of(trace.new, after))


def _story(
    comment: Comment, trail: Trail, others: Sequence[bool] = (), was_added: bool = False
) -> Story:
    trace, fix = trail.follow(comment.path, comment.lines), comment.suggestion
    fix_trace = trail.follow(comment.path, range(fix.start_line, fix.line + 1)) if fix else None
    churn = None
    if others:
        churn = Churn(commented=round(trace.changed_share, 4), background=round(fmean(others), 4))
    return Story(comment, trace, fix_trace, churn, was_added)


def _added_lines(revisions: Revisions, settings: Settings, group: Sequence[Comment]) -> list[Place]:
    """In files of the kinds that were commented on: prose and data change at their own rates."""
    kinds = {PurePosixPath(comment.path).suffix for comment in group}
    return [
        Place(path, line)
        for path, file in read_change(revisions, settings).by_path.items()
        if PurePosixPath(path).suffix in kinds
        for line in sorted(file.added_lines)
        if file.new.lines[line - 1].strip()
    ]
