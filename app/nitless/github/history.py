"""What we have already said on a pull request, and where each of those lines is now."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from nitless.agents.recall import plain_path
from nitless.change.model import FileChange
from nitless.finding import Place, Severity
from nitless.github import models
from nitless.github.markers import SummaryMarker, ThreadMarker, is_marked
from nitless.github.mirror import Mirror
from nitless.github.pull_api import PullApi
from nitless.github.repo_api import RepoApi
from nitless.outcomes.trail import Trail
from nitless.review.report import Report


@dataclass(frozen=True, eq=False, kw_only=True)
class Remark:
    """A finding that we have reported. `path` and `line` are at head; the line may be gone."""

    fingerprint: str
    family: str
    path: str
    line: int | None
    severity: Severity | None = None
    # The one that found it, if that is known, and whether the fault shows in other files.
    grader: str | None = None
    elsewhere: bool = False
    # Whether a collaborator dismissed it by its ID.
    is_cleared: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Thread(Remark):
    comment: models.ReviewComment
    marker: ThreadMarker
    replies: Sequence[models.ReviewComment] = ()


@dataclass(frozen=True)
class Summary:
    comment: models.Writing
    marker: SummaryMarker


@dataclass(frozen=True)
class History:
    threads: list[Thread] = field(default_factory=list)
    # Findings that the summary lists without a thread.
    listed: list[Remark] = field(default_factory=list)
    summary: Summary | None = None
    # If the summary could not record all that it listed: the places at head that are unchanged
    # since, where a finding was listed too.
    stale: frozenset[Place] = frozenset()
    # An unsent review of ours, which would block the next.
    leftover_review: int | None = None
    # How the pull request's files differ from the summary's head.
    since: Sequence[FileChange] = ()


def read_summary(api: PullApi) -> Summary | None:
    for comment in api.conversation():
        if comment.author in api.own_logins and (marker := SummaryMarker.read(comment.body)):
            return Summary(comment, marker)
    return None


def where_now(comment: models.ReviewComment, mirror: Mirror, head: str) -> tuple[str, int | None]:
    places = {comment.original_commit_id: {_first_place(comment)}}
    return _Follower(mirror, head, places, ()).find(comment)


def read_threads(api: PullApi) -> tuple[list[Thread], int | None]:
    """Ours, where GitHub places them, and the id of a leftover review."""
    reviews = api.reviews()
    pending = [review for review in reviews if review.state == "PENDING"]
    drafts = {review.id for review in pending}
    # Every line comment belongs to a review, so a first run need not ask.
    comments = api.review_comments() if reviews else []
    posted = [comment for comment in comments if comment.pull_request_review_id not in drafts]
    own = [comment for comment in comments if comment.author in api.own_logins]
    return threads_among(posted, api), next(
        (r.id for r in pending if _is_leftover(r, api, own)), None
    )


def threads_among(comments: Sequence[models.ReviewComment], api: RepoApi) -> list[Thread]:
    replies = defaultdict(list)
    for comment in comments:
        replies[comment.in_reply_to_id].append(comment)
    return [
        Thread(
            fingerprint=marker.fingerprint,
            family=marker.family,
            path=comment.path,
            line=comment.line,
            severity=marker.severity,
            grader=marker.rule.partition("/")[0],
            elsewhere=bool(marker.elsewhere),
            comment=comment,
            marker=marker,
            replies=replies.get(comment.id, []),
        )
        for comment in replies[None]
        if (marker := ThreadMarker.read(comment.body)) and comment.author in api.own_logins
    ]


def read_history(api: PullApi, mirror: Mirror, report: Report) -> History:
    head, places = report.head, [finding.place for finding in report.standing]
    posted, leftover = read_threads(api)
    summary = read_summary(api)
    state = summary.marker if summary else None
    entries = [
        (entry, Place(plain_path(entry.quoted_path), entry.line))
        for entry in (state.listed if state else ())
    ]

    said_at = defaultdict(set)
    for thread in posted:
        said_at[thread.comment.original_commit_id].add(_first_place(thread.comment))
    if state:
        said_at[state.head].update(place for _, place in entries)
    follower = _Follower(mirror, head, said_at, {*report.change.by_name, *(p.path for p in places)})

    threads = []
    for thread in posted:
        path, line = follower.find(thread.comment)
        threads.append(replace(thread, path=path, line=line))
    if not state:
        return History(threads, leftover_review=leftover)
    listed = []
    for entry, place in entries:
        path, line = follower.follow(state.head, place) or (place.path, None)
        listed.append(
            Remark(
                fingerprint=entry.fingerprint,
                family=entry.family,
                path=path,
                line=line,
                severity=entry.severity,
                is_cleared=entry.dismissed,
            )
        )
    stale = follower.unchanged_since(state.head, places) if state.overflow else frozenset()
    return History(threads, listed, summary, stale, leftover, follower.files_since(state.head))


def _is_leftover(review: models.Review, api: PullApi, own: Iterable[models.ReviewComment]) -> bool:
    """With a person's token, a pending review may be their own unfinished work."""
    if review.author not in api.own_logins:
        return False
    bodies = [c.body for c in own if c.pull_request_review_id == review.id]
    return review.author.endswith("[bot]") or (
        is_marked(review.body) and all(map(is_marked, bodies))
    )


class _Follower:
    """Tracks lines with git, because GitHub forgets where a comment is once its line is edited."""

    def __init__(
        self, mirror: Mirror, head: str, places: Mapping[str, set[Place]], paths: Collection[str]
    ) -> None:
        """`places` are by commit. `paths` are files to compare besides theirs."""
        self._trails = {
            commit: Trail.between(mirror.repository, commit, head, places[commit], paths)
            for commit in mirror.fetch_available(places)
        }

    def find(self, comment: models.ReviewComment) -> tuple[str, int | None]:
        found = self.follow(comment.original_commit_id, _first_place(comment))
        return found or (comment.path, comment.line)

    def follow(self, commit: str, place: Place) -> tuple[str, int | None] | None:
        """The path and line at head; None if the commit is gone."""
        if not (trail := self._trails.get(commit)):
            return None
        now = trail.place_of(place)
        return (now.path, now.line) if now else (trail.renamed(place.path) or place.path, None)

    def files_since(self, commit: str) -> Sequence[FileChange]:
        return self._trails[commit].files if commit in self._trails else ()

    def unchanged_since(self, commit: str, places: Collection[Place]) -> frozenset[Place]:
        added = {file.path: file.added_lines for file in self.files_since(commit)}
        return frozenset(place for place in places if place.line not in added.get(place.path, ()))


def _first_place(comment: models.ReviewComment) -> Place:
    return Place(comment.path, comment.original_line or 1)
