"""A pull request, and what its author and reviewers can do to it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import events, suggestions
from .anchors import follow_head
from .diffs import Diff
from .git import Commit, signature
from .records import Anchor, Comment, IssueComment, Review, ReviewComment

if TYPE_CHECKING:
    from .repository import Repository


class Pull:
    def __init__(
        self,
        repo: Repository,
        head_repo: Repository,
        number: int,
        branch: str,
        base: str,
        author: str,
        title: str,
        body: str,
        draft: bool,
    ) -> None:
        self.repo, self.head_repo, self.site = repo, head_repo, repo.site
        self.id, self.number = self.site.next_id(), number
        self.branch, self.base = branch, base
        self.author, self.title, self.body, self.draft = author, title, body, draft
        self.labels: list[str] = []
        self.created_at = self.site.tick()
        self.closed_at: int | None = None
        self.merged_by: str | None = None
        self.merge_commit_sha: str | None = None
        self.reviews: list[Review] = []
        self.review_comments: list[ReviewComment] = []
        self.issue_comments: list[IssueComment] = []
        self.head_sha = repo.sha(branch)
        self.synchronize()

    @property
    def url(self) -> str:
        return f"{self.repo.url}/pulls/{self.number}"

    @property
    def issue_url(self) -> str:
        return f"{self.repo.url}/issues/{self.number}"

    @property
    def html_url(self) -> str:
        return f"{self.repo.html_url}/pull/{self.number}"

    @property
    def state(self) -> str:
        return "open" if self.closed_at is None else "closed"

    def synchronize(self) -> None:
        """Catch up with the branches. As on GitHub, a push to the base alone does not do this."""
        self.previous_head_sha, self.head_sha = self.head_sha, self.repo.sha(self.branch)
        self.base_sha = self.repo.sha(self.base)
        self.updated_at = self.site.tick()
        self.repo.git.run("update-ref", f"refs/pull/{self.number}/head", self.head_sha)
        for comment in self.review_comments:
            follow_head(self, comment)

    def merge_base(self, commit_id: str) -> str:
        return self.repo.git.merge_base(self.base_sha, commit_id)

    def diff(self, commit_id: str | None = None) -> Diff:
        commit_id = commit_id or self.head_sha
        return self.repo.git.diff(self.merge_base(commit_id), commit_id)

    def commits(self) -> list[Commit]:
        return self.repo.git.commits_between(self.base_sha, self.head_sha)

    def has_commit(self, sha: str) -> bool:
        return sha == self.head_sha or any(commit.sha == sha for commit in self.commits())

    def pending_review(self, login: str) -> Review | None:
        return next((r for r in self.reviews if (r.user, r.state) == (login, "PENDING")), None)

    def review_comments_for(self, login: str | None) -> list[ReviewComment]:
        return [comment for comment in self.review_comments if comment.review.visible_to(login)]

    def add_review(self, user: str, body: str, state: str, commit_id: str) -> Review:
        submitted_at = None if state == "PENDING" else self.site.tick()
        self.reviews.append(Review(self.site.next_id(), user, body, state, commit_id, submitted_at))
        return self.reviews[-1]

    def add_review_comment(
        self, review: Review, body: str, anchor: Anchor, in_reply_to_id: int | None = None
    ) -> ReviewComment:
        comment = ReviewComment(
            **self._new_comment(review.user, body),
            review=review,
            anchor=anchor,
            commit_id=anchor.commit_id,
            in_reply_to_id=in_reply_to_id,
        )
        follow_head(self, comment)
        self.review_comments.append(comment)
        return comment

    def add_issue_comment(self, user: str, body: str) -> IssueComment:
        self.issue_comments.append(IssueComment(**self._new_comment(user, body)))
        return self.issue_comments[-1]

    def event(self, action: str, sender: str | None = None) -> dict:
        return events.pull_request_event(self, action, sender)

    def comment_event(self, comment: Comment) -> tuple[str, dict]:
        return events.comment_event(self, self._stored(comment.id))

    def apply_suggestions(self, comments: Iterable[ReviewComment]) -> str:
        stored = [self._stored(comment.id) for comment in comments]
        if not stored:
            raise ValueError("there are no suggestions to apply")
        files = {
            path: suggestions.apply_to(
                self.repo.read(self.head_sha, path), (c for c in stored if c.path == path)
            )
            for path in {comment.path for comment in stored}
        }
        message = suggestions.commit_message(stored)
        return self.repo.commit(self.branch, files, message, author=self.author, on_web=True)

    def resolve_thread(self, comment: ReviewComment, by: str = "maya") -> None:
        self._stored(self._stored(comment.id).thread_id).resolved_by = by

    def merge(self, method: str = "merge", by: str = "maya") -> str:
        if self.state != "open":
            raise ValueError(f"pull request {self.number} is closed")
        source = f"{self.head_repo.owner}/{self.branch}"
        author, message = {
            "merge": (by, f"Merge pull request #{self.number} from {source}\n\n{self.title}"),
            "squash": (self.author, f"{self.title} (#{self.number})"),
        }[method]
        sha = self.repo.git.write_merge(
            self.repo.sha(self.base),
            self.head_sha,
            message,
            signature(author, self.site.tick()),
            squash=method == "squash",
        )
        self.merge_commit_sha, self.merged_by = sha, by
        self.close()
        self.repo.set_branch(self.base, sha)
        return sha

    def merge_base_in(self) -> str:
        """The "Update branch" button."""
        sha = self._write_merge(self.head_sha, self.repo.sha(self.base))
        self.repo.set_branch(self.branch, sha)
        return sha

    def retarget(self, base: str) -> events.Event:
        changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}}
        self.base = base
        self.synchronize()
        return events.Event("pull_request", self.event("edited") | {"changes": changes})

    def retitle(self, title: str) -> events.Event:
        changes, self.title = {"title": {"from": self.title}}, title
        return events.Event("pull_request", self.event("edited") | {"changes": changes})

    def enqueue(self) -> events.Event:
        """The merge queue tests a commit of its own, which is no pull request's head."""
        base = self.repo.sha(self.base)
        branch = f"gh-readonly-queue/{self.base}/pr-{self.number}-{base}"
        self.repo.set_branch(branch, self._write_merge(base, self.head_sha))
        return events.merge_group_event(self, branch)

    def close(self) -> None:
        self.closed_at = self.updated_at = self.site.tick()

    def reopen(self) -> None:
        self.closed_at = None
        self.synchronize()

    def _write_merge(self, into: str, other: str) -> str:
        by = signature(self.author, self.site.tick())
        return self.repo.git.write_merge(into, other, "Merge", by, squash=False)

    def _new_comment(self, user: str, body: str) -> dict:
        now = self.updated_at = self.site.tick()
        dates = {"created_at": now, "updated_at": now}
        return {"id": self.site.next_id(), "user": user, "body": body, **dates}

    def _stored(self, comment_id: int):
        """Going by id lets tests pass PyGithub's comment objects too."""
        return {c.id: c for c in (*self.review_comments, *self.issue_comments)}[comment_id]
