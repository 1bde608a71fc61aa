"""What we have already said on a pull request, and where each of those lines is now."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from nitless.change.model import FileChange
from nitless.change.paths import plain_path
from nitless.finding import Place, source_of
from nitless.github import models
from nitless.github.markers import SummaryMarker, ThreadMarker, is_marked
from nitless.github.mirror import Mirror
from nitless.github.pull_api import PullApi
from nitless.github.repo_api import RepoApi
from nitless.outcomes.trail import Trail
from nitless.review.pairing import Remark
from nitless.review.report import Report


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
    # Everyone's line comments.
    comments: Sequence[models.ReviewComment] = ()


def read_summary(api: PullApi) -> Summary | None:
    for comment in api.conversation():
        if comment.author in api.own_logins and (marker := SummaryMarker.read(comment.body)):
            return Summary(comment, marker)
    return None


def where_now(comment: models.ReviewComment, mirror: Mirror, head: str) -> tuple[str, int | None]:
    places = {comment.original_commit_id: {_first_place(comment)}}
    return _Follower(mirror, head, places, ()).find(comment)


def read_threads(api: PullApi) -> History:
    """Ours, where GitHub places them."""
    reviews = api.reviews()
    pending = [review for review in reviews if review.state == "PENDING"]
    drafts = {review.id for review in pending}
    # Every line comment belongs to a review, so a first run need not ask.
    comments = api.review_comments() if reviews else []
    posted = [comment for comment in comments if comment.pull_request_review_id not in drafts]
    leftover = next((review.id for review in pending if _is_leftover(review, api)), None)
    return History(threads_among(posted, api), leftover_review=leftover, comments=posted)


def threads_among(comments: Sequence[models.ReviewComment], api: RepoApi) -> list[Thread]:
    """Ours. Which account that is takes a request, so it is asked only if a comment is marked."""
    is_any_marked = any(is_marked(comment.body) for comment in comments)
    return threads_by(api.own_logins, comments) if is_any_marked else []


def threads_by(logins: Collection[str], comments: Sequence[models.ReviewComment]) -> list[Thread]:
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
            grader=source_of(marker.rule),
            elsewhere=bool(marker.elsewhere),
            comment=comment,
            marker=marker,
            replies=replies.get(comment.id, []),
        )
        for comment in replies[None]
        if comment.author in logins and (marker := ThreadMarker.read(comment.body))
    ]


def read_history(api: PullApi, mirror: Mirror, report: Report) -> History:
    history, summary = read_threads(api), read_summary(api)
    state = summary.marker if summary else None
    # One whose line is gone still follows its file.
    entries = [
        (entry, Place(plain_path(entry.quoted_path), entry.line or 1))
        for entry in (state.listed if state else ())
    ]

    said_at = _places_of(history.threads)
    if state:
        said_at[state.head].update(place for _, place in entries)
    follower = _Follower(mirror, report.head, said_at, _paths_in(report))

    history = replace(history, threads=[follower.placed(thread) for thread in history.threads])
    if not state:
        return history
    listed = []
    for entry, place in entries:
        path, line = follower.follow(state.head, place) or (place.path, None)
        listed.append(
            Remark(
                fingerprint=entry.fingerprint,
                family=entry.family,
                path=path,
                line=entry.line and line,
                severity=entry.severity,
                is_cleared=entry.dismissed,
            )
        )
    places = [finding.place for finding in report.standing]
    stale = follower.unchanged_since(state.head, places) if state.overflow else frozenset()
    since = follower.files_since(state.head)
    return replace(history, listed=listed, summary=summary, stale=stale, since=since)


def followed(threads: Sequence[Thread], mirror: Mirror, report: Report) -> list[Thread]:
    """Each at its place in the report's head."""
    follower = _Follower(mirror, report.head, _places_of(threads), _paths_in(report))
    return [follower.placed(thread) for thread in threads]


def _places_of(threads: Iterable[Thread]) -> defaultdict[str, set[Place]]:
    """By commit."""
    places = defaultdict(set)
    for thread in threads:
        places[thread.comment.original_commit_id].add(_first_place(thread.comment))
    return places


def _paths_in(report: Report) -> set[str]:
    return {*report.change.by_name, *(finding.path for finding in report.standing)}


def _is_leftover(review: models.Review, api: PullApi) -> bool:
    """With a person's token, a pending review may be their own unfinished work."""
    if review.author not in api.own_logins:
        return False
    return review.author.endswith("[bot]") or (
        is_marked(review.body) and all(is_marked(each.body) for each in api.drafts(review.id))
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

    def placed(self, thread: Thread) -> Thread:
        path, line = self.find(thread.comment)
        return replace(thread, path=path, line=line)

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
