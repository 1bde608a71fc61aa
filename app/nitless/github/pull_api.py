"""What we ask and tell GitHub about one pull request."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from nitless.errors import InputError
from nitless.github import models
from nitless.github.client import Client, RefusedError
from nitless.github.host import PullRef
from nitless.github.repo_api import RepoApi

_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { FIELDS } }
  } }
}
"""


class ReadOnlyError(InputError):
    def __init__(self, is_locked: bool) -> None:
        self.cause = "The conversation is locked" if is_locked else "The token is read-only"
        remedy = "unlock it" if is_locked else "give it `pull-requests: write`"
        super().__init__(f"{self.cause}, so nothing can be posted; {remedy}.")


class PullApi(RepoApi):
    def __init__(self, client: Client, ref: PullRef, other_accounts: Collection[str] = ()) -> None:
        super().__init__(client, f"{ref.owner}/{ref.repo}", other_accounts)
        self.ref = ref
        self._subject = str(ref)
        self._pull = f"{self._repo}/pulls/{ref.number}"
        self._conversation = f"{self._repo}/issues/{ref.number}/comments"

    def pull(self) -> models.Pull:
        return models.parse(models.Pull, self._get(self._pull, "pull-requests"))

    def merge_base(self, pull: models.Pull, head: str | None = None) -> str:
        path = f"{self._repo}/compare/{pull.base.sha}...{head or pull.head.sha}"
        return models.parse(
            models.MergeBase, self._get(path, "contents", per_page=1)
        ).merge_base_commit.sha

    def patches(self, paths: Collection[str]) -> dict[str, str]:
        """GitHub's own diff of those paths. It has none for a very large file or pull request."""
        patches, missing = {}, set(paths)
        files = self._list(models.ChangedFile, f"{self._pull}/files")
        try:
            while missing and (file := next(files, None)):
                if file.filename in missing and file.patch:
                    patches[file.filename] = file.patch
                missing.discard(file.filename)
        except RefusedError as error:
            # The diff took too long to make, and will again.
            if error.status != 422:
                raise
        return patches

    def commits(self) -> list[str]:
        return [commit.sha for commit in self._list(models.Commit, f"{self._pull}/commits")]

    def reviews(self) -> list[models.Review]:
        return list(self._list(models.Review, f"{self._pull}/reviews"))

    def review_comments(self) -> list[models.ReviewComment]:
        return list(self._list(models.ReviewComment, f"{self._pull}/comments"))

    def drafts(self, review_id: int) -> Iterator[models.Writing]:
        """A pending review's comments. A review's own list names no lines."""
        return self._list(models.Writing, f"{self._pull}/reviews/{review_id}/comments")

    def conversation(self) -> list[models.Writing]:
        return list(self._list(models.Writing, self._conversation))

    def reactors(self, comment_id: int, content: str) -> Iterator[str]:
        path = f"{self._repo}/pulls/comments/{comment_id}/reactions"
        return (each.author for each in self._list(models.Writing, path, content=content))

    def review_threads(self, fields: str) -> Iterator[Any]:
        """Those GraphQL fields of each."""
        document, after = _THREADS.replace("FIELDS", fields), None
        place = {"owner": self.owner, "name": self.name, "number": self.ref.number}
        while True:
            answer = self._client.query(document, after=after, **place)
            page = answer["repository"]["pullRequest"]["reviewThreads"]
            yield from filter(None, page["nodes"])
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def first_comments(self, fields: str) -> Iterator[tuple[int, Any]]:
        """The id, and those GraphQL fields, of each comment that opens a thread."""
        selection = f"comments(first: 1) {{ nodes {{ fullDatabaseId {fields} }} }}"
        for thread in self.review_threads(selection):
            for comment in filter(None, thread["comments"]["nodes"]):
                yield int(comment["fullDatabaseId"]), comment

    def mutate(self, document: str, **variables: object) -> None:
        """It must be safe to send twice."""
        self._client.before_write()
        self._client.query(document, **variables)

    def post_reply(self, first_comment_id: int, body: str) -> None:
        self._write("POST", f"{self._pull}/comments/{first_comment_id}/replies", {"body": body})

    def post_review(self, commit: str, body: str, comments: Sequence[object]) -> int:
        request = {"commit_id": commit, "event": "COMMENT", "body": body, "comments": comments}
        return models.parse(models.Review, self._write("POST", f"{self._pull}/reviews", request)).id

    def delete_pending_review(self, review_id: int) -> None:
        self._write("DELETE", f"{self._pull}/reviews/{review_id}")

    def edit_review_comment(self, comment_id: int, body: str) -> bool:
        return self._edit(f"{self._repo}/pulls/comments/{comment_id}", body)

    def post_comment(self, body: str) -> None:
        self._write("POST", self._conversation, {"body": body})

    def edit_comment(self, comment_id: int, body: str) -> bool:
        return self._edit(f"{self._repo}/issues/comments/{comment_id}", body)

    def _edit(self, path: str, body: str) -> bool:
        """False if someone has deleted the comment since we read it."""
        try:
            self._write("PATCH", path, {"body": body})
        except RefusedError as error:
            if error.status != 404:
                raise
            return False
        return True

    def _write(self, method: str, path: str, body: object = None) -> object:
        try:
            return self._client.write(method, path, body)
        except RefusedError as error:
            if error.status == 403:
                raise ReadOnlyError("is locked" in str(error)) from error
            raise
