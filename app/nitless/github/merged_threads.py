"""The GraphQL query for threads of merged pull requests, and its answer in REST's terms."""

from datetime import datetime
from typing import Generic, TypeVar

from pydantic import AliasPath, BaseModel, Field

from nitless.github import models

# It costs (1 + 40 + 40 * 20) / 100 = 8 points. Anyone can update a pull request by commenting on
# it, so they are taken by creation.
QUERY = """
query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {
  pullRequests(first: 40, states: MERGED, orderBy: {field: CREATED_AT, direction: DESC}) { nodes {
    number
    reviewThreads(first: 20) { nodes { comments(first: 1) { nodes {
      fullDatabaseId url createdAt body path originalLine originalStartLine
      originalCommit { oid }
      author { __typename login }
    } } } }
  } }
} }
"""
# GraphQL names no commit that a force-push has lost. What its comment taught still holds.
_LOST_COMMIT = "0" * 40
_Node = TypeVar("_Node")


class _Connection(BaseModel, Generic[_Node]):
    nodes: list[_Node | None] | None

    @property
    def present(self) -> list[_Node]:
        return [node for node in self.nodes or () if node is not None]


class _Actor(BaseModel):
    kind: str = Field(alias="__typename")
    login: str

    def as_rest(self) -> models.User:
        """Without the suffix, a bot could not be told from a person of the same name."""
        is_bot = self.kind == "Bot"
        login = f"{self.login.removesuffix('[bot]')}[bot]" if is_bot else self.login
        return models.User(login=login, type=self.kind)


class _Comment(BaseModel):
    id: int = Field(alias="fullDatabaseId")
    url: str
    created_at: datetime = Field(alias="createdAt")
    body: str
    path: str
    line: int | None = Field(alias="originalLine")
    start_line: int | None = Field(alias="originalStartLine")
    commit: models.Sha = Field(_LOST_COMMIT, validation_alias=AliasPath("originalCommit", "oid"))
    author: _Actor | None

    def as_rest(self, pull_url: str) -> models.ReviewComment:
        return models.ReviewComment(
            id=self.id,
            user=self.author.as_rest() if self.author else None,
            body=self.body,
            html_url=self.url,
            pull_request_url=pull_url,
            created_at=self.created_at,
            path=self.path,
            original_line=self.line,
            original_start_line=self.start_line,
            original_commit_id=self.commit,
        )


class _Thread(BaseModel):
    comments: _Connection[_Comment]


class _Pull(BaseModel):
    number: int = Field(ge=1)
    threads: _Connection[_Thread] = Field(alias="reviewThreads")


class _Answer(BaseModel):
    pulls: _Connection[_Pull] = Field(validation_alias=AliasPath("repository", "pullRequests"))


def first_comments(answer: object, pulls_url: str) -> list[models.ReviewComment]:
    return [
        comment.as_rest(f"{pulls_url}/{pull.number}")
        for pull in models.parse(_Answer, answer).pulls.present
        for thread in pull.threads.present
        for comment in thread.comments.present
    ]
